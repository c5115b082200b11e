"""The citation table."""

from fastapi import APIRouter

router = APIRouter()
