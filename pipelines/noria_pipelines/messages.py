"""Sends a message through Apprise."""

import logging
from collections.abc import Collection, Iterable
from urllib.parse import quote

EMAIL = "{email}"

log = logging.getLogger(__name__)


def addressed(urls: Iterable[str], emails: Collection[str | None]) -> list[str]:
    """A URL that holds {email} becomes one for each of these people."""
    known = [quote(email, "@") for email in emails if email]
    each = (url.replace(EMAIL, email) for url in urls for email in (known if EMAIL in url else [""]))
    return list(dict.fromkeys(each))


def send_message(addresses: Collection[str], title: str, body: str, link: str) -> bool:
    """False if there are addresses, and none of them took the message."""
    if not addresses:
        return True
    from apprise import Apprise, NotifyFormat

    taken = [
        bool(Apprise(url).notify(f"{body}\n{link}", title=title, body_format=NotifyFormat.TEXT))
        for url in addresses
    ]
    if not all(taken):
        log.warning("%d of %d addresses did not take a message on %s.", taken.count(False), len(taken), link)
    return any(taken)


def is_address(url: str) -> bool:
    from apprise import Apprise

    return len(Apprise(url.replace(EMAIL, "someone@example.org"))) == 1
