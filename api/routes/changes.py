"""Changes to the watched pages, and their stored bodies."""

from fastapi import APIRouter

router = APIRouter()
