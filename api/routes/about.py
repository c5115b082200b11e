"""Health, the contract and what can be asked."""

from fastapi import APIRouter

router = APIRouter()
