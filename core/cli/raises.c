/* rrtrace raises: every exception, rescued or not, grouped by its class and where it was raised. */
#include "analysis/describe.h"
#include "analysis/origin.h"
#include "base/glob.h"
#include "base/text.h"
#include "cli/groups.h"

enum { FACET_SITES, FACET_MESSAGES, FACET_RESCUES };

typedef struct {
    rr_lookup lookup;
    const char *filter, *class_name, *path, *all;
    rr_map in_flight; /* from an exception to the group of its latest raise */
    uint64_t shown, routine;
} raise_search;

static bool starts_with(rr_bytes text, const char *start) {
    return text.size >= strlen(start) && memcmp(text.data, start, strlen(start)) == 0;
}

/* Exceptions that stand for control flow, and `require` trying whether a library is there. */
static bool is_routine(const char *class_name, rr_bytes message) {
    static const char *const routine[] = {"StopIteration", "SystemExit", "IO::EAGAINWaitReadable",
                                          "IO::EAGAINWaitWritable", "IO::EINPROGRESSWaitWritable"};
    for (size_t at = 0; at < RR_COUNT(routine); at++)
        if (strcmp(class_name, routine[at]) == 0) return true;
    return strcmp(class_name, "LoadError") == 0 && starts_with(message, "cannot load such file");
}

static bool path_matches(const raise_search *search, const char *pattern, const char *path) {
    return strstr(path, pattern) ||
           rr_origin_matches(pattern, path, rr_describe_directory(search->lookup.trace));
}

static bool class_matches(const char *pattern, const char *class_name) {
    return pattern && (strstr(class_name, pattern) || rr_glob_match(pattern, class_name));
}

static bool passes_filters(const raise_search *search, const rr_name *name) {
    if (search->class_name && !class_matches(search->class_name, name->text)) return false;
    if (search->path && !path_matches(search, search->path, name->path)) return false;
    return !search->filter || class_matches(search->filter, name->text) ||
           path_matches(search, search->filter, name->path);
}

static bool is_hidden(const raise_search *search, const rr_name *name, rr_bytes message) {
    bool asked = search->all || class_matches(search->filter, name->text) || search->class_name;
    return !asked && is_routine(name->text, message);
}

/* The number comes from an address, so it is below 2^44, and serves again once its exception is collected. */
static uint64_t exception_of(const raise_search *search, const rr_span *span) {
    rr_detail exception;
    if (!rr_details_find(span->details, "exception", RR_DETAIL_INT, &exception)) exception.number = 0;
    return (uint64_t)exception.number ^
           (uint64_t)rr_trace_thread_of(search->lookup.trace, span->track)->process << 44;
}

/* The group, or 0 if the raise is not shown. */
static uint32_t count_raise(raise_search *search, const rr_span *span) {
    rr_lookup *lookup = &search->lookup;
    const rr_name *name = rr_lookup_name(lookup, span->name);
    if (!passes_filters(search, name)) return 0;
    rr_bytes message = rr_lookup_text(lookup, span, "message");
    if (is_hidden(search, name, message)) {
        search->routine++;
        return 0;
    }
    search->shown++;
    uint32_t group = rr_groups_count_site(lookup, RR_COUNT_TREE_ROOT, FACET_SITES, span);
    if (name->kind != RR_KIND_RAISE) return group;
    rr_count_tree_add_variant(&lookup->counts, group, FACET_MESSAGES, message);
    rr_count_tree_add_variant(&lookup->counts, group, RR_FACET_CHAINS, rr_lookup_chain(lookup, span));
    return group;
}

static void count_rescue(raise_search *search, const rr_span *span) {
    rr_lookup *lookup = &search->lookup;
    const char *class_name = rr_lookup_name(lookup, span->name)->text;
    uint64_t exception = exception_of(search, span);
    uint32_t group = (uint32_t)rr_map_get(&search->in_flight, exception);
    rr_map_set(&search->in_flight, exception, 0);
    if (group && strcmp(rr_lookup_name(lookup, rr_groups_name(lookup, group))->text, class_name) == 0)
        rr_groups_count_site(lookup, group, FACET_RESCUES, span);
    else if (strcmp(class_name, "SystemStackError") == 0) /* Ruby reports no raise for it. */
        count_raise(search, span);
}

