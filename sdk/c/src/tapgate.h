// Scenarios for tapgate in C. Define `void run(void)`, and build with `tapgate build`.
//
// Text is UTF-8. A parameter of type tg_json is the text of one JSON value. A call that fails
// stops the case at the caller's line, unless it is inside `catching`. What a call returns lives
// until the case ends. Every other capability is in the generated scenario.h.
#ifndef TAPGATE_H
#define TAPGATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "scenario.h"

void run(void);

typedef const char *tg_json;
typedef struct { const uint8_t *data; size_t length; } tg_bytes;
typedef struct { const char *code, *message; } tg_error;
typedef struct { const char *file; uint32_t line; } tg_position;
typedef tapgate_scenario_http_own_client_t tg_client;
typedef tapgate_scenario_http_own_response_t tg_response;

#define TG_HERE ((tg_position){__FILE__, __LINE__})

// Values

// JSON written in place: TG_JSON({"sku": "tea"}).
#define TG_JSON(...) #__VA_ARGS__
// A string, number or bool as JSON. NULL is null.
#define json_of(value)                                                                                    \
    _Generic((value), char *: tg_encode_string, const char *: tg_encode_string, void *: tg_encode_string, \
             bool: tg_encode_boolean, float: tg_encode_double, double: tg_encode_double,                  \
             long double: tg_encode_double, unsigned long long: tg_encode_unsigned, default: tg_encode_signed)(value)
// The array of the nodes that a JSONPath selects.
#define json_select(...) tg_select_json(TG_HERE, __VA_ARGS__)
// The first of them. Fails when there is none.
#define json_get(...) tg_get_json(TG_HERE, __VA_ARGS__)
// As json_get, but a string comes without its quotes and escapes.
#define json_text(...) tg_get_text(TG_HERE, __VA_ARGS__)

tg_json tg_select_json(tg_position, tg_json document, const char *path);
tg_json tg_get_json(tg_position, tg_json document, const char *path);
const char *tg_get_text(tg_position, tg_json document, const char *path);
tg_json tg_encode_string(const char *);
tg_json tg_encode_boolean(bool);
tg_json tg_encode_double(double);
tg_json tg_encode_signed(long long);
tg_json tg_encode_unsigned(unsigned long long);
// printf into a new string.
__attribute__((format(printf, 1, 2))) char *tg_format(const char *format, ...);

// Checks. check_* records a failure and returns whether it passed; must_* also stops the case.

bool tg_ok(bool condition, const char *name);
bool tg_equal(tg_json actual, tg_json expected, const char *name);
bool tg_not_equal(tg_json actual, tg_json unexpected, const char *name);
bool tg_subset(tg_json actual, tg_json expected, const char *name);
bool tg_same_items(tg_json actual, tg_json expected, const char *name);
bool tg_contains(tg_json actual, tg_json expected, const char *name);
bool tg_lacks(tg_json actual, tg_json unexpected, const char *name);
bool tg_compare(tapgate_scenario_assert_order_t, tg_json actual, tg_json bound, const char *name);
bool tg_sorted(bool descending, tg_json actual, const char *name);
bool tg_matches(const char *text, const char *pattern, const char *name);
bool tg_json_path(tg_json document, const char *path, tg_json expected, const char *name);
bool tg_schema(tg_json actual, tg_json schema, const char *name);
bool tg_status(tg_response, uint16_t expected);
// An `expected` of NULL means that the header is absent.
bool tg_header(tg_response, const char *header, const char *expected, const char *name);
bool tg_file_exists(const char *path, const char *name);
bool tg_file_absent(const char *path, const char *name);
bool tg_file_matches(const char *path, const char *pattern, const char *name);
// These two also give a position to a check from scenario.h.
bool tg_check(tg_position, bool passed);
void tg_must(tg_position, bool passed);

