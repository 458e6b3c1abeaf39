// One of four scenarios that must produce the same TAP. The `part` parameter selects the function to run.
#include <math.h>
#include <string.h>
#include <tapgate.h>

enum { SHORT_TIMEOUT = 50, LONG_TIMEOUT = 30000 };

#define GET_ERROR_CODE(call)   \
    ({                         \
        tg_error error;        \
        catching(&error) call; \
        json_of(error.code);   \
    })

static void run_checks(void) {
    tg_response response = http_get(http_surface("api"), "/echo");
    context_write_out("a.txt", "one\ntwo\n", 8);
    check_status(response, 200);
    check_ok(true, "ok");
    check_ok(false, "fails: ok");
    check_equal(TG_JSON({"a": 1, "b": ["é", null]}), TG_JSON({"b": ["é", null], "a": 1}), "equal");
    check_equal(TG_JSON({"a": 1}), TG_JSON({"a": 2}), "fails: equal");
    check_not_equal(TG_JSON(1), TG_JSON("1"), "not equal");
    check_not_equal(TG_JSON(0.5), TG_JSON(0.5), "fails: not equal");
    check_json_equal("[1.0]", "[1]", "json equal");
    check_json_equal("[18446744073709551617]", "[18446744073709551616]", "fails: json equal");
    check_subset(TG_JSON({"a": 1, "b": 2}), TG_JSON({"a": 1}), "subset");
    check_subset(TG_JSON({"a": 1}), TG_JSON({"b": 2}), "fails: subset");
    check_same_items(TG_JSON([1, 2]), TG_JSON([2, 1]), "same items");
    check_same_items(TG_JSON([1, 1]), TG_JSON([1, 2]), "fails: same items");
    check_contains(TG_JSON("green tea"), TG_JSON("tea"), "contains");
    check_contains(TG_JSON([1, 2]), TG_JSON(3), "fails: contains");
    check_lacks(TG_JSON([1, 2]), TG_JSON(3), "lacks");
    check_lacks(TG_JSON("green tea"), TG_JSON("tea"), "fails: lacks");
    check_less(TG_JSON(29), TG_JSON(100), "less");
    check_less(TG_JSON(2), TG_JSON(2), "fails: less");
    check_at_most(TG_JSON(2), TG_JSON(2), "at most");
    check_at_most(TG_JSON(3), TG_JSON(2), "fails: at most");
    check_at_least(TG_JSON(2), TG_JSON(2), "at least");
    check_at_least(TG_JSON(1), TG_JSON(2), "fails: at least");
    check_greater(TG_JSON(100), TG_JSON(29), "greater");
    check_greater(TG_JSON(2), TG_JSON(2), "fails: greater");
    check_sorted(TG_JSON([1, 2, 2]), "sorted");
    check_sorted(TG_JSON([2, 1]), "fails: sorted");
    check_sorted_descending(TG_JSON(["b", "a"]), "sorted descending");
    check_sorted_descending(TG_JSON(["a", "b"]), "fails: sorted descending");
    check_matches("order 7", "[0-9]$", "matches");
    check_matches("order", "[0-9]$", "fails: matches");
    check_json_path(TG_JSON({"a": [1, 2]}), "$.a[*]", TG_JSON([1, 2]), "json path");
    check_json_path(TG_JSON({"a": 1}), "$.a", TG_JSON(2), "fails: json path");
    check_schema(TG_JSON(1), TG_JSON({"type":"integer"}), "schema");
    check_schema(TG_JSON("1"), TG_JSON({"type":"integer"}), "fails: schema");
    check_header(response, "X-Kind", "echo", "header");
    check_header(response, "X-Kind", NULL, "fails: header");
    check_file_exists("a.txt", "file exists");
    check_file_exists("b.txt", "fails: file exists");
    check_file_absent("b.txt", "file absent");
    check_file_absent("a.txt", "fails: file absent");
    check_file_matches("a.txt", "^two$", "file matches");
    check_file_matches("a.txt", "^three$", "fails: file matches");
    check_status(response, 404);
}

