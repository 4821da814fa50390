"""Migrates or serves Label Studio. Its own command moves to another port when ours is busy."""

import gc
import os
import socket
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import label_studio
from django.core.management import call_command
from django.core.servers.basehttp import WSGIServer, run
from django.core.wsgi import get_wsgi_application
from django.db import connection, transaction


def migrate() -> None:
    get_wsgi_application()
    if connection.vendor == "sqlite" and not connection.introspection.table_names():
        # Migrating from nothing takes most of a minute. This is one transaction, so a kill leaves no table.
        with closing(sqlite3.connect(connection.settings_dict["NAME"])) as database:
            database.executescript(Path(__file__).with_name("tables.sql").read_text(encoding="utf-8"))
    call_command("migrate", "--no-color", "--skip-checks")


def serve(host: str, port: int) -> None:
    application = get_wsgi_application()
    from noria_signals import silence_only_the_deleting_thread

    silence_only_the_deleting_thread()
    with transaction.atomic():
        _ensure_admin()
    connection.close()
    # With Django's ten, callers past that many wait seconds for their system to try again.
    WSGIServer.request_queue_size = socket.SOMAXCONN
    run(host, port, application, threading=True)


def _ensure_admin() -> None:
    """Noria's own account. It has a token, which the secrets file decides, and no password."""
    from organizations.models import Organization
    from rest_framework.authtoken.models import Token
    from users.models import User

    email = os.environ["LABEL_STUDIO_USERNAME"]
    admin = User.objects.filter(email=email).first() or User.objects.create_superuser(email, None)
    admin.active_organization = Organization.objects.first() or Organization.create_organization(
        created_by=admin, title="Noria", legacy_api_tokens_enabled=True
    )
    admin.allow_newsletters = False
    admin.save()
    Token.objects.filter(user=admin).delete()
    Token.objects.create(user=admin, key=os.environ["LABEL_STUDIO_USER_TOKEN"])


if __name__ == "__main__":
    # Imports and migrations build millions of objects, which the collector would scan over and over.
    gc.set_threshold(50_000)
    # Label Studio imports its Django apps as top-level packages.
    sys.path.insert(0, str(Path(label_studio.__file__).parent))
    if sys.argv[1] == "migrate":
        migrate()
    else:
        serve(sys.argv[2], int(sys.argv[3]))
