# A web server on port 8080, run by an ordinary user. It serves /home/app.
FROM tapgate-test/busybox
COPY serve /bin/
USER app
HEALTHCHECK CMD wget -qO /dev/null "http://127.0.0.1:${PORT:-8080}/"
ENTRYPOINT ["serve"]
