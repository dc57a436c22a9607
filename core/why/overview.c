#include "why/overview.h"

#include "analysis/stats.h"
#include "base/text.h"

static char *copy(const char *text) {
    return rr_copy(text, strlen(text));
}

static bool goes_by_subject(const rr_finding *finding) {
    rr_reason reason = finding->reason;
    return reason == RR_REASON_REPEATED_QUERY || reason == RR_REASON_SLOW_QUERY || reason == RR_REASON_HTTP ||
           reason == RR_REASON_LOAD || reason == RR_REASON_INITIALIZER ||
           (reason == RR_REASON_CPU && !finding->place[0]);
}

/* Keeps only the words that are true of both. */
static void generalize(rr_finding *sum, const rr_finding *more) {
    if (strcmp(sum->aside, more->aside) != 0) sum->aside[0] = '\0';
    sum->spread |= more->spread;
    if (strcmp(sum->subject, more->subject) == 0) return;
    rr_buffer subject = {0};
    bool gvl = sum->reason == RR_REASON_GVL || sum->reason == RR_REASON_GVL_INFERRED;
    if (sum->method[0] && (gvl || sum->reason == RR_REASON_CPU))
        rr_buffer_printf(&subject, "%s%s", gvl ? "while another thread ran " : "", sum->method);
    rr_buffer_terminated(&subject);
    free(sum->subject);
    sum->subject = (char *)subject.data;
}

static rr_common_finding *common_for(rr_common_findings *findings, rr_bytes key, const rr_finding *finding) {
    uint32_t id = rr_intern(&findings->keys, key);
    if (id == findings->all.count) {
        *RR_PUSH(findings->all) = (rr_common_finding){.sum = rr_finding_copy(finding)};
        findings->all.items[id].sum.ns = 0;
        findings->all.items[id].sum.count = 0;
    }
    rr_common_finding *common = &findings->all.items[id];
    rr_stats_add(&common->sum.ns, finding->ns);
    common->units++;
    return common;
}

static void add_finding(rr_why_group *group, const rr_finding *finding, int64_t duration_ns) {
    rr_buffer key = {0};
    rr_buffer_printf(&key, "%d %d %s\n%s", finding->reason, finding->rest, finding->place,
                     goes_by_subject(finding) ? finding->subject : "");
    rr_common_finding *common = common_for(&group->findings, rr_buffer_bytes(&key), finding);
    rr_buffer_free(&key);
    generalize(&common->sum, finding);
    common->sum.count += finding->count;
    if (!rr_finding_stands_out(finding, duration_ns)) return;
    common->explains++;
    common->explains_count += finding->count;
    rr_stats_add(&common->explains_ns, finding->ns);
}

static void add_line(rr_why_overview *overview, const rr_finding *line) {
    rr_common_finding *common = common_for(&overview->lines, rr_bytes_of(line->place), line);
    if (line->ns <= common->largest_ns) return;
    int64_t ns = common->sum.ns;
    rr_finding_free(&common->sum);
    common->sum = rr_finding_copy(line);
    common->sum.ns = ns;
    common->largest_ns = line->ns;
}

uint32_t rr_why_overview_add(rr_why_overview *overview, const rr_why_unit *unit, const char *file) {
    int64_t ns = rr_why_duration(unit);
    uint32_t id = rr_intern(&overview->names, rr_bytes_of(unit->group));
    if (id == overview->groups.count)
        *RR_PUSH(overview->groups) = (rr_why_group){unit->kind, id, .name = copy(unit->group)};
    rr_why_group *group = &overview->groups.items[id];
    if (!group->file || ns > group->durations.max) {
        free(group->file);
        group->file = copy(file);
    }
    rr_histogram_add(&group->durations, ns);
    rr_stats_add(&group->total_ns, ns);
    rr_stats_add(&overview->total_ns, ns);
    overview->units++;
    for (size_t at = 0; at < unit->findings.count; at++) add_finding(group, &unit->findings.items[at], ns);
    for (size_t at = 0; at < unit->lines.count; at++) add_line(overview, &unit->lines.items[at]);
    for (size_t at = 0; at < unit->notes.count; at++)
        rr_intern(&overview->notes, rr_bytes_of(unit->notes.items[at]));
    return id;
}

