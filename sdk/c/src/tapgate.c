// The C SDK, over the generated bindings.
#include "tapgate.h"

#include <float.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ASSERT(name) tapgate_scenario_assert_##name
#define CONTEXT(name) tapgate_scenario_context_##name
#define HTTP(name) tapgate_scenario_http_##name
#define S(text) TG_STRING(text)
#define BYTES(data, length) (&(scenario_list_u8_t){(uint8_t *)(data), length})

typedef tapgate_scenario_types_error_t wit_error;

// The innermost open `eventually` or `catching`.
static tg_block *innermost_handler;
// Set after an error. C cannot unwind to that block, so every call does nothing until the block ends.
static bool is_unwinding;

static void *reallocate_or_abort(void *old, size_t size) {
    void *memory = realloc(old, size);
    if (!memory) abort();
    return memory;
}

scenario_string_t tg_borrow_string(const char *text) {
    return (scenario_string_t){(uint8_t *)(text ? text : ""), text ? strlen(text) : 0};
}

static const char *terminate_string(scenario_string_t string) {
    // An empty string from the host owns no memory.
    if (!string.len) return "";
    char *text = reallocate_or_abort(string.ptr, string.len + 1);
    text[string.len] = '\0';
    return text;
}

// The pointer of an empty list from the host is dangling, and `strlen` would read it if it were sent as a `body`.
static tg_bytes to_bytes(scenario_list_u8_t list) {
    return (tg_bytes){list.len ? list.ptr : (const uint8_t *)"", list.len};
}

char *tg_format(const char *format, ...) {
    va_list length_arguments, write_arguments;
    va_start(length_arguments, format);
    va_copy(write_arguments, length_arguments);
    int length = vsnprintf(NULL, 0, format, length_arguments);
    if (length < 0) abort();
    char *text = reallocate_or_abort(NULL, length + 1);
    vsnprintf(text, length + 1, format, write_arguments);
    va_end(length_arguments);
    va_end(write_arguments);
    return text;
}

// Failures and blocks

bool exports_scenario_run(scenario_error_t *error) {
    (void)error;
    run();
    fflush(NULL);
    return true;
}

#define POSITION(position) (&(tapgate_scenario_types_position_t){*S((position).file), (position).line, 0})

static void record_error(tg_position position, const char *code, const char *message) {
    ASSERT(raised)(&(wit_error){*S(code), *S(message)}, POSITION(position));
}

static void raise_error(tg_position position, const char *code, const char *message) {
    if (innermost_handler && is_unwinding) return;
    if (innermost_handler && innermost_handler->kind == TG_CATCH) {
        *innermost_handler->caught = (tg_error){code, message};
    } else {
        record_error(position, code, message);
    }
    is_unwinding = true;
    if (innermost_handler) return;
    fflush(NULL);
    // The host treats a trap after `stopped` as the end of a failed case, not as a second failure.
    record_error(position, "stopped", message);
    __builtin_trap();
}

static void stop_case(tg_position position) { raise_error(position, "stopped", "stopped after a failure"); }

// `tapgate build` sends a failed `assert` here, so that it has its position.
_Noreturn void tg_assert_fail(const char *condition, const char *file, int line, const char *function) {
    (void)function;
    fflush(NULL);
    record_error((tg_position){file, line}, "panic", tg_format("assertion failed: %s", condition));
    __builtin_trap();
}

void tg_fail(tg_position position, wit_error *error) {
    const char *code = terminate_string(error->code);
    // These two have failed the case already, whether or not the scenario catches them.
    if (!strcmp(code, "denied") || !strcmp(code, "limit")) ASSERT(locate)(POSITION(position));
    raise_error(position, code, terminate_string(error->message));
}

// A string that is truncated at a NUL would pass `lacks` for anything after the NUL.
const char *tg_to_c_string(tg_position position, scenario_string_t string) {
    const char *text = terminate_string(string);
    if (strlen(text) == string.len) return text;
    raise_error(position, "invalid", "the text holds a NUL, at which a C string would end; read it as bytes");
    return "";
}

// Calls a host function whose last argument receives an error, and returns whether it succeeded.
#define CALL(position, function, ...)                                                           \
    ({                                                                                          \
        wit_error error;                                                                        \
        !is_unwinding && (function(__VA_ARGS__, &error) || (tg_fail(position, &error), false)); \
    })

bool tg_check(tg_position position, bool passed) {
    if (!passed && !is_unwinding) ASSERT(locate)(POSITION(position));
    return passed;
}

