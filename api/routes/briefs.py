"""Briefs, and the bodies that they cite."""

from fastapi import APIRouter

router = APIRouter()
