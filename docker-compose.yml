# A whole arena on one Docker host. It reads its two passwords from .env: see docs/deploying.md.
name: arena

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local
    options: {max-size: 10m, max-file: "5"}

x-settings: &settings
  ARENA_DATABASE_URL: postgresql://arena:${POSTGRES_PASSWORD:?put it in .env}@postgres:5432/arena
  ARENA_REDIS_URL: redis://:${REDIS_PASSWORD:?put it in .env}@redis:6379/0
  ARENA_LOG_FORMAT: ${ARENA_LOG_FORMAT:-json}
  ARENA_LOG_LEVEL: ${ARENA_LOG_LEVEL:-}
  ARENA_PUBLIC_URL: ${ARENA_PUBLIC_URL:-}
  ARENA_PROXIES: ${ARENA_PROXIES:-}
  ARENA_GATEWAY_ADDRESS: ${ARENA_GATEWAY_ADDRESS:-}
  ARENA_GRACE_SECONDS: ${ARENA_GRACE_SECONDS:-}
  ARENA_LEASE_SECONDS: ${ARENA_LEASE_SECONDS:-}
  ARENA_WORKERS: ${ARENA_WORKERS:-1}
  ARENA_OIDC_ISSUER: ${ARENA_OIDC_ISSUER:-}
  ARENA_OIDC_CLIENT_ID: ${ARENA_OIDC_CLIENT_ID:-}
  ARENA_OIDC_CLIENT_SECRET: ${ARENA_OIDC_CLIENT_SECRET:-}
  ARENA_OIDC_CLAIM: ${ARENA_OIDC_CLAIM:-}
  ARENA_SMTP_URL: ${ARENA_SMTP_URL:-}
  ARENA_MAIL_FROM: ${ARENA_MAIL_FROM:-}
  ARENA_PRIVACY_URL: ${ARENA_PRIVACY_URL:-}
  ARENA_BACKUPS_KEPT: ${ARENA_BACKUPS_KEPT:-}
  ARENA_QUOTA_BOTS: ${ARENA_QUOTA_BOTS:-}
  ARENA_QUOTA_MIB: ${ARENA_QUOTA_MIB:-}
  ARENA_BOT_PACKAGES: ${ARENA_BOT_PACKAGES:-}
  ARENA_BOT_TOOLCHAINS: ${ARENA_BOT_TOOLCHAINS:-}
  ARENA_BOT_MEMORY_MIB: ${ARENA_BOT_MEMORY_MIB:-}

x-service: &service
  <<: *confined
  build:
    context: .
    args:
      TOOLCHAINS: ${TOOLCHAINS:-g++ nodejs}
      PACKAGES: ${ARENA_BOT_PACKAGES:-}
  init: true
  user: "10001"
  environment: *settings
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-checks: &checks
  interval: 30s
  timeout: 20s
  start_period: 60s

services:
  postgres:
    <<: *confined
    image: postgres:17
    user: postgres
    shm_size: 256m
    # Each match that is being played holds one connection.
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: arena
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put it in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, arena]
      interval: 5s
      start_period: 60s

  redis:
    <<: *confined
    image: redis:8
    user: redis
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction, --requirepass, "${REDIS_PASSWORD:?put it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?put it in .env}
    volumes: ["broker:/data"]
    healthcheck:
      test: [CMD-SHELL, redis-cli -p 6379 ping | grep -q PONG]
      interval: 5s

  migrate:
    <<: *service
    command: [arena, migrate]
    restart: "no"
    # It makes a backup before it changes the schema.
    volumes: ["backups:/data"]
    depends_on:
      postgres: {condition: service_healthy}

  dashboard:
    <<: *service
    command: [arena, dashboard, --host, 0.0.0.0, --port, "8000"]
    ports: ["${BIND:-127.0.0.1}:8000:8000"]
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8000/healthz', trust_env=False).raise_for_status()"]

  gateway:
    <<: *service
    command: [arena, gateway, --host, 0.0.0.0, --grpc-port, "50051"]
    ports: ["${BIND:-127.0.0.1}:50051:50051"]
    healthcheck:
      <<: *checks
      test: [CMD, arena, doctor, --service, gateway]

  scheduler:
    <<: *service
    command: [arena, scheduler]
    healthcheck:
      <<: *checks
      test: [CMD, arena, doctor, --service, scheduler]

  worker:
    <<: *service
    command: [arena, worker]
    scale: ${SCALE:-1}
    environment:
      <<: *settings
      ARENA_GATEWAY_ADDRESS: gateway:50051
    # Time to finish the matches under way.
    stop_grace_period: 2m
    healthcheck:
      <<: *checks
      test: [CMD, arena, doctor, --service, worker]

volumes:
  database:
  broker:
  backups:
