"""The pages for how a listing is served."""

from fastapi import APIRouter

router = APIRouter()