static void on_instant(void *context, rr_span *span) {
    raise_search *search = context;
    rr_kind kind = rr_lookup_name(&search->lookup, span->name)->kind;
    if (kind == RR_KIND_RAISE)
        rr_map_set(&search->in_flight, exception_of(search, span), count_raise(search, span));
    else if (kind == RR_KIND_RESCUE)
        count_rescue(search, span);
}

static void add_messages(rr_lookup *lookup, uint32_t group) {
    rr_buffer *out = &lookup->out;
    size_t count;
    const uint32_t *messages = rr_count_tree_ranked(&lookup->counts, group, FACET_MESSAGES, &count);
    size_t shown = RR_MIN(count, (size_t)RR_GROUP_VARIANTS_MOST);
    for (size_t at = 0; at < shown; at++) {
        rr_buffer_string(out, count == 1 ? ": " : "\n");
        if (count > 1) rr_groups_add_share(lookup, messages[at]);
        rr_text_terminal(out, rr_count_tree_variant(&lookup->counts, messages[at]));
    }
    rr_buffer_byte(out, '\n');
    if (shown < count)
        rr_buffer_printf(out, RR_GROUP_INDENT "and %s other message%s\n", rr_text_count(count - shown).text,
                         count - shown == 1 ? "" : "s");
    rr_groups_add_uncounted(lookup, group, FACET_MESSAGES, "messages");
}

static void add_group(rr_lookup *lookup, uint32_t group) {
    bool raised = rr_lookup_name(lookup, rr_groups_name(lookup, group))->kind == RR_KIND_RAISE;
    rr_groups_add_heading(lookup, group);
    add_messages(lookup, group);
    rr_groups_add_site(lookup, group, group, raised ? "raised" : "rescued");
    rr_groups_add_chains(lookup, group);
    size_t count;
    const uint32_t *rescues = rr_count_tree_ranked(&lookup->counts, group, FACET_RESCUES, &count);
    for (size_t at = 0; at < count; at++) rr_groups_add_site(lookup, rescues[at], group, "rescued");
    rr_buffer_byte(&lookup->out, '\n');
}

static void add_summary(raise_search *search) {
    rr_buffer *out = &search->lookup.out;
    if (search->shown == 0 && !rr_lookup_recorded(&search->lookup, "raises")) {
        rr_buffer_string(out, "Raises were not recorded. Add raises to --events.\n");
        return;
    }
    bool filtered = search->filter || search->class_name || search->path;
    rr_buffer_printf(out, "%s %sraise%s", search->shown ? rr_text_count(search->shown).text : "No",
                     filtered ? "matching " : "", search->shown == 1 ? "" : "s");
    if (search->routine)
        rr_buffer_printf(out, ", and %s of routine control flow (see --all)",
                         rr_text_count(search->routine).text);
    rr_buffer_string(out, ".\n");
}

static int run(const rr_command *command, char **arguments) {
    raise_search search = {0};
    const char *all_frames = NULL, *limit_text = NULL;
    rr_command_parse(
        command, arguments,
        (rr_option[]){{"--class", "NAME", "only classes with NAME in their name", &search.class_name},
                      {"--path", "GLOB", "only raises in these files", &search.path},
                      {"-a, --all", NULL, "show routine control flow too", &search.all},
                      RR_ALL_FRAMES_OPTION(&all_frames),
                      RR_LIMIT_OPTION(&limit_text),
                      {0}},
        1, 2);
    size_t limit = rr_groups_limit(command, limit_text);
    search.filter = arguments[1];
    search.lookup = rr_lookup_open(arguments[0], all_frames);
    rr_reading_walk(search.lookup.reading, &(rr_visitor){.instant = on_instant}, &search);

    size_t count;
    const uint32_t *groups =
        rr_count_tree_ranked(&search.lookup.counts, RR_COUNT_TREE_ROOT, FACET_SITES, &count);
    for (size_t at = 0; at < count && at < limit; at++) add_group(&search.lookup, groups[at]);
    rr_groups_add_rest(&search.lookup, count, limit);
    add_summary(&search);
    rr_lookup_close(&search.lookup, (const char *[]){"ractor_raises", NULL});
    rr_map_free(&search.in_flight);
    return RR_EXIT_OK;
}

RR_COMMAND(.name = "raises", .operands = "FILE [FILTER]",
           .summary = "every exception, rescued or not; FILTER is a class or a path",
           .examples = "  rrtrace raises app.rrtrace\n"
                       "  rrtrace raises app.rrtrace Timeout\n"
                       "  rrtrace raises app.rrtrace --path 'app/**' --all",
           .run = run)
