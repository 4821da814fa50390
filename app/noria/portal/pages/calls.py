"""The pages for trying a listing, and its card."""

from fastapi import APIRouter

router = APIRouter()
