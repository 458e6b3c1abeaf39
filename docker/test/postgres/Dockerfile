# Starts as the official image does: as root, to prepare its volume, and then as another user.
# It trusts every connection, as `postgres`.
FROM tapgate-test/busybox
COPY root/ /
COPY start /bin/
RUN ln -sf /usr/lib/postgresql/*/bin/* /bin/
ENV PGDATA=/data PGUSER=postgres
VOLUME /data
STOPSIGNAL SIGINT
ENTRYPOINT ["start"]