void tg_must(tg_position position, bool passed) {
    if (!tg_check(position, passed) && !is_unwinding) stop_case(position);
}

static bool enter_block(tg_block *block) {
    if (block->kind == TG_CATCH) *block->caught = (tg_error){0};
    if (is_unwinding) return false;
    if (block->kind == TG_STEP) ASSERT(begin_step)(S(block->name));
    if (block->kind == TG_POLL) ASSERT(begin_poll)(&block->timeout_ms, NULL);
    if (block->kind != TG_STEP) {
        block->outer = innermost_handler;
        innermost_handler = block;
    }
    return block->is_open = true;
}

bool tg_advance_block(tg_block *block) {
    if (!block->is_open) return enter_block(block);
    if (block->kind == TG_STEP) {
        ASSERT(end_step)();
        return block->is_open = false;
    }
    if (block->kind == TG_POLL && !is_unwinding) {
        ASSERT(attempt_result_t) result = {.tag = TAPGATE_SCENARIO_ASSERT_ATTEMPT_RESULT_NOTHING};
        tg_check(block->position, ASSERT(check_attempt_result)(&result, S("")));
    }
    is_unwinding = false;
    ASSERT(attempt_t) attempt = block->kind == TG_POLL ? ASSERT(end_attempt)() : TAPGATE_SCENARIO_ASSERT_ATTEMPT_PASSED;
    if (attempt == TAPGATE_SCENARIO_ASSERT_ATTEMPT_AGAIN) return true;
    innermost_handler = block->outer;
    if (attempt == TAPGATE_SCENARIO_ASSERT_ATTEMPT_GAVE_UP && block->is_required) stop_case(block->position);
    return block->is_open = false;
}

// If a block stayed open, later calls could be skipped while the case still passes.
void tg_leave_block(tg_block *block) {
    if (!block->is_open) return;
    innermost_handler = NULL;
    raise_error(block->position, "invalid", "this block was left with `break`, `goto` or `return`; use `continue`");
}

// Values

static bool is_escaped(unsigned char byte) { return byte < ' ' || byte == '"' || byte == '\\'; }

tg_json tg_encode_string(const char *text) {
    if (!text) return "null";
    size_t size = sizeof "\"\"";
    for (const char *next = text; *next; next++) size += is_escaped(*next) ? strlen("\\u0000") : 1;
    char *json = reallocate_or_abort(NULL, size), *end = json;
    *end++ = '"';
    for (const char *next = text; *next; next++) {
        if (is_escaped(*next)) {
            end = stpcpy(end, "\\u00");
            *end++ = '0' + *next / 16;
            *end++ = "0123456789abcdef"[*next % 16];
        } else {
            *end++ = *next;
        }
    }
    strcpy(end, "\"");
    return json;
}

tg_json tg_encode_boolean(bool value) { return value ? "true" : "false"; }
tg_json tg_encode_signed(long long number) { return tg_format("%lld", number); }
tg_json tg_encode_unsigned(unsigned long long number) { return tg_format("%llu", number); }

// Uses the fewest digits that round-trip, so that 0.1 is 0.1. `nan` is not JSON, and fails a check.
tg_json tg_encode_double(double number) {
    char digits[32];
    for (int precision = DBL_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number);
        if (strtod(digits, NULL) == number) break;
    }
    return tg_format("%s", digits);
}

tg_json tg_select_json(tg_position position, tg_json document, const char *path) {
    scenario_string_t nodes;
    return CALL(position, ASSERT(select), S(document), S(path), &nodes) ? terminate_string(nodes) : "";
}

tg_json tg_get_json(tg_position position, tg_json document, const char *path) {
    tg_json first = tg_select_json(position, tg_select_json(position, document, path), "$[0]");
    if (!is_unwinding && !strcmp(first, "[]")) {
        raise_error(position, "not-found", tg_format("%s selects nothing", path));
    }
    return is_unwinding ? "" : tg_format("%.*s", (int)strlen(first) - 2, first + 1);
}

const char *tg_get_text(tg_position position, tg_json document, const char *path) {
    tg_json json = tg_get_json(position, document, path);
    if (*json != '"') return json;
    // The host wrote this JSON, and it escapes nothing beyond ASCII.
    static const char escape_letters[] = "bfnrt\"\\/", escaped_bytes[] = "\b\f\n\r\t\"\\/";
    char *text = reallocate_or_abort(NULL, strlen(json)), *end = text;
    for (const char *next = json + 1; *next != '"'; next++) {
        if (*next != '\\') {
            *end++ = *next;
        } else if (*++next == 'u') {
            *end++ = (char)strtol((char[]){next[3], next[4], '\0'}, NULL, 16);
            next += 4;
        } else {
            *end++ = escaped_bytes[strchr(escape_letters, *next) - escape_letters];
        }
    }
    *end = '\0';
    if (strlen(text) < (size_t)(end - text)) {
        raise_error(position, "invalid", tg_format("%s holds a NUL; use json_get", path));
    }
    return text;
}

