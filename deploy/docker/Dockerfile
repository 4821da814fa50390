# From the root of a clone: docker build --file deploy/docker/Dockerfile --tag noria .
# This file has never been built. docs/deploying.md says what was checked.
FROM python:3.11-slim-bookworm

# git for DVC, libgomp1 for LightGBM, bubblewrap for scripts, pg_dump for backups, and tini to reap orphans.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap git libgomp1 postgresql-client tini \
    && rm -rf /var/lib/apt/lists/*

ARG EXTRAS=cluster,s3
RUN --mount=target=/source \
    python -m venv /opt/noria \
    && /opt/noria/bin/pip install --no-cache-dir --constraint /source/requirements/dev.txt "/source[${EXTRAS}]"

RUN useradd --uid 8600 --create-home --home-dir /var/lib/noria noria
USER 8600
WORKDIR /var/lib/noria
ENV PATH=/opt/noria/bin:$PATH HOME=/var/lib/noria
VOLUME /var/lib/noria

# The portal and the gateway. Set NORIA_PUBLIC_URL to the address that people type.
ENV NORIA_LISTEN=0.0.0.0 NORIA_PUBLIC_URL=http://localhost:8600
EXPOSE 8600 8604

HEALTHCHECK --interval=1m --timeout=30s --start-period=10m CMD noria status --json | grep -qv '"healthy":false'
ENTRYPOINT ["tini", "--", "noria"]
CMD ["up", "--foreground"]