// As a pointer, the JSON `false` would be true.
#define TG_CONDITION(value)                                                       \
    ({                                                                            \
        _Static_assert(_Generic((value), char *: 0, const char *: 0, default: 1), \
                       "text is no condition; use check_equal, or `!= NULL`");    \
        (value);                                                                  \
    })

#define check_ok(condition, name) tg_check(TG_HERE, tg_ok(TG_CONDITION(condition), name))
#define check_equal(...) tg_check(TG_HERE, tg_equal(__VA_ARGS__))
#define check_not_equal(...) tg_check(TG_HERE, tg_not_equal(__VA_ARGS__))
#define check_json_equal(...) tg_check(TG_HERE, tg_equal(__VA_ARGS__))
#define check_subset(...) tg_check(TG_HERE, tg_subset(__VA_ARGS__))
#define check_same_items(...) tg_check(TG_HERE, tg_same_items(__VA_ARGS__))
#define check_contains(...) tg_check(TG_HERE, tg_contains(__VA_ARGS__))
#define check_lacks(...) tg_check(TG_HERE, tg_lacks(__VA_ARGS__))
#define check_less(...) tg_check(TG_HERE, tg_compare(TAPGATE_SCENARIO_ASSERT_ORDER_LESS, __VA_ARGS__))
#define check_at_most(...) tg_check(TG_HERE, tg_compare(TAPGATE_SCENARIO_ASSERT_ORDER_AT_MOST, __VA_ARGS__))
#define check_at_least(...) tg_check(TG_HERE, tg_compare(TAPGATE_SCENARIO_ASSERT_ORDER_AT_LEAST, __VA_ARGS__))
#define check_greater(...) tg_check(TG_HERE, tg_compare(TAPGATE_SCENARIO_ASSERT_ORDER_GREATER, __VA_ARGS__))
#define check_sorted(...) tg_check(TG_HERE, tg_sorted(false, __VA_ARGS__))
#define check_sorted_descending(...) tg_check(TG_HERE, tg_sorted(true, __VA_ARGS__))
#define check_matches(...) tg_check(TG_HERE, tg_matches(__VA_ARGS__))
#define check_json_path(...) tg_check(TG_HERE, tg_json_path(__VA_ARGS__))
#define check_schema(...) tg_check(TG_HERE, tg_schema(__VA_ARGS__))
#define check_status(...) tg_check(TG_HERE, tg_status(__VA_ARGS__))
#define check_header(...) tg_check(TG_HERE, tg_header(__VA_ARGS__))
#define check_file_exists(...) tg_check(TG_HERE, tg_file_exists(__VA_ARGS__))
#define check_file_absent(...) tg_check(TG_HERE, tg_file_absent(__VA_ARGS__))
#define check_file_matches(...) tg_check(TG_HERE, tg_file_matches(__VA_ARGS__))

