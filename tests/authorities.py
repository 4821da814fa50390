"""A private certificate authority, and a server's certificate from it."""

import subprocess


class Authority:
    """The server's certificate holds for 127.0.0.1, and for no name."""

    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        self.file, self.certificate, self.key = (folder / f"{name}.pem" for name in ("ca", "cert", "key"))
        for options in (
            "-subj /CN=authority -addext keyUsage=keyCertSign -keyout ca-key.pem -out ca.pem",
            "-subj /CN=server -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE "
            "-CA ca.pem -CAkey ca-key.pem -keyout key.pem -out cert.pem",
        ):
            making = f"openssl req -x509 -newkey rsa:2048 -nodes {options}"
            subprocess.run(making.split(), cwd=folder, check=True, capture_output=True)
