#include <stdlib.h>
#include <string.h>
#include <tapgate.h>

static int calls;

static const char *counted(void) { return calls++ ? "again" : "once"; }

static void a_large_frame(void) {
    char frame[1 << 20];
    memset(frame, 'x', sizeof frame);
    frame[sizeof frame - 1] = '\0';
    check_matches(frame, "^x+$", "a large local array");
}

void run(void) {
    check_equal(json_of(TG_STRING(counted())->len), "4", "an argument is evaluated once");
    check_equal(json_of(NULL), "null", "NULL");
    check_equal(json_of("\"\\\n\x01\x1f\x7f" "é"), "\"\\\"\\\\\\n\\u0001\\u001f\\u007f\\u00e9\"", "escapes");
    check_equal(json_of(json_text("[\"\\u00e9\\ud83c\\udf75\\u001f\"]", "$[0]")), json_of("é🍵\x1f"), "and back");

    enum { SIZE = 3 << 20 };
    char *large = memset(calloc(SIZE + 1, 1), 'x', SIZE);
    check_equal(json_of(strlen(json_of(large))), json_of(SIZE + 2), "a large text");
    a_large_frame();

    tg_error error;
    catching(&error) {
        context_read_out("missing");
        tg_fail(TG_HERE, &(scenario_error_t){0});
    }
    check_equal(json_of(error.code), json_of("not-found"), "the first error is kept");
}
