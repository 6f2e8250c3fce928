# The scaled deployment. docs/operations.md shows how to write the .env that it needs.
x-labelplan: &labelplan
  restart: unless-stopped
  init: true
  stop_grace_period: 30s
  env_file: .env
  environment: &environment
    LABELPLAN_DATABASE_URL: postgresql://labelplan@postgres/labelplan
    LABELPLAN_DATABASE_PASSWORD: "${POSTGRES_PASSWORD:?set it in .env}"
    LABELPLAN_BROKER_URL: redis://redis:6379/0
    LABELPLAN_BROKER_PASSWORD: "${REDIS_PASSWORD:?set it in .env}"
    LABELPLAN_API_KEY: "${LABELPLAN_API_KEY:?set it in .env}"
  volumes:
    - data:/data
    - models:/models

x-worker: &worker
  <<: *labelplan
  environment:
    <<: *environment
    LABELPLAN_ADMIN_KEY: ""
  depends_on:
    # The API migrates the database before it answers.
    api: {condition: service_healthy}
  healthcheck:
    test: [CMD, labelplan, check-worker]
    interval: 30s
    timeout: 20s
    start_period: 60s

services:
  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: labelplan
      POSTGRES_PASSWORD: "${POSTGRES_PASSWORD:?set it in .env}"
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, labelplan]
      interval: 5s
      retries: 20

  redis:
    image: redis:7-bookworm
    restart: unless-stopped
    # It holds only wake-ups, so it saves nothing.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: "${REDIS_PASSWORD:?set it in .env}"
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      retries: 20

  # A bucket to try LABELPLAN_STORAGE_URL with. docs/storage.md shows what it needs in .env.
  s3:
    image: chrislusf/seaweedfs:4.18
    profiles: [s3]
    restart: unless-stopped
    entrypoint: [sh, -c]
    # Without credentials it would let anyone in. Only the S3 gateway listens beyond the container.
    command:
      - >-
        test -n "$$AWS_ACCESS_KEY_ID" -a -n "$$AWS_SECRET_ACCESS_KEY" &&
        exec weed server -dir=/data -ip=127.0.0.1 -s3 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0
        -master.peers=none -master.telemetry=false -master.volumeSizeLimitMB=1024 -volume.max=0
    environment:
      AWS_ACCESS_KEY_ID: "${AWS_ACCESS_KEY_ID:-}"
      AWS_SECRET_ACCESS_KEY: "${AWS_SECRET_ACCESS_KEY:-}"
    volumes:
      - s3:/data
    healthcheck:
      # It also makes the bucket, the first time.
      test:
        - CMD-SHELL
        - >-
          echo s3.bucket.list | weed shell -master=127.0.0.1:9333 | grep -qw labelplan ||
          { echo s3.bucket.create -name labelplan | weed shell -master=127.0.0.1:9333; false; }
      interval: 10s
      retries: 20

  api:
    <<: *labelplan
    build: {context: ., target: api}
    ports:
      - "127.0.0.1:8000:8000"
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck:
      # Plain urlopen would go through http_proxy.
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/healthz')
      interval: 10s
      start_period: 60s

  worker:
    <<: *worker
    build: {context: ., target: worker}

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build: {context: ., target: gpu-worker}
    deploy:
      resources:
        reservations:
          devices:
            # Each replica takes one of them for itself.
            - {driver: nvidia, count: all, capabilities: [gpu]}

volumes:
  data:
  models:
  postgres:
  s3:
