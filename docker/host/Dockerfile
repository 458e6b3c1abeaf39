# The tapgate command, for CI runners and Kubernetes. `make image` builds it from the unpacked release.
# The base needs a C library no older than that of the machine that built the binary.
ARG BASE=debian:trixie-slim
FROM ${BASE}

RUN test -e /etc/ssl/certs/ca-certificates.crt || { \
      apt-get update && apt-get install --yes --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists; }

COPY bin /usr/local/bin
COPY share/tapgate /usr/local/share/tapgate

# Any user id can run it: the cache and the lock live under /tmp, in directories of that user's own.
ENV HOME=/tmp/home
USER 1000:1000
WORKDIR /suite
ENTRYPOINT ["tapgate"]
CMD ["run"]