// Checks

#define CHECK(name, ...) (!is_unwinding && ASSERT(name)(__VA_ARGS__))
#define BINARY_CHECK(check) \
    bool tg_##check(tg_json a, tg_json b, const char *name) { return CHECK(check, S(a), S(b), S(name)); }

BINARY_CHECK(equal)
BINARY_CHECK(not_equal)
BINARY_CHECK(subset)
BINARY_CHECK(same_items)
BINARY_CHECK(contains)
BINARY_CHECK(lacks)
BINARY_CHECK(schema)

bool tg_ok(bool condition, const char *name) { return CHECK(ok, condition, S(name)); }
bool tg_file_exists(const char *path, const char *name) { return CHECK(file_exists, S(path), S(name)); }
bool tg_file_absent(const char *path, const char *name) { return CHECK(file_absent, S(path), S(name)); }

bool tg_compare(ASSERT(order_t) order, tg_json actual, tg_json bound, const char *name) {
    return CHECK(compare, S(actual), order, S(bound), S(name));
}

bool tg_sorted(bool descending, tg_json actual, const char *name) {
    return CHECK(sorted, S(actual), descending, S(name));
}

// NULL would be passed as the empty string, which as a pattern matches anything.
bool tg_matches(const char *text, const char *pattern, const char *name) {
    return text && pattern ? CHECK(matches, S(text), S(pattern), S(name)) : tg_ok(false, name);
}

bool tg_file_matches(const char *path, const char *pattern, const char *name) {
    return pattern ? CHECK(file_matches, S(path), S(pattern), S(name)) : tg_ok(false, name);
}

bool tg_json_path(tg_json document, const char *path, tg_json expected, const char *name) {
    return CHECK(json_path, S(document), S(path), S(expected), S(name));
}

// A skipped call returns handle 0, which the host never allocates.
static bool require_response(tg_response response) { return response.__handle || tg_ok(false, "there is a response"); }

bool tg_status(tg_response response, uint16_t expected) {
    return require_response(response) && CHECK(status, HTTP(borrow_response)(response), expected, S(""));
}

bool tg_header(tg_response response, const char *header, const char *expected, const char *name) {
    return require_response(response) &&
           CHECK(header, HTTP(borrow_response)(response), S(header), expected ? S(expected) : NULL, S(name));
}

// HTTP

// Calls a host function whose last argument receives a string.
#define TEXT(function, ...)                            \
    ({                                                 \
        scenario_string_t string;                      \
        function(__VA_ARGS__ __VA_OPT__(, ) & string); \
        terminate_string(string);                      \
    })

tg_client http_client(void) { return HTTP(constructor_client)(); }

tg_client tg_create_surface_client(tg_position position, const char *name) {
    tg_client client;
    return CALL(position, HTTP(static_client_surface), S(name), &client) ? client : http_client();
}

void http_set_header(tg_client client, const char *name, const char *value) {
    if (!is_unwinding) HTTP(method_client_set_header)(HTTP(borrow_client)(client), S(name), S(value));
}

const char *http_base_url(tg_client client) { return TEXT(HTTP(method_client_base_url), HTTP(borrow_client)(client)); }

typedef void pair_setter(HTTP(borrow_request_t), scenario_string_t *, scenario_string_t *);

static void add_part(HTTP(borrow_request_t) request, scenario_string_t *name, scenario_string_t *value) {
    HTTP(method_request_part)(request, name, BYTES(value->ptr, value->len), NULL, NULL);
}

static void set_pairs(tg_position position, HTTP(borrow_request_t) request, pair_setter set, const char *const *pairs) {
    for (; pairs && pairs[0] && !is_unwinding; pairs += 2) {
        if (!pairs[1]) return raise_error(position, "invalid", tg_format("`%s` has no value", pairs[0]));
        set(request, S(pairs[0]), S(pairs[1]));
    }
}

