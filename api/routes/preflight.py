"""The payment preflight."""

from fastapi import APIRouter

router = APIRouter()
