/* rrtrace diff: what changed between two traces, and a check on call counts for a user's CI. */
#include "cli/diff.h"

#include <math.h>
#include <unistd.h>

#include "analysis/describe.h"
#include "base/text.h"
#include "cli/list.h"
#include "cli/merged.h"
#include "trace/format/file.h"

enum { MOST_FAILURES = 10 };

typedef enum { BY_CALLS, BY_SELF, BY_TOTAL } diff_order;

static double parse_percent(const rr_command *command, const char *text) {
    char *end;
    double percent = strtod(text, &end);
    bool plain = end != text && (size_t)(end - text) == strspn(text, "0123456789.");
    if (!plain || !isfinite(percent) || (*end && strcmp(end, "%") != 0))
        rr_command_misuse(command, "--fail-over needs a percentage such as 10 or 2.5, not \"%s\"", text);
    return percent;
}

/* A method that is new has no percentage: it may only have been renamed. It counts in the sum of all calls.
 */
static bool grew_too_much(const rr_diff *diff, const rr_totals *sides, uint64_t least) {
    double before = rr_diff_calls(diff, sides, RR_OLD), after = rr_diff_calls(diff, sides, RR_NEW);
    return diff->checking && before > 0 && after >= (double)least &&
           (after - before) * 100 > diff->percent * before;
}

static int compare_rows(const void *left, const void *right) {
    const rr_diff_row *a = left, *b = right;
    if (a->rank != b->rank) return a->rank > b->rank ? -1 : 1;
    if (a->next_rank != b->next_rank) return a->next_rank > b->next_rank ? -1 : 1;
    return strcmp(a->method->name.text, b->method->name.text);
}

static void rank_methods(rr_diff *diff, diff_order order, uint64_t least) {
    for (size_t at = 0; at < diff->changes.methods.count; at++) {
        const rr_change *method = &diff->changes.methods.items[at];
        const rr_totals *before = &method->sides[RR_OLD], *after = &method->sides[RR_NEW];
        const double moves[] = {fabs(rr_diff_growth(diff, (int64_t)before->calls, (int64_t)after->calls)),
                                fabs(rr_diff_growth(diff, before->self_ns, after->self_ns)),
                                fabs(rr_diff_growth(diff, before->total_ns, after->total_ns))};
        if (moves[BY_CALLS] + moves[BY_SELF] + moves[BY_TOTAL] > 0)
            *RR_PUSH(diff->rows) = (rr_diff_row){method, grew_too_much(diff, method->sides, least),
                                                 moves[order], moves[order == BY_SELF ? BY_TOTAL : BY_SELF]};
    }
    if (diff->rows.count) qsort(diff->rows.items, diff->rows.count, sizeof *diff->rows.items, compare_rows);
}

static void fail(rr_diff *diff, const char *subject, const char *what) {
    rr_text_terminal(&diff->failures, rr_bytes_of(subject));
    rr_buffer_printf(&diff->failures, " %s\n", what);
}

static void fail_for_growth(rr_diff *diff, const char *subject, const rr_totals *sides) {
    rr_buffer what = {0};
    rr_buffer_printf(&what, "went from %s to %s calls, which is more than %g%% up",
                     rr_diff_calls_text(diff, sides, RR_OLD).text,
                     rr_diff_calls_text(diff, sides, RR_NEW).text, diff->percent);
    fail(diff, subject, rr_buffer_terminated(&what));
    rr_buffer_free(&what);
}

static bool recorded_alike(const rr_diff *diff) {
    static const char *const settings[] = {"engine", "events"};
    const rr_trace *before = diff->readings[RR_OLD]->trace, *after = diff->readings[RR_NEW]->trace;
    for (size_t at = 0; before->processes.count && after->processes.count && at < RR_COUNT(settings); at++)
        if (!rr_bytes_equal(rr_describe_text(before->processes.items[0].details, settings[at]),
                            rr_describe_text(after->processes.items[0].details, settings[at])))
            return false;
    return true;
}

/* Calls that were not recorded would pass for calls that were not made. */
static void check(rr_diff *diff, char **paths, const char *glob, uint64_t least) {
    for (int side = RR_OLD; side <= RR_NEW; side++) {
        const rr_trace *trace = diff->readings[side]->trace;
        if (diff->readings[side]->dropped || diff->readings[side]->warnings.count ||
            diff->changes.caveats[side].gaps.count)
            fail(diff, paths[side], "has gaps, so its call counts cannot be trusted");
        else if (diff->inputs[side].skipped)
            fail(diff, paths[side], "has files that were skipped");
        else if (rr_command_unfinished(trace))
            fail(diff, paths[side], "is still being recorded");
        else if (diff->changes.sums[side].calls == 0)
            fail(diff, paths[side],
                 glob ? "holds no calls whose path matches --path" : "holds no calls to compare");
    }
    if (!recorded_alike(diff)) fail(diff, "the traces", "were recorded with different --events or --engine");
    if (grew_too_much(diff, diff->changes.sums, least))
        fail_for_growth(diff, "the whole program", diff->changes.sums);
    size_t over = 0;
    for (size_t at = 0; at < diff->rows.count; at++) {
        const rr_diff_row *row = &diff->rows.items[at];
        if (row->over && over++ < MOST_FAILURES)
            fail_for_growth(diff, row->method->name.text, row->method->sides);
    }
    if (over > MOST_FAILURES)
        fail(diff, rr_text_count(over - MOST_FAILURES).text, "more went over the limit");
}

