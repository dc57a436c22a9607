/* rrtrace report: where the time went, per method. */
#include "cli/report.h"

#include "analysis/fold.h"
#include "analysis/loads.h"
#include "analysis/origin.h"
#include "cli/list.h"
#include "cli/merged.h"

enum { SIDE_ROWS = 10 };

/* Names that share a row. */
typedef struct {
    uint32_t *of_name;
    RR_ARRAY(rr_name) names;
} grouping;

static bool is_load(rr_kind kind) {
    return kind == RR_KIND_LOAD;
}

/* By gem, or else by file. */
static grouping group_names(const rr_trace *trace, bool (*picks)(rr_kind), const char *glob, bool by_gem) {
    grouping groups = {.of_name = rr_alloc(trace->names.count * sizeof *groups.of_name)};
    rr_interner seen = {0};
    for (size_t at = 0; at < trace->names.count; at++) {
        const rr_name *name = &trace->names.items[at];
        groups.of_name[at] = RR_STATS_SKIP;
        if (!picks(name->kind) || !rr_report_wants(trace, name, glob)) continue;
        rr_bytes title = by_gem ? rr_origin_of(name->path).name : rr_bytes_of(name->path);
        groups.of_name[at] = rr_intern(&seen, title);
        if (groups.of_name[at] == groups.names.count)
            *RR_PUSH(groups.names) =
                (rr_name){.text = rr_copy(title.data, title.size), .path = by_gem ? "" : name->path};
    }
    rr_interner_free(&seen);
    return groups;
}

static void free_grouping(grouping *groups) {
    for (size_t at = 0; at < groups->names.count; at++) free((void *)groups->names.items[at].text);
    free(groups->names.items);
    free(groups->of_name);
}

static void add_row(rr_report_list *list, const rr_name *name, const rr_name_stats *stats,
                    rr_report_order order) {
    const int64_t ranks[] = {stats->self_ns, stats->total_ns, (int64_t)stats->durations.count,
                             stats->durations.max};
    if (stats->durations.count) *RR_PUSH(list->rows) = (rr_report_row){name, stats, ranks[order]};
}

static void add_groups(rr_report_list *list, const grouping *groups, const rr_stats *stats,
                       rr_report_order order) {
    for (size_t at = 0; at < RR_MIN(groups->names.count, stats->names.count); at++)
        add_row(list, &groups->names.items[at], &stats->names.items[at], order);
}

/* `kept` is NULL, or says by name which methods were not folded away. */
static void choose_rows(rr_report *report, rr_report_order order, const char *glob, const bool *kept) {
    const rr_trace *trace = report->trace;
    for (size_t at = 0; at < trace->names.count; at++) {
        const rr_name *name = &trace->names.items[at];
        const rr_name_stats *stats = &report->profile.stats.names.items[at];
        bool users_span = rr_kind_is_work(name->kind) && rr_kind_has(name->kind, RR_TRAIT_USER);
        rr_report_list *other = users_span                      ? &report->spans
                                : name->kind == RR_KIND_SYSCALL ? &report->syscalls
                                : name->kind == RR_KIND_LOCK    ? &report->locks
                                : name->kind == RR_KIND_GC      ? &report->gc
                                                                : NULL;
        if (other) add_row(other, name, stats, order == RR_BY_SELF ? RR_BY_TOTAL : order);
        if (users_span && !glob) add_row(&report->slowest, name, stats, RR_BY_MAX);
        if (name->kind == RR_KIND_STALL) rr_stats_add(&report->stall_ns, stats->total_ns);
        if (!rr_kind_is_call(name->kind) || (kept && !kept[at])) continue;
        rr_stats_add(&report->self_ns, stats->self_ns);
        if (!rr_report_wants(trace, name, glob)) continue;
        add_row(&report->methods, name, stats, order);
        /* The longest calls into Ruby's core are the likes of Thread#join and Integer#times, which explain
         * nothing. */
        if (name->kind == RR_KIND_CALL && rr_origin_of(name->path).kind != RR_ORIGIN_CORE)
            add_row(&report->slowest, name, stats, RR_BY_MAX);
    }
}

static int compare_rows(const void *left, const void *right) {
    const rr_report_row *a = left, *b = right;
    if (a->rank != b->rank) return a->rank > b->rank ? -1 : 1;
    int by_name = strcmp(a->name->text, b->name->text);
    return by_name ? by_name : (a->name > b->name) - (a->name < b->name);
}

static void rank(rr_report_list *list, size_t limit) {
    if (list->rows.count) qsort(list->rows.items, list->rows.count, sizeof *list->rows.items, compare_rows);
    list->shown = limit ? RR_MIN(list->rows.count, limit) : list->rows.count;
}