#define must_ok(condition, name) tg_must(TG_HERE, tg_ok(TG_CONDITION(condition), name))
#define must_equal(...) tg_must(TG_HERE, tg_equal(__VA_ARGS__))
#define must_not_equal(...) tg_must(TG_HERE, tg_not_equal(__VA_ARGS__))
#define must_json_equal(...) tg_must(TG_HERE, tg_equal(__VA_ARGS__))
#define must_subset(...) tg_must(TG_HERE, tg_subset(__VA_ARGS__))
#define must_same_items(...) tg_must(TG_HERE, tg_same_items(__VA_ARGS__))
#define must_contains(...) tg_must(TG_HERE, tg_contains(__VA_ARGS__))
#define must_lacks(...) tg_must(TG_HERE, tg_lacks(__VA_ARGS__))
#define must_less(...) tg_must(TG_HERE, tg_compare(TAPGATE_SCENARIO_ASSERT_ORDER_LESS, __VA_ARGS__))
#define must_at_most(...) tg_must(TG_HERE, tg_compare(TAPGATE_SCENARIO_ASSERT_ORDER_AT_MOST, __VA_ARGS__))
#define must_at_least(...) tg_must(TG_HERE, tg_compare(TAPGATE_SCENARIO_ASSERT_ORDER_AT_LEAST, __VA_ARGS__))
#define must_greater(...) tg_must(TG_HERE, tg_compare(TAPGATE_SCENARIO_ASSERT_ORDER_GREATER, __VA_ARGS__))
#define must_sorted(...) tg_must(TG_HERE, tg_sorted(false, __VA_ARGS__))
#define must_sorted_descending(...) tg_must(TG_HERE, tg_sorted(true, __VA_ARGS__))
#define must_matches(...) tg_must(TG_HERE, tg_matches(__VA_ARGS__))
#define must_json_path(...) tg_must(TG_HERE, tg_json_path(__VA_ARGS__))
#define must_schema(...) tg_must(TG_HERE, tg_schema(__VA_ARGS__))
#define must_status(...) tg_must(TG_HERE, tg_status(__VA_ARGS__))
#define must_header(...) tg_must(TG_HERE, tg_header(__VA_ARGS__))
#define must_file_exists(...) tg_must(TG_HERE, tg_file_exists(__VA_ARGS__))
#define must_file_absent(...) tg_must(TG_HERE, tg_file_absent(__VA_ARGS__))
#define must_file_matches(...) tg_must(TG_HERE, tg_file_matches(__VA_ARGS__))

// Blocks. Leave one at its end or with `continue`: after `break`, `goto` or `return` the case fails.
// Inside an `eventually` or a `catching`, what would stop the case makes the calls in the rest of
// the block do nothing.

// step("name") { … } groups the checks in it.
#define step(name) TG_BLOCK(TG_STEP_BLOCK(TG_HERE, name))
// check_eventually(2000) { … } repeats the block until it makes a check and has no failure, for up
// to that many milliseconds. Only the last attempt counts.
#define check_eventually(timeout_ms) TG_BLOCK(TG_POLL_BLOCK(TG_HERE, timeout_ms, false))
#define must_eventually(timeout_ms) TG_BLOCK(TG_POLL_BLOCK(TG_HERE, timeout_ms, true))
// catching(&error) { … } keeps the block's first error. With none, error.code is NULL.
#define catching(error) TG_BLOCK(TG_CATCH_BLOCK(TG_HERE, error))

typedef struct tg_block {
    enum { TG_STEP, TG_POLL, TG_CATCH } kind;
    tg_position position;
    const char *name;
    uint64_t timeout_ms;
    bool is_required;
    tg_error *caught;
    bool is_open;
    struct tg_block *outer;
} tg_block;

#define TG_BLOCK(block) \
    for (tg_block tg_current_block __attribute__((cleanup(tg_leave_block))) = block; tg_advance_block(&tg_current_block);)
#define TG_STEP_BLOCK(where, text) ((tg_block){.kind = TG_STEP, .position = where, .name = text})
#define TG_POLL_BLOCK(where, ms, must) \
    ((tg_block){.kind = TG_POLL, .position = where, .timeout_ms = ms, .is_required = must})
#define TG_CATCH_BLOCK(where, error) ((tg_block){.kind = TG_CATCH, .position = where, .caught = error})
bool tg_advance_block(tg_block *);
void tg_leave_block(tg_block *);

// HTTP

// Names and values in turn: .query = TG_PAIRS("page", "2", "sort", "name").
#define TG_PAIRS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    const char *target;
    const char *const *headers, *const *query, *const *form, *const *multipart;
    // A user and a password, as TG_PAIRS.
    const char *const *auth;
    tg_json json;
    const void *body;
    // For a body that is not text.
    size_t body_length;
    bool no_redirect;
    uint64_t timeout_ms;
} tg_request;

#define http_surface(name) tg_create_surface_client(TG_HERE, name)
// For full URLs.
tg_client http_client(void);
// Sets a header on every later request.
void http_set_header(tg_client, const char *name, const char *value);
const char *http_base_url(tg_client);

