FROM scratch
COPY root/ /
RUN ["/bin/busybox", "sh", "-ec", "/bin/busybox --install -s /bin; mkdir -p /root /home/app; mkdir -m 1777 /tmp; chown 1000:1000 /home/app; printf 'root:x:0:0::/root:/bin/sh\\napp:x:1000:1000::/home/app:/bin/sh\\n' >/etc/passwd; printf 'root:x:0:\\napp:x:1000:\\n' >/etc/group"]
CMD ["sh"]
