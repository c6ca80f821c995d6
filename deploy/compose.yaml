# Run ./make-secrets first. docs/operations.md has the rest.
name: memdocket

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits:
    core: 0

x-postgres: &postgres
  <<: *confined
  image: postgres:15-bookworm
  user: postgres
  environment:
    POSTGRES_PASSWORD_FILE: /run/secrets/superuser_password
    OWNER_PASSWORD_FILE: /run/secrets/owner_password
  configs:
    - source: create_database
      target: /docker-entrypoint-initdb.d/create-database.sql
  tmpfs: [/tmp, "/var/run/postgresql:mode=1777"]
  shm_size: 256m
  networks: [storage]
  healthcheck:
    # Over TCP, because the server that sets up a new cluster answers only on its socket.
    test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, postgres]
    interval: 5s
    start_period: 1m

services:
  memdocket:
    <<: *confined
    build:
      context: ..
      args:
        MODELS: ${MODELS:-1}
    init: true
    environment:
      MEMDOCKET_PUBLIC_URL: ${MEMDOCKET_PUBLIC_URL:-http://127.0.0.1:8000}
      DATABASE_URL_FILE: /run/secrets/database_url
      MEMDOCKET_KEYRING_URL_FILE: /run/secrets/keyring_url
      MEMDOCKET_MASTER_SECRET_FILE: /run/secrets/master_secret
    secrets: [database_url, keyring_url, master_secret]
    ports: ["127.0.0.1:8000:8000"]  # for the host's TLS proxy alone
    volumes:
      - home:/var/lib/memdocket
      - backups:/backups
      - key-backup:/vault/keys  # each erasure replaces it
    tmpfs: [/tmp]
    networks: [default, storage]
    stop_grace_period: 45s
    depends_on:
      database:
        condition: service_healthy
      keyring:
        condition: service_healthy

  database:
    <<: *postgres
    secrets:
      - {source: database_superuser_password, target: superuser_password}
      - {source: database_password, target: owner_password}
    volumes: ["database:/var/lib/postgresql/data"]

  # A cluster of its own, so that no copy of the data's files holds the keys.
  keyring:
    <<: *postgres
    secrets:
      - {source: keyring_superuser_password, target: superuser_password}
      - {source: keyring_password, target: owner_password}
    volumes: ["keyring:/var/lib/postgresql/data"]

networks:
  default:
  storage:
    internal: true

volumes:
  home:
  backups:
  key-backup:
  database:
  keyring:

configs:
  create_database: {file: ./create-database.sql}

secrets:
  master_secret: {file: ./secrets/master_secret}
  database_url: {file: ./secrets/database_url}
  database_password: {file: ./secrets/database_password}
  database_superuser_password: {file: ./secrets/database_superuser_password}
  keyring_url: {file: ./secrets/keyring_url}
  keyring_password: {file: ./secrets/keyring_password}
  keyring_superuser_password: {file: ./secrets/keyring_superuser_password}
