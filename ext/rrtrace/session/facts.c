#include "session/facts.h"

#include <ctype.h>
#include <sys/utsname.h>

#include "base/text.h"
#include "platform/clock.h"
#include "sources/source.h"
#include "vm/labels.h"

/* What Kamal, Heroku, Render, Railway, Dokku, Cloud Run, Datadog and people's own scripts set. */
static const char *const REVISIONS[] = {"KAMAL_VERSION",
                                        "HEROKU_BUILD_COMMIT",
                                        "HEROKU_SLUG_COMMIT",
                                        "RENDER_GIT_COMMIT",
                                        "RAILWAY_GIT_COMMIT_SHA",
                                        "GIT_REV",
                                        "K_REVISION",
                                        "DD_VERSION",
                                        "REVISION",
                                        "GIT_SHA",
                                        "GIT_COMMIT",
                                        NULL};
static const char *const SERVICES[] = {"DD_SERVICE",
                                       "HEROKU_APP_NAME",
                                       "RENDER_SERVICE_NAME",
                                       "RAILWAY_SERVICE_NAME",
                                       "FLY_APP_NAME",
                                       "K_SERVICE",
                                       NULL};

/* A source file that has not changed since then is what the program loaded. A forked child inherits it. */
static int64_t loaded_at;

__attribute__((constructor)) static void note_loading(void) {
    loaded_at = rr_clock_wall_ns();
}

static void append_variable(rr_buffer *value, const char *name) {
    const char *text = getenv(name);
    if (text && value->size == 0) rr_buffer_string(value, text);
}

/* OTEL_RESOURCE_ATTRIBUTES is "key=value,key=value", with the values percent-encoded. */
static void append_attribute(rr_buffer *value, const char *key) {
    size_t key_size = strlen(key);
    for (const char *at = getenv("OTEL_RESOURCE_ATTRIBUTES"); at && value->size == 0; at = strchr(at, ',')) {
        at += strspn(at, ", \t");
        if (strncmp(at, key, key_size) != 0 || at[key_size + strspn(at + key_size, " \t")] != '=') continue;
        at = strchr(at, '=') + 1;
        at += strspn(at, " \t");
        const char *end = at + strcspn(at, ",");
        while (end > at && isblank((unsigned char)end[-1])) end--;
        for (; at < end; at++) {
            bool escaped = *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
            rr_buffer_byte(value, (uint8_t)(escaped ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at));
            if (escaped) at += 2;
        }
    }
}

static void add_first(rr_details *details, const char *label, rr_buffer *value,
                      const char *const *variables) {
    enum { LONGEST = 128 };
    while (*variables) append_variable(value, *variables++);
    if (value->size) rr_details_text(details, label, rr_utf8_prefix(rr_buffer_bytes(value), LONGEST));
    value->size = 0;
}

static void add_deployment(rr_details *details) {
    rr_buffer value = {0};
    struct utsname machine;
    append_attribute(&value, "host.name");
    if (value.size == 0 && uname(&machine) == 0) rr_buffer_string(&value, machine.nodename);
    add_first(details, "host", &value, (const char *[]){NULL});
    append_variable(&value, "OTEL_SERVICE_NAME");
    append_attribute(&value, "service.name");
    add_first(details, "service", &value, SERVICES);
    append_attribute(&value, "service.version");
    append_attribute(&value, "vcs.ref.head.revision");
    add_first(details, "revision", &value, REVISIONS);
    rr_buffer_free(&value);
}

static int add_given(VALUE label, VALUE text, VALUE details) {
    rr_buffer value = {0};
    rr_label_string(&value, text);
    rr_details_text((rr_details *)details, rb_id2name(rb_sym2id(label)), rr_buffer_bytes(&value));
    rr_buffer_free(&value);
    return ST_CONTINUE;
}

static void append_lines(rr_buffer *lines, VALUE strings) {
    for (long at = 0; at < RARRAY_LEN(strings); at++) {
        if (at) rr_buffer_byte(lines, '\n');
        rr_label_string(lines, RARRAY_AREF(strings, at));
    }
}

/* A part of the globs would mislead a reader, which makes a fair guess when it has none. */
static void add_globs(rr_details *details, VALUE options) {
    enum { OVERHEAD = 32 };
    rr_buffer only = {0}, except = {0};
    append_lines(&only, rr_setting(options, "only"));
    append_lines(&except, rr_setting(options, "except"));
    if (details->size + only.size + except.size + OVERHEAD <= details->capacity) {
        if (only.size) rr_details_text(details, "only", rr_buffer_bytes(&only));
        if (except.size) rr_details_text(details, "except", rr_buffer_bytes(&except));
    }
    rr_buffer_free(&only);
    rr_buffer_free(&except);
}

void rr_facts_describe(rr_details *details, VALUE given, VALUE options) {
    add_deployment(details);
    rr_details_int(details, "loaded_at", loaded_at);
    rb_hash_foreach(given, add_given, (VALUE)details);
    add_globs(details, options);
}
