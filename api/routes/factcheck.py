"""The fact-checker."""

from fastapi import APIRouter

router = APIRouter()