/* Appends "in 18 of 20, 610 ms in 154 repeats of ...": the mean of the units that it explains. */
static void add_phrase(rr_buffer *out, const rr_common_finding *finding, uint64_t units, size_t width) {
    rr_finding mean = finding->sum;
    mean.count = (finding->explains_count + finding->explains / 2) / finding->explains;
    if (units > 1 && finding->explains == units) rr_buffer_string(out, "in each, ");
    if (finding->explains < units)
        rr_buffer_printf(out, "in %s of %s, ", rr_text_count(finding->explains).text,
                         rr_text_count(units).text);
    rr_buffer_printf(out, "%s%s ", finding->explains > 1 ? "about " : "",
                     rr_text_duration(finding->explains_ns / (int64_t)finding->explains).text);
    rr_finding_phrase(out, &mean, width);
}

static void conclude(rr_why_group *group) {
    const rr_common_finding *cause = NULL;
    for (size_t at = 0; at < group->findings.all.count; at++) {
        const rr_common_finding *finding = &group->findings.all.items[at];
        if (finding->explains && (!cause || finding->explains_ns > cause->explains_ns)) cause = finding;
    }
    rr_buffer out = {0};
    uint64_t count = group->durations.count;
    rr_buffer_printf(&out, "%s took %s", group->name,
                     rr_text_duration(rr_histogram_percentile(&group->durations, 50)).text);
    if (count > 1) rr_buffer_printf(&out, " at the median of %s %ss", rr_text_count(count).text, group->kind);
    rr_buffer_string(&out, cause ? ": " : ", and no one cause stands out");
    if (cause) add_phrase(&out, cause, count, RR_WHY_SENTENCE_WIDTH);
    rr_buffer_byte(&out, '.');
    rr_buffer_terminated(&out);
    group->sentence = (char *)out.data;
}

static int largest_first(const void *left, const void *right) {
    return rr_finding_order(&((const rr_common_finding *)left)->sum,
                            &((const rr_common_finding *)right)->sum);
}

static void sort(rr_common_findings *findings) {
    if (findings->all.count)
        qsort(findings->all.items, findings->all.count, sizeof *findings->all.items, largest_first);
}

static int most_time_first(const void *left, const void *right) {
    const rr_why_group *a = left, *b = right;
    return a->total_ns != b->total_ns ? (a->total_ns > b->total_ns ? -1 : 1) : strcmp(a->name, b->name);
}

void rr_why_overview_finish(rr_why_overview *overview) {
    for (size_t at = 0; at < overview->groups.count; at++) {
        sort(&overview->groups.items[at].findings);
        conclude(&overview->groups.items[at]);
    }
    sort(&overview->lines);
    if (overview->groups.count)
        qsort(overview->groups.items, overview->groups.count, sizeof *overview->groups.items,
              most_time_first);
}

static void free_findings(rr_common_findings *findings) {
    for (size_t at = 0; at < findings->all.count; at++) rr_finding_free(&findings->all.items[at].sum);
    free(findings->all.items);
    rr_interner_free(&findings->keys);
}

bool rr_why_group_cause(rr_buffer *out, const rr_why_group *group, size_t rank) {
    enum { MAIN_CAUSES = 3 };
    for (size_t at = 0, met = 0; rank < MAIN_CAUSES && at < group->findings.all.count; at++) {
        const rr_common_finding *finding = &group->findings.all.items[at];
        if (!finding->explains || met++ != rank) continue;
        add_phrase(out, finding, group->durations.count, RR_WHY_SENTENCE_WIDTH);
        return true;
    }
    return false;
}

void rr_why_overview_free(rr_why_overview *overview) {
    for (size_t at = 0; at < overview->groups.count; at++) {
        rr_why_group *group = &overview->groups.items[at];
        free(group->name);
        free(group->file);
        free(group->sentence);
        rr_histogram_free(&group->durations);
        free_findings(&group->findings);
    }
    free(overview->groups.items);
    free_findings(&overview->lines);
    rr_interner_free(&overview->notes);
    rr_interner_free(&overview->names);
}
