"""The pages for the market's ratings and statistics."""

from fastapi import APIRouter

router = APIRouter()