// After the target come any fields of tg_request: http_post(api, "/orders", .json = order).
#define http_request(client, method, ...) tg_send_request(TG_HERE, client, method, (tg_request){.target = __VA_ARGS__})
#define http_get(client, ...) http_request(client, "GET", __VA_ARGS__)
#define http_post(client, ...) http_request(client, "POST", __VA_ARGS__)
#define http_put(client, ...) http_request(client, "PUT", __VA_ARGS__)
#define http_patch(client, ...) http_request(client, "PATCH", __VA_ARGS__)
#define http_delete(client, ...) http_request(client, "DELETE", __VA_ARGS__)
#define http_head(client, ...) http_request(client, "HEAD", __VA_ARGS__)

tg_client tg_create_surface_client(tg_position, const char *name);
tg_response tg_send_request(tg_position, tg_client, const char *method, tg_request);

uint16_t response_status(tg_response);
const char *response_url(tg_response);
const char *response_version(tg_response);
// NULL when it is absent.
const char *response_header(tg_response, const char *name);
// Also serves as tg_json. Fails when the body holds a NUL.
#define response_text(...) tg_response_text(TG_HERE, __VA_ARGS__)
const char *tg_response_text(tg_position, tg_response);
tg_bytes response_bytes(tg_response);
// Only a scenario that makes very many requests needs this.
void response_drop(tg_response);

// The case, the adapter and logging

// NULL when there is no such parameter.
tg_json context_param(const char *name);
// NULL when the case has no variant.
const char *context_variant(void);
const char *context_reference(void);
const char *context_run_id(void);
const char *context_unique(const char *prefix);
void context_skip(const char *reason);
#define context_secret(...) tg_get_secret(TG_HERE, __VA_ARGS__)
#define context_fixture(...) tg_read_fixture(TG_HERE, __VA_ARGS__)
#define context_fixture_bytes(...) tg_read_fixture_bytes(TG_HERE, __VA_ARGS__)
#define context_read_out(...) tg_read_out(TG_HERE, __VA_ARGS__)
#define context_write_out(...) tg_write_out(TG_HERE, __VA_ARGS__)
#define app_call(...) tg_call_adapter(TG_HERE, __VA_ARGS__)

const char *tg_get_secret(tg_position, const char *name);
const char *tg_read_fixture(tg_position, const char *path);
tg_bytes tg_read_fixture_bytes(tg_position, const char *path);
tg_bytes tg_read_out(tg_position, const char *path);
void tg_write_out(tg_position, const char *path, const void *contents, size_t length);
tg_json tg_call_adapter(tg_position, const char *capability, tg_json input);

// Each takes the arguments of printf.
#define log_debug(...) tg_write_log(TAPGATE_SCENARIO_LOG_LEVEL_DEBUG, tg_format(__VA_ARGS__))
#define log_info(...) tg_write_log(TAPGATE_SCENARIO_LOG_LEVEL_INFO, tg_format(__VA_ARGS__))
#define log_warn(...) tg_write_log(TAPGATE_SCENARIO_LOG_LEVEL_WARN, tg_format(__VA_ARGS__))
#define log_error(...) tg_write_log(TAPGATE_SCENARIO_LOG_LEVEL_ERROR, tg_format(__VA_ARGS__))
// Frees the message.
void tg_write_log(tapgate_scenario_log_level_t, char *message);

// For calling scenario.h

// A C string as an argument.
#define TG_STRING(text) ((scenario_string_t[]){tg_borrow_string(text)})
// Converts a result to a C string, and takes ownership of it. Fails when it holds a NUL.
#define tg_c_string(...) tg_to_c_string(TG_HERE, __VA_ARGS__)
scenario_string_t tg_borrow_string(const char *text);
const char *tg_to_c_string(tg_position, scenario_string_t);
// Handles an error from scenario.h as the calls above do.
void tg_fail(tg_position, tapgate_scenario_types_error_t *);

#endif