static void run_numbers(void) {
    tg_json numbers = response_text(http_get(http_surface("api"), "/big"));
    check_equal(json_get(numbers, "$[0]"), json_of(9007199254740993), "above 2^53");
    check_equal(json_get(numbers, "$[0]"), json_of(9007199254740992), "fails: above 2^53");
    check_equal(json_get(numbers, "$[1]"), "18446744073709551617", "above 2^64");
    check_equal(json_get(numbers, "$[1]"), "18446744073709551616", "fails: above 2^64");
    check_equal(json_of(0.1), json_get(numbers, "$[2]"), "a fraction");
}

static void run_non_finite_numbers(void) {
    check_equal(json_of(NAN), "null", "fails: NaN is not null");
    check_equal(tg_format("[%s]", json_of(INFINITY)), "[null]", "fails: nor is an infinity in an array");
}

static void run_must_checks(void) {
    must_equal("1", "1", "continues");
    must_equal("1", "2", "fails: stops");
    must_ok(true, "never");
}

static void run_steps(void) {
    step("outer") {
        check_ok(true, "first");
        step("inner") check_ok(false, "fails: second");
    }
    log_info("between");
    step("last") must_ok(false, "fails: third");
    must_ok(true, "never");
}

static void run_polls(void) {
    int attempts = 0;
    must_eventually(LONG_TIMEOUT) {
        attempts++;
        must_at_least(json_of(attempts), "2", "a must ends the attempt");
        if (attempts == 2) context_fixture("missing.txt");
        check_equal(json_of(attempts), "4", "only the last attempt counts");
    }
    check_eventually(SHORT_TIMEOUT) must_ok(false, "fails: times out");
    check_ok(true, "continues");
    must_eventually(SHORT_TIMEOUT) must_ok(false, "fails: times out and stops");
    must_ok(true, "never");
}

static void run_unverified_attempt(void) {
    check_eventually(SHORT_TIMEOUT) context_fixture("note.txt"); // fails: made no check
    check_ok(true, "continues");
}

static void require_echo(tg_response response, const char *path, const char *expected, const char *name) {
    must_json_path(response_text(response), path, json_of(expected), name);
}

static void run_requests(void) {
    tg_client api = http_surface("api");
    http_set_header(api, "X-One", "client");
    http_set_header(api, "X-Two", "client");
    require_echo(http_get(api, "/echo"), "$.headers['x-one']", "client", "a client's header");
    tg_response own = http_get(api, "/echo", .headers = TG_PAIRS("X-Two", "own"));
    require_echo(own, "$.headers['x-two']", "own", "a request's header");
    require_echo(http_get(api, "/echo", .query = TG_PAIRS("q", "é &")), "$.target", "/echo?q=%C3%A9+%26", "query");
    require_echo(http_post(api, "/echo", .json = "[1]"), "$.body", "[1]", "json");
    require_echo(http_put(api, "/echo", .form = TG_PAIRS("a", "b c")), "$.body", "a=b+c", "form");
    require_echo(http_patch(api, "/echo", .body = "raw"), "$.body", "raw", "body");
    require_echo(http_delete(api, "/echo"), "$.method", "DELETE", "delete");
    require_echo(http_request(api, "OPTIONS", "/echo"), "$.method", "OPTIONS", "any method");
    tg_response parts = http_post(api, "/echo", .multipart = TG_PAIRS("a", "b"));
    check_matches(response_text(parts), "form-data; name=..a", "multipart");
    check_status(http_get(api, "/private", .auth = TG_PAIRS("ann", "open sesame")), 200);
    check_equal(json_of(response_bytes(http_head(api, "/echo")).length), "0", "head");

    tg_response redirected = http_get(api, "/login");
    check_matches(response_url(redirected), "/echo$", "a redirect is followed");
    check_json_path(response_text(redirected), "$.headers.cookie", json_of("jar=full"), "with its cookie");
    check_equal(json_of(response_version(redirected)), json_of("HTTP/1.1"), "version");
    check_equal(json_of(response_header(redirected, "x-absent")), "null", "an absent header");
    check_equal(json_of(response_status(http_get(api, "/login", .no_redirect = true))), "302", "or is not");
    tg_response fresh = http_get(http_client(), tg_format("%s/echo", http_base_url(api)));
    check_lacks(json_of(response_text(fresh)), json_of("jar="), "each client has its own jar");
    tg_json error_code = GET_ERROR_CODE(http_get(api, "/slow", .timeout_ms = SHORT_TIMEOUT));
    check_equal(error_code, json_of("timeout"), "a timeout");
    check_equal(GET_ERROR_CODE(http_surface("nowhere")), json_of("invalid"), "an unknown surface");
}

