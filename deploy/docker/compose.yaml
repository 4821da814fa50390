# Noria on PostgreSQL, on one machine: DATABASE_PASSWORD=... docker compose up --detach
# This file has never been run. docs/deploying.md says what was checked.
name: noria

services:
  noria:
    image: noria
    # The image is built here. One of that name in a registry is not Noria's.
    pull_policy: build
    build:
      context: ../..
      dockerfile: deploy/docker/Dockerfile
    hostname: noria
    environment:
      NORIA_PUBLIC_URL: ${PUBLIC_URL:-http://localhost:8600}
      NORIA_DATABASE_URL: postgresql://noria:${DATABASE_PASSWORD:?set it to letters and digits}@database/noria
    ports:
      - ${LISTEN:-127.0.0.1}:8600:8600
      - ${LISTEN:-127.0.0.1}:8604:8604
    volumes:
      - home:/var/lib/noria
    # torch's data loaders pass batches through shared memory.
    shm_size: 2gb
    # Own scripts and models that run code need bubblewrap, which Docker's default confinement forbids.
    # security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
    stop_grace_period: 2m
    restart: unless-stopped
    depends_on:
      database:
        condition: service_healthy

  database:
    # No newer than the image's pg_dump.
    image: postgres:15
    environment:
      POSTGRES_USER: noria
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?set it to letters and digits}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, noria]
      interval: 5s
      retries: 20
    restart: unless-stopped

volumes:
  home:
  database:
