#include "analysis/own_code.h"

#include "analysis/describe.h"
#include "analysis/origin.h"
#include "base/glob.h"
#include "base/map.h"
#include "base/text.h"

typedef RR_ARRAY(char *) globs;

enum { NOT_ASKED, OWN, FOREIGN };

struct rr_own_code {
    const rr_trace *trace;
    globs only, except;
    char *directory, *script;
    bool overridden;
    bool anywhere; /* the program was started far from its files */
    rr_interner paths;
    RR_ARRAY(uint8_t) by_path, names;
    RR_ARRAY(uint32_t) stacks; /* the answer plus one */
};

static rr_bytes fact(const rr_trace *trace, const char *label) {
    return trace->processes.count ? rr_describe_text(trace->processes.items[0].details, label)
                                  : (rr_bytes){0};
}

static char *copy_of(rr_bytes text) {
    return rr_copy(text.size ? text.data : (const uint8_t *)"", text.size);
}

static void add_lines(globs *list, rr_bytes text) {
    for (size_t start = 0, at = 0; text.size && at <= text.size; at++) {
        if (at < text.size && text.data[at] != '\n') continue;
        *RR_PUSH(*list) = rr_copy(text.data + start, at - start);
        start = at + 1;
    }
}

static bool any_matches(const rr_own_code *own, const globs *list, const char *path) {
    for (size_t at = 0; at < list->count; at++)
        if (rr_glob_match_file(list->items[at], path, own->directory)) return true;
    return false;
}

/* A checkout of rrtrace is no installed gem, and may lie in the program's folder. */
static bool is_tracer(const char *path) {
    const char *found = strstr(path, "/lib/rrtrace");
    return found && (found[12] == '/' || strcmp(found + 12, ".rb") == 0);
}

static bool may_be_own(const char *path) {
    return path[0] != '(' && path[0] != '<' && rr_origin_of(path).kind == RR_ORIGIN_APPLICATION &&
           !is_tracer(path);
}

static bool in_directory(const rr_own_code *own, const char *path) {
    size_t size = strlen(own->directory);
    return !rr_path_is_absolute(path) || (strncmp(path, own->directory, size) == 0 && path[size] == '/' &&
                                          strncmp(path + size, "/vendor/", 8) != 0);
}

static bool any_in_directory(const rr_own_code *own) {
    for (size_t at = 0; at < own->trace->names.count; at++) {
        const char *path = own->trace->names.items[at].path;
        if (rr_path_is_absolute(path) && in_directory(own, path) && may_be_own(path)) return true;
    }
    return false;
}

rr_own_code *rr_own_code_new(const rr_trace *trace, const char *glob) {
    rr_own_code *own = rr_alloc(sizeof *own);
    own->trace = trace;
    own->directory = copy_of(fact(trace, "directory"));
    own->script = copy_of(fact(trace, "command"));
    own->overridden = glob != NULL;
    if (glob) {
        *RR_PUSH(own->only) = copy_of(rr_bytes_of(glob));
        return own;
    }
    add_lines(&own->only, fact(trace, "only"));
    add_lines(&own->except, fact(trace, "except"));
    own->anywhere = own->only.count == 0 && !any_in_directory(own);
    return own;
}

static void free_globs(globs *list) {
    while (list->count) free(list->items[--list->count]);
    free(list->items);
}

void rr_own_code_free(rr_own_code *own) {
    if (!own) return;
    free_globs(&own->only);
    free_globs(&own->except);
    free(own->directory);
    free(own->script);
    rr_interner_free(&own->paths);
    free(own->by_path.items);
    free(own->names.items);
    free(own->stacks.items);
    free(own);
}

bool rr_own_code_has_path(const rr_own_code *own, const char *path) {
    if (!path[0]) return false;
    /* A reader may also name a gem as reports show it: "solidus_core/app/...". */
    if (own->overridden)
        return any_matches(own, &own->only, path) ||
               rr_origin_matches(own->only.items[0], path, rr_bytes_of(own->directory));
    if (any_matches(own, &own->except, path)) return false;
    if (own->only.count) return any_matches(own, &own->only, path) && !is_tracer(path);
    return (own->anywhere || in_directory(own, path) || strcmp(path, own->script) == 0) && may_be_own(path);
}

bool rr_own_code_has_name(rr_own_code *own, uint32_t name) {
    uint8_t *known = RR_AT(own->names, name);
    if (*known != NOT_ASKED) return *known == OWN;
    /* Matching is slow, and a file has a name for each of its sampled lines. */
    const char *path = own->trace->names.items[name].path;
    uint32_t id = rr_intern(&own->paths, rr_bytes_of(path));
    uint8_t *of_path = RR_AT(own->by_path, id);
    if (*of_path == NOT_ASKED) *of_path = rr_own_code_has_path(own, path) ? OWN : FOREIGN;
    return (*known = *of_path) == OWN;
}

uint32_t rr_own_code_in_stack(rr_own_code *own, uint32_t stack) {
    const rr_stack_entry *entry;
    uint32_t end = stack, answer = 0;
    for (; (entry = rr_trace_stack(own->trace, end)); end = entry->caller) {
        uint32_t known = *RR_AT(own->stacks, end);
        if (!known && !rr_own_code_has_name(own, entry->name)) continue;
        answer = known ? known - 1 : end;
        break;
    }
    for (; stack != end; stack = rr_trace_stack(own->trace, stack)->caller)
        own->stacks.items[stack] = answer + 1;
    return answer;
}
