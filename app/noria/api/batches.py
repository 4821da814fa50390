"""Routes for batch scoring."""

from fastapi import APIRouter

router = APIRouter(tags=["market"])
