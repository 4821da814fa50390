"""Routes for taking a model away."""

from fastapi import APIRouter

router = APIRouter(tags=["market"])
