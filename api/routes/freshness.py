"""The freshness report and metrics."""

from fastapi import APIRouter

router = APIRouter()
