"""The job that runs a model's own lane. It calls the gateway, so its node needs no open port."""

import hmac

from pydantic import Field

from noria_core.records import Record

LANE_COMMAND = ("python", "-P", "-m", "noria_serving.lane")


class LaneSpec(Record):
    """The job's spec."""

    gateway: str = Field(description="Such as http://10.0.0.1:8604.")
    name: str
    scene_id: int
    token: str = Field(repr=False)


def lane_token(gateway_token: str, scene_id: int) -> str:
    """It opens one model's files and calls, and nothing else."""
    return hmac.new(gateway_token.encode(), f"lane {scene_id}".encode(), "sha256").hexdigest()