/* Whether a library's call did little but make one of the calls listed just after it, as middleware does. */
static bool only_wraps(const rr_report_row *row, const rr_report_row *end) {
    enum { NEARBY = 32 };
    if (rr_kind_has(row->name->kind, RR_TRAIT_USER) ||
        rr_origin_of(row->name->path).kind == RR_ORIGIN_APPLICATION)
        return false;
    const rr_name_stats *outer = row->stats;
    for (const rr_report_row *next = row + 1; next < end && next - row <= NEARBY; next++) {
        int64_t spare = row->rank - next->rank, lead = next->stats->slowest_start - outer->slowest_start;
        if (spare <= row->rank / 20 && next->stats->slowest_track == outer->slowest_track && lead >= 0 &&
            lead <= spare)
            return true;
    }
    return false;
}

static void rank_slowest(rr_report_list *list, size_t limit) {
    rank(list, 0);
    rr_report_row *rows = list->rows.items;
    size_t kept = 0;
    for (size_t at = 0; at < list->rows.count; at++)
        if (!only_wraps(&rows[at], rows + list->rows.count)) rows[kept++] = rows[at];
    list->rows.count = kept;
    rank(list, limit);
}

static int run(const rr_command *command, char **arguments) {
    const char *json = NULL, *sort = "self", *glob = NULL, *group = NULL, *rows = NULL, *fold = NULL;
    rr_option options[] = {
        {"--sort", "KEY", "by self (the default), total, calls or max", &sort},
        {"--path", "GLOB", "only methods in files that match", &glob},
        {"--by", "gem", "a row for each gem in place of each method", &group},
        {"--fold-gems", NULL, "count the time in gems and Ruby under your code that called them", &fold},
        {"--limit", "N", "rows in each table; 0 for all (default: 25 on a terminal, else all)", &rows},
        {"--json", NULL, "print JSON", &json},
        {0}};
    rr_command_parse(command, arguments, options, 1, SIZE_MAX);
    rr_report_order order =
        rr_list_choice(command, "--sort", sort, (const char *[]){"self", "total", "calls", "max", NULL});
    if (group) rr_list_choice(command, "--by", group, (const char *[]){"gem", NULL});
    if (group && fold) rr_command_misuse(command, "--fold-gems leaves no gems for --by gem to list");
    size_t limit = rr_list_limit(command, rows, json);
    size_t side_limit = !rows && limit ? SIDE_ROWS : limit;

    rr_inputs inputs = rr_inputs_find(arguments);
    rr_reading *reading = rr_merged_open(&inputs, NULL, NULL);
    const rr_trace *trace = reading->trace;
    rr_report report = {.reading = reading,
                        .trace = trace,
                        .inputs = &inputs,
                        .by_gem = group != NULL,
                        .fold_gems = fold != NULL};
    grouping gems = group ? group_names(trace, rr_kind_is_call, glob, true) : (grouping){0};
    rr_profile_collect(&report.profile, reading, gems.of_name);
    bool *kept = fold ? rr_fold_gems(&report.profile.stats, reading, glob) : NULL;
    choose_rows(&report, order, glob, kept);
    rr_report_samples_choose(&report.samples, trace, &report.profile.sampled,
                             &(rr_report_choice){order, glob, report.by_gem, report.fold_gems,
                                                 .waits_apart = !json, limit,
                                                 json || rows ? limit : SIDE_ROWS});
    add_groups(&report.gems, &gems, &report.profile.groups, order);
    grouping files = group_names(trace, is_load, glob, report.by_gem);
    rr_stats loads = {0};
    report.loading_ns = rr_loads_collect(&loads, reading, files.of_name);
    add_groups(&report.loads, &files, &loads, order);
    rr_report_list *lists[] = {&report.methods, &report.gems,     &report.loads, &report.spans,
                               &report.locks,   &report.syscalls, &report.gc,    &report.slowest};
    const size_t limits[] = {limit, limit, side_limit, side_limit, 0, side_limit, 0};
    for (size_t at = 0; at < RR_COUNT(limits); at++) rank(lists[at], limits[at]);
    rank_slowest(&report.slowest, rows ? limit : SIDE_ROWS);

    rr_buffer out = {0};
    (json ? rr_report_json : rr_report_text)(&report, &out);
    rr_command_print(&out);

    rr_buffer_free(&out);
    for (size_t at = 0; at < RR_COUNT(lists); at++) free(lists[at]->rows.items);
    free_grouping(&gems);
    free_grouping(&files);
    rr_stats_free(&loads);
    free(kept);
    rr_report_samples_free(&report.samples);
    rr_profile_free(&report.profile);
    rr_command_close(reading);
    rr_inputs_free(&inputs);
    return RR_EXIT_OK;
}

RR_COMMAND(.name = "report", .operands = "FILE|DIR...", .summary = "where the time went, per method",
           .examples = "  rrtrace report app.rrtrace\n"
                       "  rrtrace report app.rrtrace --sort calls --path '**/app/**'\n"
                       "  rrtrace report app.rrtrace --by gem\n"
                       "  rrtrace report tmp/traces --fold-gems",
           .run = run)
