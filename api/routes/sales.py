"""Payment discovery, refund terms and the ledger."""

from fastapi import APIRouter

router = APIRouter()
