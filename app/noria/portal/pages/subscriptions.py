"""The pages for subscriptions and their keys."""

from fastapi import APIRouter

router = APIRouter()
