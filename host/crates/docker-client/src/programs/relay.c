/*
 * Forwards TCP connections and DNS queries between a container's network and its own standard
 * streams. relay/client.rs is the peer, and relay/frame.rs describes the frames. It exits at the end
 * of its input.
 *
 * It uses no C library, so that any Linux C compiler can link it statically.
 */

#include "syscall.h"

enum { OPEN, DATA, READY, CLOSE, LISTEN, DATAGRAM };
enum { CHUNK_SIZE = 32768, MAX_CONNECTIONS = 512, ADDRESS_SIZE = 16 };

enum { AF_INET = 2, SOCK_STREAM = 1, SOCK_DGRAM = 2, SOCK_NONBLOCK = 04000, MSG_NOSIGNAL = 0x4000 };
enum { POLLIN = 1, POLLOUT = 4, POLLERR = 8, POLLHUP = 16, EAGAIN = 11, EINPROGRESS = 115 };
enum { IPPROTO_TCP = 6, TCP_NODELAY = 1, SOL_SOCKET = 1, SO_LINGER = 13 };

struct header {
    unsigned id;
    unsigned short length, kind;
};

struct connection {
    unsigned id; /* 0 when this slot is free */
    int fd, is_connecting, may_read, written, length;
};

static struct connection connections[MAX_CONNECTIONS];
static char write_buffers[MAX_CONNECTIONS][CHUNK_SIZE];
static int dns_fd;

static struct {
    struct header header;
    char payload[CHUNK_SIZE];
} frame;

static struct {
    int fd;
    short events, revents;
} poll_fds[2 + MAX_CONNECTIONS];

static void write_frame(int kind, unsigned id, long length) {
    frame.header.id = id;
    frame.header.length = length;
    frame.header.kind = kind;
    transfer_bytes(WRITE, 1, (char *)&frame, sizeof frame.header + length);
}

static struct connection *find_connection(unsigned id) {
    for (int index = 0; index < MAX_CONNECTIONS; index++)
        if (connections[index].id == id) return &connections[index];
    return 0;
}

static void close_connection(struct connection *connection) {
    do_syscall(CLOSE_FD, connection->fd, 0, 0, 0, 0, 0);
    write_frame(CLOSE, connection->id, 0);
    connection->id = 0;
}

/*
 * If nothing listens on the destination port, the kernel may choose it as the source port too. The
 * socket then connects to itself, which a readiness probe would mistake for a listening server.
 */
static int is_self_connected(int fd) {
    char local_address[4];
    int size = sizeof local_address;
    return do_syscall(GETSOCKNAME, fd, (long)local_address, (long)&size, 0, 0, 0) == 0 &&
           local_address[2] == frame.payload[2] && local_address[3] == frame.payload[3];
}

static void open_connection(unsigned id, long length) {
    struct connection *connection = find_connection(0);
    int is_enabled = 1;
    if (!connection) {
        write_frame(CLOSE, id, 0);
        return;
    }
    connection->id = id;
    connection->is_connecting = connection->may_read = 1;
    connection->written = connection->length = 0;
    connection->fd = do_syscall(SOCKET, frame.payload[0], SOCK_STREAM | SOCK_NONBLOCK, 0, 0, 0, 0);
    do_syscall(SETSOCKOPT, connection->fd, IPPROTO_TCP, TCP_NODELAY, (long)&is_enabled, sizeof is_enabled, 0);
    long result = do_syscall(CONNECT, connection->fd, (long)frame.payload, length, 0, 0, 0);
    if (result < 0 && result != -EINPROGRESS) {
        close_connection(connection);
    } else if (is_self_connected(connection->fd)) {
        /* A reset frees the port for the server immediately. */
        static const int linger_option[] = {1, 0};
        do_syscall(SETSOCKOPT, connection->fd, SOL_SOCKET, SO_LINGER, (long)linger_option, sizeof linger_option, 0);
        close_connection(connection);
    }
}

