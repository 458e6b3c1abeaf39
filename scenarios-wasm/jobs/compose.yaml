# The application under test: an API that queues jobs in Redis, and workers that store their
# results in PostgreSQL. docker/test/build.sh builds the two servers' images.
services:
  broker:
    image: tapgate-test/redis
    command: ["--appendonly", "${JOBS_DURABLE:-yes}", "--appendfsync", "always", "--save", ""]
  database:
    image: tapgate-test/postgres
  api: &app
    build: app
    image: tapgate-example/jobs
    init: true
    command: ["httpd", "-f", "-p", "8080", "-h", "/app"]
    ports: ["127.0.0.1::8080"]
    # Compose stops these last, so that no worker logs a lost broker at shutdown.
    depends_on: [broker, database]
  worker:
    <<: *app
    command: ["/app/worker"]
    ports: []
