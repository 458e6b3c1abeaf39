# Starts as the official image does: as root, to take over its volume, and then as another user.
FROM tapgate-test/busybox
COPY root/ /
COPY start /bin/
VOLUME /data
ENTRYPOINT ["start"]
