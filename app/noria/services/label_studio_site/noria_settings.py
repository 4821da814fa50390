"""Label Studio's Django settings, as Noria runs it."""

import os

# The second module reads these settings while it is imported, and needs the first one's names.
from core.settings.base import *  # noqa: F403
from core.settings.label_studio import *  # noqa: F403
from core.settings.label_studio import DATABASES, LOGGING, MIDDLEWARE
from psycopg.conninfo import conninfo_to_dict

if _url := os.environ.get("NORIA_STUDIO_DATABASE"):
    _options = conninfo_to_dict(_url)
    DATABASES["default"] = {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": _options.pop("dbname"),
        "OPTIONS": _options,
    }
else:
    # A deferred transaction that turns to writing fails at once when another writer is ahead of it.
    DATABASES["default"]["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL",
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
    }

# Requests come through the portal under its public name, and none is answered without credentials.
ALLOWED_HOSTS = ["*"]
CORS_ALLOW_ALL_ORIGINS = False
DISABLE_SIGNUP_WITHOUT_LINK = True

# Cookies ignore ports, so any other Django site on this machine would share the default names.
SESSION_COOKIE_NAME = "noria_label_studio_session"
CSRF_COOKIE_NAME = "noria_label_studio_csrf"

# Otherwise each line is logged twice.
LOGGING["loggers"]["django"]["propagate"] = False

MIDDLEWARE[:0] = ["noria_middleware.stay_local", "noria_cells.overwrite_cells", "noria_tasks.list_plainly"]
MIDDLEWARE.insert(
    MIDDLEWARE.index("django.contrib.auth.middleware.AuthenticationMiddleware") + 1,
    "noria_accounts.NoriaAccounts",
)
# Last, so that no transaction stays open while the portal is asked who is calling.
MIDDLEWARE.append("noria_votes.store_whole")
# Label Studio's other ways to sign in would let a request past Noria's.
MIDDLEWARE.remove("jwt_auth.middleware.JWTAuthenticationMiddleware")