static void run_context_calls(void) {
    check_equal(context_param("size"), TG_JSON({"cups": 2}), "param");
    check_ok(!context_param("absent"), "an absent param");
    check_equal(json_of(context_variant()), json_of("green"), "variant");
    check_matches(context_reference(), "^[a-z][a-z0-9]{15}$", "reference");
    check_matches(context_run_id(), ".", "run id");
    check_matches(context_unique("pot"), "^pot-[0-9a-f]{10}$", "unique");
    check_equal(json_of(context_fixture("note.txt")), json_of("thé"), "fixture");
    check_equal(json_of(context_fixture_bytes("note.txt").length), "7", "fixture bytes");
    check_equal(GET_ERROR_CODE(context_fixture("missing.txt")), json_of("not-found"), "a missing fixture");
    context_write_out("deep/a.bin", "\0\xff", 2);
    check_equal(json_of(context_read_out("deep/a.bin").data[1]), "255", "out");
    const char *token = context_secret("token");
    check_lacks(json_of(token), json_of("sesame"), "a secret is a placeholder");
    check_status(http_get(http_surface("api"), "/private", .auth = TG_PAIRS("ann", token)), 200);
    check_equal(json_select(TG_JSON({"a": [1, 2]}), "$.a[1]"), "[2]", "select");
}

static void run_adapter_calls(void) {
    tg_json result = app_call("echo", TG_JSON({"text": "a \"b\"\n"}));
    check_equal(json_of(json_text(result, "$.input.text")), json_of("a \"b\"\n"), "input and output");
    check_equal(json_get(result, "$.reference"), json_of(context_reference()), "reference");
    check_equal(GET_ERROR_CODE(app_call("refuse", "null")), json_of("failed"), "an error");
}

static void run_denied_call(void) {
    check_equal(GET_ERROR_CODE(app_call("ungranted", "null")), json_of("denied"), "caught");
}

static void run_uncaught_error(void) {
    check_ok(true, "before");
    context_fixture("uncaught.txt");
    must_ok(true, "never");
}

// The remaining parts call the generated bindings in scenario.h.

#define DOCKER(name) tapgate_scenario_docker_##name
#define BROWSER(name) tapgate_scenario_browser_##name
#define STRING(text) TG_STRING(text)
#define BYTES(text) (&(scenario_list_u8_t){(uint8_t *)text, strlen(text)})
#define SHELL_COMMAND(script) \
    (&(scenario_list_string_t){(scenario_string_t[]){*STRING("sh"), *STRING("-c"), *STRING(script)}, 3})

// Calls a fallible function that has no result.
#define CALL(function, ...)                                                     \
    ({                                                                          \
        scenario_error_t call_error;                                            \
        if (!function(__VA_ARGS__, &call_error)) tg_fail(TG_HERE, &call_error); \
    })

// Calls a fallible function, and evaluates to its result.
#define GET(type, function, ...)                                 \
    ({                                                           \
        type call_result = {0};                                  \
        CALL(function __VA_OPT__(, ) __VA_ARGS__, &call_result); \
        call_result;                                             \
    })

// Evaluate to the string result of a fallible and of an infallible function, as JSON.
#define GET_TEXT(...) json_of(tg_c_string(GET(scenario_string_t, __VA_ARGS__)))
#define READ_TEXT(function, handle) \
    ({                              \
        scenario_string_t text;     \
        function(handle, &text);    \
        json_of(tg_c_string(text)); \
    })