tg_response tg_send_request(tg_position position, tg_client client, const char *method, tg_request options) {
    tg_response response;
    if (is_unwinding) return (tg_response){0};
    HTTP(own_request_t) owned = HTTP(constructor_request)(HTTP(borrow_client)(client), S(method), S(options.target));
    HTTP(borrow_request_t) request = HTTP(borrow_request)(owned);
    set_pairs(position, request, HTTP(method_request_header), options.headers);
    set_pairs(position, request, HTTP(method_request_query), options.query);
    set_pairs(position, request, HTTP(method_request_form), options.form);
    set_pairs(position, request, HTTP(method_request_basic_auth), options.auth);
    set_pairs(position, request, add_part, options.multipart);
    if (options.json) HTTP(method_request_json_body)(request, S(options.json));
    if (options.body) {
        HTTP(method_request_body)(request, BYTES(options.body, options.body_length ?: strlen(options.body)));
    }
    if (options.no_redirect) HTTP(method_request_follow_redirects)(request, false);
    if (options.timeout_ms) HTTP(method_request_timeout)(request, options.timeout_ms);
    return CALL(position, HTTP(send), owned, &response) ? response : (tg_response){0};
}

#define RESPONSE_TEXT(part)                                                                                  \
    const char *response_##part(tg_response response) {                                                      \
        return response.__handle ? TEXT(HTTP(method_response_##part), HTTP(borrow_response)(response)) : ""; \
    }

RESPONSE_TEXT(url)
RESPONSE_TEXT(version)

const char *tg_response_text(tg_position position, tg_response response) {
    scenario_string_t text = {0};
    if (response.__handle) HTTP(method_response_text)(HTTP(borrow_response)(response), &text);
    return tg_to_c_string(position, text);
}

uint16_t response_status(tg_response response) {
    return response.__handle ? HTTP(method_response_status)(HTTP(borrow_response)(response)) : 0;
}

const char *response_header(tg_response response, const char *name) {
    scenario_string_t value;
    bool found = response.__handle && HTTP(method_response_header)(HTTP(borrow_response)(response), S(name), &value);
    return found ? terminate_string(value) : NULL;
}

tg_bytes response_bytes(tg_response response) {
    scenario_list_u8_t bytes = {0};
    if (response.__handle) HTTP(method_response_bytes)(HTTP(borrow_response)(response), &bytes);
    return to_bytes(bytes);
}

void response_drop(tg_response response) {
    if (response.__handle) HTTP(response_drop_own)(response);
}

// The case, the adapter and logging

tg_json context_param(const char *name) {
    scenario_string_t value;
    return CONTEXT(param)(S(name), &value) ? terminate_string(value) : NULL;
}

const char *context_variant(void) {
    scenario_string_t name;
    return CONTEXT(variant_name)(&name) ? terminate_string(name) : NULL;
}

const char *context_reference(void) { return TEXT(CONTEXT(reference)); }
const char *context_run_id(void) { return TEXT(CONTEXT(run_id)); }
const char *context_unique(const char *prefix) { return TEXT(CONTEXT(unique), S(prefix)); }

void context_skip(const char *reason) {
    fflush(NULL);
    if (!is_unwinding) CONTEXT(skip)(S(reason));
}

const char *tg_get_secret(tg_position position, const char *name) {
    scenario_string_t placeholder;
    return CALL(position, CONTEXT(secret), S(name), &placeholder) ? terminate_string(placeholder) : "";
}

const char *tg_read_fixture(tg_position position, const char *path) {
    scenario_string_t text;
    return CALL(position, CONTEXT(fixture_text), S(path), &text) ? tg_to_c_string(position, text) : "";
}

tg_bytes tg_read_fixture_bytes(tg_position position, const char *path) {
    scenario_list_u8_t bytes;
    return CALL(position, CONTEXT(fixture), S(path), &bytes) ? to_bytes(bytes) : (tg_bytes){0};
}

tg_bytes tg_read_out(tg_position position, const char *path) {
    scenario_list_u8_t bytes;
    return CALL(position, CONTEXT(read_out), S(path), &bytes) ? to_bytes(bytes) : (tg_bytes){0};
}

void tg_write_out(tg_position position, const char *path, const void *contents, size_t length) {
    (void)CALL(position, CONTEXT(write_out), S(path), BYTES(contents, length));
}

tg_json tg_call_adapter(tg_position position, const char *capability, tg_json input) {
    scenario_string_t output;
    return CALL(position, tapgate_scenario_app_call, S(capability), S(input), &output) ? terminate_string(output) : "";
}

void tg_write_log(tapgate_scenario_log_level_t level, char *message) {
    if (!is_unwinding) tapgate_scenario_log_write(level, S(message));
    free(message);
}
