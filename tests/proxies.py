"""A real nginx with TLS, configured by deploy/team/nginx.conf."""

import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

TEAM = Path(__file__).parents[1] / "deploy" / "team"


@contextmanager
def nginx_before(folder, public, portal, gateways):
    """Each of the three is given as `host:port`. It yields the certificate."""
    names = f"-subj /CN=noria -addext subjectAltName=IP:{public.partition(':')[0]}"
    making = f"openssl req -x509 -newkey rsa:2048 -nodes {names} -keyout key.pem -out cert.pem"
    subprocess.run(making.split(), cwd=folder, check=True, capture_output=True)
    places = {"443": public, "/etc/ssl/noria": str(folder), "127.0.0.1:8600": portal}
    places |= dict(zip(("127.0.0.1:8604", "127.0.0.1:8605"), gateways, strict=False))
    site = (TEAM / "nginx.conf").read_text(encoding="utf-8")
    if len(gateways) == 1:
        site = re.sub(r"server 127\.0\.0\.1:8605.*", "", site)
    site = re.sub("|".join(places), lambda found: places[found[0]], site)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    http = f"http {{ access_log off; {''.join(f'{kind}_temp_path {kind};' for kind in kinds)}\n{site} }}"
    (folder / "nginx.conf").write_text(f"daemon off; master_process off; pid pid; events {{}} {http}")
    nginx = subprocess.Popen(
        [shutil.which("nginx") or "/usr/sbin/nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    )
    try:
        yield folder / "cert.pem"
    finally:
        nginx.terminate()
        nginx.wait()