#define SET(spec, setter, ...) DOCKER(method_spec_##setter)(DOCKER(borrow_spec)(spec), __VA_ARGS__)
#define GET_OUTCOME(...) DOCKER(borrow_outcome)(GET(DOCKER(own_outcome_t), __VA_ARGS__))
#define GET_EXIT_CODE(outcome) json_of(DOCKER(method_outcome_exit_code)(outcome))

static DOCKER(own_spec_t) create_spec(const char *image, const char *script) {
    DOCKER(own_spec_t) spec = DOCKER(constructor_spec)();
    SET(spec, image, STRING(image));
    if (script) SET(spec, command, SHELL_COMMAND(script));
    return spec;
}

static void run_containers(void) {
    const char *image = "tapgate-test/busybox";
    DOCKER(own_spec_t) spec = create_spec(image, "cat; echo $GREETING >&2; pwd >/tmp/directory; exit 3");
    SET(spec, env, STRING("GREETING"), STRING("hello"));
    SET(spec, workdir, STRING("/tmp"));
    SET(spec, stdin, BYTES("input"));
    DOCKER(borrow_outcome_t) outcome = GET_OUTCOME(DOCKER(run), spec);
    check_equal(GET_EXIT_CODE(outcome), "3", "exit code");
    check_equal(READ_TEXT(DOCKER(method_outcome_stdout), outcome), json_of("input"), "stdin and stdout");
    check_equal(READ_TEXT(DOCKER(method_outcome_stderr), outcome), json_of("hello\n"), "env and stderr");
    tg_json directory = GET_TEXT(DOCKER(method_outcome_file_text), outcome, STRING("/tmp/directory"));
    check_equal(directory, json_of("/tmp\n"), "workdir and file");

    DOCKER(borrow_volume_t) volume = DOCKER(borrow_volume)(GET(DOCKER(own_volume_t), DOCKER(static_volume_create)));
    spec = create_spec(image, "cp /seed /data/seed; echo ready; exec sleep 600");
    SET(spec, name, STRING("server"));
    SET(spec, file, STRING("/seed"), BYTES("é"), NULL);
    SET(spec, mount_volume, STRING("/data"), volume, false);
    SET(spec, ready_log, STRING("^ready$"), 1);
    DOCKER(borrow_container_t) container = DOCKER(borrow_container)(GET(DOCKER(own_container_t), DOCKER(start), spec));
    check_equal(READ_TEXT(DOCKER(method_container_name), container), json_of("server"), "name");
    check_equal(GET_TEXT(DOCKER(method_container_logs), container), json_of("ready\n"), "logs");
    CALL(DOCKER(method_container_write_file), container, STRING("/tmp/note"), BYTES("written"), NULL);
    scenario_string_t arguments[] = {*STRING("cat"), *STRING("/tmp/note")};
    DOCKER(own_invocation_t) invocation = DOCKER(constructor_invocation)(&(scenario_list_string_t){arguments, 2});
    outcome = GET_OUTCOME(DOCKER(method_container_exec), container, invocation);
    check_equal(READ_TEXT(DOCKER(method_outcome_stdout), outcome), json_of("written"), "write and exec");
    tg_json error_code = GET_ERROR_CODE(GET_TEXT(DOCKER(method_container_file_text), container, STRING("/absent")));
    check_equal(error_code, json_of("not-found"), "a missing file");
    spec = create_spec(image, "cat /data/seed && touch /data/new");
    SET(spec, mount_volume, STRING("/data"), volume, true);
    outcome = GET_OUTCOME(DOCKER(run), spec);
    check_equal(READ_TEXT(DOCKER(method_outcome_stdout), outcome), json_of("é"), "a shared volume");
    check_equal(GET_EXIT_CODE(outcome), "0", "fails: a read-only mount");
    CALL(DOCKER(method_container_kill), container, NULL);
    check_equal(GET_EXIT_CODE(GET_OUTCOME(DOCKER(method_container_wait), container, NULL)), "137", "kill and wait");
    GET_OUTCOME(DOCKER(run), create_spec("ungranted", NULL));
}

#define LOCATOR(name) BROWSER(method_locator_##name)
#define FIND(query, ...) BROWSER(borrow_locator)(LOCATOR(query)(__VA_ARGS__))

