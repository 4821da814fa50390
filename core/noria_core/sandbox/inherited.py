"""Which of the node's environment variables go how far. The services' credentials go nowhere."""

import os

_LOCALE = ("LANG", "LC_", "TZ")
_PROGRAMS = ("PATH", "HOME", "TMPDIR", "LD_LIBRARY_PATH", "PYTHON")
_TUNING = ("OPENBLAS_", "NCCL_", "GLOO_", "GLIBC_TUNABLES")
CERTIFICATES = ("SSL_CERT_", "REQUESTS_CA_", "CURL_CA_")
# A built-in job may have to download a pretrained encoder, or find one.
_MODELS = ("HF_", "NORIA_ENCODERS", "XDG_CACHE_HOME")
# Or to build a model's environment.
_PACKAGES = ("PIP_", "XDG_CONFIG_")
# Not HF_HUB_OFFLINE: a script starts with an empty cache.
_HUB = ("HF_ENDPOINT", "HF_HUB_DISABLE_")
_TOOLS = ("CONTAINERS_", "DOCKER_", "XDG_", "DBUS_SESSION_", "USER", "LOGNAME")
_PROXIES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")


def named(*prefixes: str) -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.startswith(prefixes)}


def proxies() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.lower() in _PROXIES}


def open_proxies() -> dict[str, str]:
    """Those without a password."""
    return {name: value for name, value in proxies().items() if "@" not in value}


def for_users() -> dict[str, str]:
    """No paths of this machine, and no address with a password in it."""
    chosen = named(*_LOCALE, *_TUNING, *_HUB) | proxies()
    return {name: value for name, value in chosen.items() if "@" not in value}


def for_guests() -> dict[str, str]:
    return named(*_LOCALE, "OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def for_trusted() -> dict[str, str]:
    return named(*_LOCALE, *_PROGRAMS, *_TUNING, *CERTIFICATES, *_MODELS, *_PACKAGES) | proxies()


def for_keepers() -> dict[str, str]:
    return for_trusted() | named(*_TOOLS)
