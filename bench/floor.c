/* The least that the steps can cost: a kept-alive socket for each scenario, a write and a read.
   Usage: floor PORT SCENARIOS STEPS */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
  static const char request[] = "GET /item HTTP/1.1\r\nHost: bench\r\n\r\n";
  if (argc != 4) return 2;
  struct sockaddr_in server = {AF_INET, htons(atoi(argv[1])), {htonl(INADDR_LOOPBACK)}, {0}};
  int count = atoi(argv[2]), links[count], on = 1;
  for (int at = 0; at < count; at++) {
    links[at] = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(links[at], IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (connect(links[at], (struct sockaddr *)&server, sizeof server)) return 1;
  }
  for (int left = atoi(argv[3]); left > 0; left--) {
    for (int at = 0; at < count; at++) {
      if (write(links[at], request, sizeof request - 1) < 0) return 1;
    }
    for (int at = 0; at < count; at++) {
      char reply[1024] = {0};
      if (read(links[at], reply, sizeof reply - 1) <= 0) return 1;
      if (strncmp(reply, "HTTP/1.1 200", 12) || !strstr(reply, "\"name\":\"tea\"")) return 1;
    }
  }
}
