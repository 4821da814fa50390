"""Only its issuer knows whether a document is genuine. An installed package can offer to ask.

[project.entry-points."noria.issuers"]
vat-invoice = "acme.tax_office:ask"

def ask(values: Mapping[str, str], file: bytes) -> Check
"""

import logging
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

from noria_components.capabilities.answers import Check
from noria_components.capabilities.ocr.cards import Verifiable

GROUP, NAME = "noria.issuers", "issuer"

_log = logging.getLogger(__name__)


def issuers_check(row: Verifiable, subject: str, values: Mapping[str, str]) -> Check:
    """`subject` is a template's name, or `seal`."""
    if not row.ask_issuer:
        return _not_made("Only the issuer knows whether it is genuine, and the issuer was not asked.")
    if not (offered := metadata.entry_points(group=GROUP, name=subject)):
        return _not_made(f'No installed package asks the issuer of "{subject}".')
    source = row.file.source
    try:
        answer = offered[subject].load()(values, source.read_bytes() if isinstance(source, Path) else source)
        return Check(name=NAME, result=answer.result, detail=answer.detail)
    except Exception:
        # Its message may hold the service's address or key, which are not the caller's to see.
        _log.exception("Asking the issuer of %s failed.", subject)
        return _not_made("The issuer's service gave no answer. The gateway's log says why.")


def _not_made(why: str) -> Check:
    return Check(name=NAME, result="not made", detail=why)
