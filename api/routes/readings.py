"""Recorded blocks."""

from fastapi import APIRouter

router = APIRouter()
