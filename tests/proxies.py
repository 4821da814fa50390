"""A real nginx with TLS: before Noria as deploy/team/nginx.conf has it, or before S3."""

import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.servers import free_port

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
    with _nginx(folder, site):
        yield folder / "cert.pem"


class S3Proxy:
    """TLS before an S3 server, and a way to cut it off."""

    def __init__(self, folder, bucket, authority):
        self._folder, self._server, self._authority = folder, bucket.endpoint, authority
        self._port = free_port()
        self.bucket = bucket.model_copy(update={"endpoint": f"https://127.0.0.1:{self._port}"})

    def running(self):
        site = f"""server {{
            listen 127.0.0.1:{self._port} ssl;
            ssl_certificate {self._authority.certificate};
            ssl_certificate_key {self._authority.key};
            client_max_body_size 0;
            if (-f {self._folder}/cut-$request_method) {{ return 444; }}
            location / {{ proxy_set_header Host $http_host; proxy_pass {self._server}; }}
        }}"""
        return _nginx(self._folder, site)

    @contextmanager
    def cut(self, *methods):
        """The connection of each such request is closed with no answer."""
        marks = [self._folder / f"cut-{one}" for one in methods or ("GET", "HEAD", "PUT", "POST", "DELETE")]
        for mark in marks:
            mark.touch()
        try:
            yield
        finally:
            for mark in marks:
                mark.unlink()


@contextmanager
def _nginx(folder, site):
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    http = f"http {{ access_log off; {''.join(f'{kind}_temp_path {kind};' for kind in kinds)}\n{site} }}"
    (folder / "nginx.conf").write_text(f"daemon off; master_process off; pid pid; events {{}} {http}")
    nginx = subprocess.Popen(
        [shutil.which("nginx") or "/usr/sbin/nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    )
    try:
        yield
    finally:
        nginx.terminate()
        nginx.wait()