typedef struct {
    rr_unit_changes *units;
    int side;
} unit_counter;

static void count_units(void *context, const rr_trace *trace, const rr_why *why) {
    (void)trace;
    const unit_counter *counter = context;
    rr_unit_changes_add(counter->units, counter->side, why);
}

/* A file that is compared with a folder is read as a folder is. */
static void open_sides(rr_diff *diff, char **paths) {
    for (int side = RR_OLD; side <= RR_NEW; side++)
        diff->inputs[side] = rr_inputs_find((char *[]){paths[side], NULL});
    bool folders = diff->inputs[RR_OLD].several || diff->inputs[RR_NEW].several;
    for (int side = RR_OLD; side <= RR_NEW; side++) {
        diff->inputs[side].several = folders;
        diff->readings[side] =
            rr_merged_open(&diff->inputs[side], count_units, &(unit_counter){&diff->units, side});
    }
    rr_unit_changes_rank(&diff->units);
}

static int run(const rr_command *command, char **arguments) {
    const char *json = NULL, *percent = NULL, *min_calls = "0", *sort = "calls", *glob = NULL, *rows = NULL;
    rr_option options[] = {
        {"--fail-over", "PERCENT", "exit 1 if a method's calls, or all calls together, grew by more",
         &percent},
        {"--min-calls", "N", "with --fail-over, pass methods that have fewer calls than this", &min_calls},
        {"--sort", "KEY", "by the change in calls (the default), self or total", &sort},
        {"--path", "GLOB", "only methods in files that match", &glob},
        {"--limit", "N", "rows; 0 for all (default: 25 on a terminal, else all)", &rows},
        {"--json", NULL, "print JSON", &json},
        {0}};
    rr_command_parse(command, arguments, options, 2, 2);
    diff_order order =
        rr_list_choice(command, "--sort", sort, (const char *[]){"calls", "self", "total", NULL});
    uint64_t least = rr_command_number(command, "--min-calls", min_calls);
    size_t limit = rr_list_limit(command, rows, json);
    rr_diff diff = {.checking = percent != NULL, .percent = percent ? parse_percent(command, percent) : 0};

    diff.limit = limit;
    open_sides(&diff, arguments);
    for (int side = RR_OLD; side <= RR_NEW; side++)
        rr_changes_add(&diff.changes, side, diff.readings[side], glob);
    diff.objects = rr_object_changes_of(diff.readings, diff.units.units, glob);
    rank_methods(&diff, order, least);
    diff.shown = limit ? RR_MIN(diff.rows.count, limit) : diff.rows.count;
    if (diff.checking) check(&diff, arguments, glob, least);

    bool failed = diff.failures.size != 0;
    rr_buffer out = {0};
    (json ? rr_diff_json : rr_diff_text)(&diff, &out);
    /* A closed pipe must not turn a failed check into a success. */
    if (failed)
        rr_file_write(STDOUT_FILENO, rr_buffer_bytes(&out));
    else
        rr_command_print(&out);
    rr_buffer_terminated(&diff.failures);
    for (char *line = (char *)diff.failures.data; *line; line = strchr(line, '\n') + 1)
        rr_say("check failed: %.*s", (int)strcspn(line, "\n"), line);

    rr_buffer_free(&out);
    rr_buffer_free(&diff.failures);
    free(diff.rows.items);
    free(diff.objects.rows.items);
    rr_changes_free(&diff.changes);
    rr_unit_changes_free(&diff.units);
    for (int side = RR_OLD; side <= RR_NEW; side++) {
        rr_command_close(diff.readings[side]);
        rr_inputs_free(&diff.inputs[side]);
    }
    return failed ? RR_EXIT_FAILURE : RR_EXIT_OK;
}

RR_COMMAND(.name = "diff", .operands = "OLD NEW",
           .summary = "what changed between two traces, or two folders of them",
           .examples = "  rrtrace diff main.rrtrace branch.rrtrace --sort self\n"
                       "  rrtrace diff traces/before traces/after\n"
                       "  rrtrace diff main.rrtrace branch.rrtrace --fail-over 10 --path '**/app/**'",
           .run = run)
