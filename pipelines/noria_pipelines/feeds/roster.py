"""What parsing the DAGs of feeds needs to know. It reads no database."""

ROSTER = "feeds"


def dag_code(number: int) -> str:
    return f"feed_{number}"
