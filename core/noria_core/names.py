"""Codes: the form of a name that is safe in addresses, folders and other tools."""

import hashlib
import re
import unicodedata

from noria_core.errors import Refusal

DEFAULT_WORKSPACE = "default"
_MAX_CODE = 48


def code_of(name: str) -> str:
    """`Churn 2024` gives `churn-2024`. A code gives itself."""
    folded = unicodedata.normalize("NFKC", name).strip().casefold()
    if not folded:
        raise Refusal("A name cannot be empty.")
    plain = "".join(c for c in unicodedata.normalize("NFKD", folded) if not unicodedata.combining(c))
    code = re.sub(r"[^a-z0-9_]+", "-", plain).strip("-_")
    if code and len(code) <= _MAX_CODE and all(c.isascii() or not c.isalnum() for c in plain):
        return code
    # Letters were lost, as in a Chinese name, so a hash keeps different names apart.
    digest = hashlib.sha256(folded.encode(errors="replace")).hexdigest()[:6]
    return f"{code[: _MAX_CODE - 7].rstrip('-_') or 'model'}-{digest}"


def require_code(code: str) -> str:
    """A code that a user has typed is taken as it is, or refused."""
    if not re.fullmatch(rf"[a-z0-9]([a-z0-9_-]{{0,{_MAX_CODE - 2}}}[a-z0-9])?", code) or code != code_of(
        code
    ):
        raise Refusal(
            f"A code has up to {_MAX_CODE} lower-case letters, digits, underscores and single hyphens, "
            "and begins and ends with a letter or a digit."
        )
    return code


def qualified(workspace: str, code: str) -> str:
    """The installation-wide name of a workspace's model or DAG."""
    return code if workspace == DEFAULT_WORKSPACE else f"{workspace}.{code}"


def unqualified(name: str) -> tuple[str, str]:
    """The workspace and the code in a qualified name."""
    workspace, _, code = name.rpartition(".")
    return workspace or DEFAULT_WORKSPACE, code
