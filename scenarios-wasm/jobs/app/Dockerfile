FROM tapgate-test/redis AS redis

FROM tapgate-test/postgres
COPY --from=redis /lib/ /lib/
COPY --from=redis /usr/bin/redis-cli /bin/
COPY api /app/cgi-bin/
COPY stores worker /app/
USER app
STOPSIGNAL SIGTERM
ENTRYPOINT []
