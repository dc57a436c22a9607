/* rrtrace raises: every exception, rescued or not, grouped by its class and where it was raised. */
#include "analysis/origin.h"
#include "base/glob.h"
#include "base/text.h"
#include "cli/groups.h"
#include "cli/table.h"

enum { FACET_SITES, FACET_MESSAGES, FACET_RESCUES };

typedef struct {
    rr_inquiry inquiry;
    const char *filter, *class_name, *path, *all;
    rr_tally tally;
    rr_map in_flight; /* from an exception to the group of its latest raise */
    rr_buffer chain;
    uint64_t shown, routine;
} search;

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

static bool path_matches(const search *search, const char *pattern, const char *path) {
    return strstr(path, pattern) || rr_origin_matches(pattern, path, rr_inquiry_directory(&search->inquiry));
}

static bool class_matches(const char *pattern, const char *class_name) {
    return pattern && (strstr(class_name, pattern) || rr_glob_match(pattern, class_name));
}

static bool passes_filters(const search *search, const rr_name *name) {
    if (search->class_name && !class_matches(search->class_name, name->text)) return false;
    if (search->path && !path_matches(search, search->path, name->path)) return false;
    return !search->filter || class_matches(search->filter, name->text) ||
           path_matches(search, search->filter, name->path);
}

static bool is_hidden(const search *search, const rr_name *name, rr_bytes message) {
    bool asked = search->all || class_matches(search->filter, name->text) || search->class_name;
    return !asked && is_routine(name->text, message);
}

static uint64_t exception_of(const search *search, const rr_span *span) {
    rr_detail exception;
    rr_details_find(span->details, "exception", RR_DETAIL_INT, &exception);
    return (uint64_t)exception.number ^
           (uint64_t)rr_trace_thread_of(search->inquiry.trace, span->track)->process << 48;
}

/* The group, or 0 if the raise is not shown. */
static uint32_t count_raise(search *search, const rr_span *span, rr_bytes message) {
    rr_inquiry *inquiry = &search->inquiry;
    const rr_name *name = rr_inquiry_name(inquiry, span->name);
    if (!passes_filters(search, name)) return 0;
    if (is_hidden(search, name, message)) {
        search->routine++;
        return 0;
    }
    search->shown++;
    uint32_t group = rr_tally_add_named(&search->tally, RR_TALLY_ROOT, FACET_SITES, span->name,
                                        rr_inquiry_text(inquiry, span, "method"));
    if (name->kind != RR_KIND_RAISE) return group;
    rr_tally_add(&search->tally, group, FACET_MESSAGES, message);
    rr_inquiry_chain(inquiry, span, &search->chain);
    rr_tally_add(&search->tally, group, RR_FACET_CHAINS, rr_buffer_bytes(&search->chain));
    return group;
}

static void on_instant(void *context, rr_span *span) {
    search *search = context;
    const rr_name *name = rr_inquiry_name(&search->inquiry, span->name);
    if (name->kind != RR_KIND_RAISE && name->kind != RR_KIND_RESCUE) return;
    uint64_t exception = exception_of(search, span);
    if (name->kind == RR_KIND_RAISE) {
        rr_map_set(&search->in_flight, exception,
                   count_raise(search, span, rr_inquiry_text(&search->inquiry, span, "message")));
        return;
    }
    uint32_t group = (uint32_t)rr_map_get(&search->in_flight, exception);
    rr_map_set(&search->in_flight, exception, 0);
    rr_bytes unused;
    if (group &&
        strcmp(rr_inquiry_name(&search->inquiry, rr_tally_name(&search->tally, group, &unused))->text,
               name->text) == 0)
        rr_tally_add_named(&search->tally, group, FACET_RESCUES, span->name,
                           rr_inquiry_text(&search->inquiry, span, "method"));
    else if (strcmp(name->text, "SystemStackError") == 0) /* Ruby reports no raise for it. */
        count_raise(search, span, (rr_bytes){0});
}

static void add_messages(search *search, uint32_t group) {
    rr_buffer *out = &search->inquiry.out;
    size_t count;
    const uint32_t *messages = rr_tally_ranked(&search->tally, group, FACET_MESSAGES, &count);
    for (size_t at = 0; at < count && at < RR_GROUP_VARIANTS_MOST; at++) {
        if (count == 1)
            rr_buffer_string(out, ": ");
        else {
            rr_buffer_byte(out, '\n');
            rr_groups_add_share(&search->inquiry, rr_tally_count(&search->tally, messages[at]), 0);
        }
        rr_text_terminal(out, rr_tally_key(&search->tally, messages[at]));
    }
    if (count > RR_GROUP_VARIANTS_MOST)
        rr_buffer_printf(out, "\n" RR_GROUP_INDENT "and %s other messages",
                         rr_text_count(count - RR_GROUP_VARIANTS_MOST).text);
    rr_buffer_byte(out, '\n');
}

static void add_site(search *search, uint32_t entry, uint32_t group) {
    rr_inquiry *inquiry = &search->inquiry;
    rr_bytes method;
    uint32_t name = rr_tally_name(&search->tally, entry, &method);
    rr_groups_add_share(inquiry, rr_tally_count(&search->tally, entry),
                        rr_tally_count(&search->tally, group));
    rr_buffer_string(&inquiry->out,
                     rr_inquiry_name(inquiry, name)->kind == RR_KIND_RAISE ? "raised at " : "rescued at ");
    rr_inquiry_add_site(inquiry, name, method);
    rr_buffer_byte(&inquiry->out, '\n');
}

static void add_group(search *search, uint32_t group) {
    rr_inquiry *inquiry = &search->inquiry;
    rr_bytes method;
    rr_groups_add_count(inquiry, rr_tally_count(&search->tally, group));
    rr_styled(&inquiry->out, RR_STYLE_BOLD,
              rr_inquiry_name(inquiry, rr_tally_name(&search->tally, group, &method))->text);
    add_messages(search, group);
    add_site(search, group, group);
    rr_groups_add_chains(inquiry, &search->tally, group);
    size_t count;
    const uint32_t *rescues = rr_tally_ranked(&search->tally, group, FACET_RESCUES, &count);
    for (size_t at = 0; at < count; at++) add_site(search, rescues[at], group);
    rr_buffer_byte(&inquiry->out, '\n');
}

static void add_summary(search *search) {
    rr_buffer *out = &search->inquiry.out;
    if (search->shown == 0 && !rr_inquiry_recorded(&search->inquiry, "raises")) {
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
    search search = {0};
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
    search.inquiry = rr_inquiry_open(arguments[0], all_frames);
    rr_trace_walk(search.inquiry.trace, &(rr_visitor){.instant = on_instant}, &search);

    size_t count;
    const uint32_t *groups = rr_tally_ranked(&search.tally, RR_TALLY_ROOT, FACET_SITES, &count);
    for (size_t at = 0; at < count && at < limit; at++) add_group(&search, groups[at]);
    rr_groups_add_rest(&search.inquiry, count, limit);
    add_summary(&search);
    rr_inquiry_close(&search.inquiry, "Raises");
    rr_tally_free(&search.tally);
    rr_map_free(&search.in_flight);
    rr_buffer_free(&search.chain);
    return RR_EXIT_OK;
}

RR_COMMAND(.name = "raises", .operands = "FILE [FILTER]",
           .summary = "every exception, rescued or not; FILTER is a class or a path",
           .examples = "  rrtrace raises app.rrtrace\n"
                       "  rrtrace raises app.rrtrace Timeout\n"
                       "  rrtrace raises app.rrtrace --path 'app/**' --all",
           .run = run)