static tg_json get_element_id(BROWSER(borrow_locator_t) locator) {
    scenario_option_string_t id = GET(scenario_option_string_t, LOCATOR(attribute), locator, STRING("id"));
    return json_of(id.is_some ? tg_c_string(id.val) : NULL);
}

static void run_browser_calls(void) {
    BROWSER(borrow_page_t) page =
        BROWSER(borrow_page)(GET(BROWSER(own_page_t), BROWSER(static_page_open), STRING("api"), STRING("/form")));
    BROWSER(borrow_locator_t) document = BROWSER(borrow_locator)(BROWSER(method_page_document)(page));
    check_equal(GET_TEXT(BROWSER(method_page_title), page), json_of("Order"), "title");
    check_equal(json_of(GET(uint16_t, BROWSER(method_page_status), page)), "200", "status");
    BROWSER(borrow_locator_t) field = FIND(by_label, document, STRING("Item"));
    CALL(LOCATOR(fill), field, STRING("thé"));
    check_equal(GET_TEXT(LOCATOR(value), field), json_of("thé"), "fill and value");
    BROWSER(borrow_locator_t) checkbox = FIND(by_role, document, STRING("checkbox"), NULL);
    CALL(LOCATOR(set_checked), checkbox, true);
    check_ok(GET(bool, LOCATOR(is_checked), checkbox), "checkbox");
    CALL(LOCATOR(click), FIND(by_role, document, STRING("button"), STRING("Add")));
    BROWSER(borrow_locator_t) items = FIND(by_css, document, STRING("li"));
    check_equal(json_of(GET(uint32_t, LOCATOR(count), items)), "2", "click and count");
    check_equal(GET_TEXT(LOCATOR(text), FIND(nth, items, -1)), json_of("thé"), "nth and text");
    check_equal(get_element_id(FIND(nth, items, 0)), json_of("first"), "attribute");
    check_equal(get_element_id(FIND(nth, items, 1)), "null", "an absent attribute");
    scenario_string_t value = GET(scenario_string_t, BROWSER(method_page_evaluate), page, STRING("({ sum: 1 + 1 })"));
    check_equal(tg_c_string(value), TG_JSON({"sum": 2}), "evaluate");
    tg_json error_code = GET_ERROR_CODE(CALL(LOCATOR(click), FIND(by_css, document, STRING("["))));
    check_equal(error_code, json_of("invalid"), "an invalid selector");
    check_ok(GET(bool, LOCATOR(is_visible), FIND(by_text, document, STRING("Sold out"))), "fails: an absent text");
}

static bool assess_subject(const char *subject, const char *name) {
    return GET(bool, tapgate_scenario_judge_assess, STRING("Name a city"), STRING(subject), STRING("names a city"),
               STRING(name));
}

static void run_judge_calls(void) {
    bool is_accepted = tg_check(TG_HERE, assess_subject("Nantes", "accepted"));
    bool is_rejected = !tg_check(TG_HERE, assess_subject("Tea", "fails: rejected"));
    check_ok(is_accepted && is_rejected, "the results");
}

void run(void) {
    const char *part = json_text(context_param("part"), "$");
    if (!strcmp(part, "checks")) run_checks();
    if (!strcmp(part, "numbers")) run_numbers();
    if (!strcmp(part, "infinite")) run_non_finite_numbers();
    if (!strcmp(part, "must")) run_must_checks();
    if (!strcmp(part, "steps")) run_steps();
    if (!strcmp(part, "eventually")) run_polls();
    if (!strcmp(part, "unverified")) run_unverified_attempt();
    if (!strcmp(part, "http")) run_requests();
    if (!strcmp(part, "context")) run_context_calls();
    if (!strcmp(part, "app")) run_adapter_calls();
    if (!strcmp(part, "denial")) run_denied_call();
    if (!strcmp(part, "uncaught")) run_uncaught_error();
    if (!strcmp(part, "skip")) context_skip("not today");
    if (!strcmp(part, "containers")) run_containers();
    if (!strcmp(part, "browser")) run_browser_calls();
    if (!strcmp(part, "judge")) run_judge_calls();
}
