# nginx and its libraries, with no shell. It starts as root, takes port 80 and changes user.
FROM scratch
COPY root/ /
COPY passwd group nginx.conf /etc/
WORKDIR /var/lib/nginx
ENTRYPOINT ["/usr/sbin/nginx", "-e", "stderr", "-c", "/etc/nginx.conf"]
