# Python, git and a shell, taken from the building machine by ../build.py.
FROM scratch
COPY root/ /
RUN ["/bin/busybox", "sh", "-ec", "/bin/busybox --install -s /bin; ln -s /bin/env /usr/bin/env; mkdir -m 1777 /tmp; echo root:x:0:0::/root:/bin/sh >/etc/passwd; echo root:x:0: >/etc/group"]