static void flush_connection(struct connection *connection) {
    char *rest = write_buffers[connection - connections] + connection->written;
    long rest_length = connection->length - connection->written;
    long byte_count = do_syscall(SENDTO, connection->fd, (long)rest, rest_length, MSG_NOSIGNAL, 0, 0);
    if (byte_count == -EAGAIN) return;
    /* A server may respond and close before it has read the request. Its response is still forwarded. */
    connection->written = byte_count < 0 ? connection->length : connection->written + byte_count;
    if (connection->written == connection->length) write_frame(READY, connection->id, 0);
}

static void handle_frame(void) {
    transfer_bytes(READ, 0, (char *)&frame.header, sizeof frame.header);
    unsigned id = frame.header.id;
    int kind = frame.header.kind;
    int length = frame.header.length;
    struct connection *connection = id ? find_connection(id) : 0;
    char *payload = kind == DATA && connection ? write_buffers[connection - connections] : frame.payload;
    transfer_bytes(READ, 0, payload, length);

    if (kind == OPEN) {
        open_connection(id, length);
    } else if (kind == LISTEN) {
        dns_fd = do_syscall(SOCKET, AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0, 0, 0, 0);
        write_frame(do_syscall(BIND, dns_fd, (long)frame.payload, length, 0, 0, 0) < 0 ? CLOSE : READY, id, 0);
    } else if (kind == DATAGRAM) {
        char *response = frame.payload + ADDRESS_SIZE;
        do_syscall(SENDTO, dns_fd, (long)response, length - ADDRESS_SIZE, 0, (long)frame.payload, ADDRESS_SIZE);
    } else if (connection && kind == DATA) {
        connection->written = 0;
        connection->length = length;
        flush_connection(connection);
    } else if (connection && kind == READY) {
        connection->may_read = 1;
    } else if (connection && kind == CLOSE) {
        close_connection(connection);
    }
}

static void handle_events(struct connection *connection, int events) {
    if (connection->is_connecting) {
        connection->is_connecting = 0;
        if (events & (POLLERR | POLLHUP)) close_connection(connection);
        else write_frame(READY, connection->id, 0);
        return;
    }
    if (connection->written < connection->length) flush_connection(connection);
    if (!connection->may_read) return;
    long length = do_syscall(READ, connection->fd, (long)frame.payload, CHUNK_SIZE, 0, 0, 0);
    if (length > 0) {
        connection->may_read = 0;
        write_frame(DATA, connection->id, length);
    } else if (length != -EAGAIN) {
        close_connection(connection);
    }
}

static void forward_query(void) {
    int size = ADDRESS_SIZE;
    char *query = frame.payload + ADDRESS_SIZE;
    long length = do_syscall(RECVFROM, dns_fd, (long)query, 512, 0, (long)frame.payload, (long)&size);
    if (length > 0) write_frame(DATAGRAM, 0, ADDRESS_SIZE + length);
}

ENTRY void _start(void) {
    dns_fd = -1;
    for (;;) {
        int count = 2;
        poll_fds[0].events = poll_fds[1].events = POLLIN;
        poll_fds[1].fd = dns_fd;
        for (int index = 0; index < MAX_CONNECTIONS; index++) {
            struct connection *connection = &connections[index];
            int has_unwritten = connection->written < connection->length;
            int events = connection->is_connecting ? POLLOUT : connection->may_read * POLLIN | has_unwritten * POLLOUT;
            poll_fds[2 + index].fd = connection->id && events ? connection->fd : -1;
            poll_fds[2 + index].events = events;
            if (connection->id) count = 3 + index;
        }
        if (do_syscall(PPOLL, (long)poll_fds, count, 0, 0, 0, 0) <= 0) continue;
        for (int index = 2; index < count; index++)
            if (poll_fds[index].revents) handle_events(&connections[index - 2], poll_fds[index].revents);
        if (poll_fds[1].revents) forward_query();
        if (poll_fds[0].revents) handle_frame();
    }
}
