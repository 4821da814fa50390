"""The pages for batch scoring."""

from fastapi import APIRouter

router = APIRouter()
