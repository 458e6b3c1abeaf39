// The workloads of wide.py. The row's `work` says which one runs.
#include <stdlib.h>
#include <string.h>
#include <tapgate.h>

enum { BODY_BYTES = 50000000 };

#define CALL(function, ...) \
    if (!tapgate_scenario_##function(__VA_ARGS__, &error)) tg_fail(TG_HERE, &error)

static scenario_error_t error;

static tg_response get(const char *path) { return http_get(http_surface("files"), path); }

static void text(void) {
    const char *body = response_text(get("/text"));
    check_equal(json_of(body + strlen(body) - strlen("the end")), json_of("the end"), "");
}

static void upload(void) {
    tg_response counted =
        http_post(http_surface("files"), "/count", .body = calloc(BODY_BYTES, 1), .body_length = BODY_BYTES);
    check_equal(response_text(counted), json_of(BODY_BYTES), "");
}

static void checks(void) {
    for (int id = 0; id < 10000; id++) {
        check_subset(tg_format("{\"id\":%d,\"sku\":\"tea\"}", id), tg_format("{\"id\":%d}", id), "");
    }
}

static void logs(void) {
    for (int id = 0; id < 10000; id++) log_info("order %d is paid", id);
    check_ok(true, "");
}

static void adapter(void) {
    for (int id = 0; id < 1000; id++) check_equal(app_call("echo", json_of(id)), json_of(id), "");
}

static void rules(void) {
    tg_client api = http_surface("api");
    for (int id = 0; id < 1000; id++) check_status(http_get(api, tg_format("/item/%d/price", id)), 200);
}

static void tokens(void) {
    for (int id = 0; id < 1000; id++) {
        tg_json claims = tg_format("{\"id\":%d}", id);
        scenario_string_t token, verified;
        CALL(crypto_sign_jwt, TG_STRING("HS256"), TG_STRING("key"), TG_STRING(claims), &token);
        CALL(crypto_verify_jwt, TG_STRING("HS256"), TG_STRING("key"), &token, &verified);
        check_equal(tg_c_string(verified), claims, "");
    }
}

static void webhooks(void) {
    scenario_string_t url;
    CALL(inbox_url, &url);
    http_post(http_surface("files"), "/notify", .body = tg_c_string(url));
    for (int id = 0; id < 1000; id++) {
        tapgate_scenario_inbox_own_delivery_t owned;
        CALL(inbox_receive, NULL, &owned);
        tapgate_scenario_inbox_borrow_delivery_t delivery = tapgate_scenario_inbox_borrow_delivery(owned);
        scenario_list_u8_t body;
        scenario_string_t signature = {0};
        bool fits;
        tapgate_scenario_inbox_method_delivery_bytes(delivery, &body);
        tapgate_scenario_inbox_method_delivery_header(delivery, TG_STRING("x-signature"), &signature);
        CALL(crypto_verify_hmac, TG_STRING("sha256"), TG_STRING("key"), &body, &signature, &fits);
        check_ok(fits, "");
    }
}

void run(void) {
    const char *work = json_text(context_param("work"), "$");
    if (!strcmp(work, "nothing")) check_ok(true, "");
    if (!strcmp(work, "bytes")) check_equal(json_of(response_bytes(get("/text")).length), json_of(BODY_BYTES), "");
    if (!strcmp(work, "text")) text();
    if (!strcmp(work, "upload")) upload();
    if (!strcmp(work, "parse")) check_equal(json_get(response_text(get("/orders")), "$[-1].note"), "\"the end\"", "");
    if (!strcmp(work, "equal")) check_json_equal(response_text(get("/orders")), response_text(get("/reordered")), "");
    if (!strcmp(work, "diff")) check_json_equal(response_text(get("/orders")), response_text(get("/changed")), "");
    if (!strcmp(work, "checks")) checks();
    if (!strcmp(work, "logs")) logs();
    if (!strcmp(work, "adapter")) adapter();
    if (!strcmp(work, "rules")) rules();
    if (!strcmp(work, "tokens")) tokens();
    if (!strcmp(work, "webhooks")) webhooks();
}
