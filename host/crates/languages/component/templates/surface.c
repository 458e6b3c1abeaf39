#include <tapgate.h>

void run(void) {
    // If the application serves nothing at this path, change the path, or `url` in registry.toml.
    tg_response response = http_get(http_surface("SURFACE"), "/PATH");
    check_status(response, 200);
}
