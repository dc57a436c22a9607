#include "why/finding.h"

#include <inttypes.h>

#include "base/text.h"

/* In a wording, $ is the subject, # the count, and <a|b> is a for a count of one and otherwise b. */
static const struct {
    const char *kind, *named, *plain, *rest, *before_place;
} WORDS[RR_REASONS] = {
    [RR_REASON_REPEATED_QUERY] = {"repeated_query", "in # repeats of $", "in # repeats of one query",
                                  "in # repeats of various queries", "from"},
    [RR_REASON_SLOW_QUERY] = {"slow_query", "in <the query|# runs of the query> $",
                              "in <a slow query|# slow queries>",
                              "in <another slow query|# other slow queries>", "from"},
    [RR_REASON_QUERIES] = {"io", NULL, "in <a quick query|# quick queries>",
                           "in <a quick query|# quick queries, from various lines>", "from"},
    [RR_REASON_DATABASE] = {"io", NULL, "waiting for the database", NULL, "from"},
    [RR_REASON_HTTP] = {"http", "in <an HTTP request|# HTTP requests> to $", "waiting for HTTP",
                        "in other HTTP requests", "from"},
    [RR_REASON_POOL] = {"pool", "waiting for a connection from the pool $", "waiting for a pooled connection",
                        NULL, "from"},
    [RR_REASON_LOCK] = {"lock", "waiting for a lock ($)", "waiting for a lock", "in short waits for locks",
                        "at"},
    [RR_REASON_THREAD] = {"lock", "waiting for another thread in $", "waiting for another thread", NULL,
                          "from"},
    [RR_REASON_GVL] = {"gvl", "waiting for the GVL, $", "waiting for the GVL", NULL, "at"},
    [RR_REASON_GVL_INFERRED] = {"gvl", "waiting, probably for the GVL, $", "waiting, probably for the GVL",
                                NULL, "at"},
    [RR_REASON_GC] = {"gc", "in GC, $", "in GC", NULL, "mostly at"},
    [RR_REASON_GC_ALLOCATED] = {"gc", "in GC, $", "in GC", NULL, "brought on by the allocations at"},
    [RR_REASON_SLEEP] = {"sleep", NULL, "in sleep", "in short sleeps", "at"},
    [RR_REASON_IO] = {"io", "in I/O $", "in I/O", "in small pieces of I/O", "from"},
    [RR_REASON_SUBPROCESS] = {"subprocess", "waiting for a subprocess ($)", "waiting for a subprocess", NULL,
                              "from"},
    [RR_REASON_LOAD] = {"load", "loading $", "loading code", "loading various files", "from"},
    [RR_REASON_INITIALIZER] = {"load", "in the initializer $", "in an initializer", "in various initializers",
                               "at"},
    [RR_REASON_CPU] = {"cpu", "running $", "running code", "running code, a little in many places", "at"},
    [RR_REASON_NATIVE] = {"cpu", "in $, without the GVL", "in C code, without the GVL", NULL, "from"},
    [RR_REASON_UNSEEN] = {"other", NULL, "waiting for something that the trace does not show", NULL, "at"},
    [RR_REASON_AWAY] = {"other", NULL, "switched out while other fibers ran", NULL, "at"},
    [RR_REASON_TRACER] = {"other", NULL, "waiting for rrtrace's recorder", NULL, "at"},
};

static const int64_t MS = 1000000;

const char *rr_reason_kind(rr_reason reason) {
    return WORDS[reason].kind;
}

void rr_why_periods_add(rr_why_periods *periods, rr_why_period period) {
    if (periods->count) {
        rr_why_period *last = &periods->items[periods->count - 1];
        if (period.start >= last->start && period.start <= last->end) {
            last->end = RR_MAX(last->end, period.end);
            return;
        }
    }
    if (periods->count < RR_WHY_MOST_PERIODS) *RR_PUSH(*periods) = period;
}

void rr_why_periods_add_all(rr_why_periods *periods, const rr_why_periods *more) {
    for (size_t at = 0; at < more->count; at++) rr_why_periods_add(periods, more->items[at]);
}

/* The end of a query says as much as its start. */
static void add_cut(rr_buffer *out, const char *text, size_t width) {
    size_t size = strlen(text);
    if (size > width) {
        rr_buffer_append(out, text, rr_utf8_prefix(rr_bytes_of(text), width / 2).size);
        rr_buffer_string(out, "…");
        text += rr_utf8_prefix(rr_bytes_of(text), size - width / 2).size;
    }
    rr_buffer_string(out, text);
}

static void add_wording(rr_buffer *out, const rr_finding *finding, size_t width) {
    const char *wording = finding->rest         ? WORDS[finding->reason].rest
                          : finding->subject[0] ? WORDS[finding->reason].named
                                                : NULL;
    bool skipping = false;
    for (const char *at = wording ? wording : WORDS[finding->reason].plain; *at; at++) {
        if (strchr("<|>", *at))
            skipping = *at != '>' && (*at == '|') == (finding->count <= 1);
        else if (skipping)
            continue;
        else if (*at == '#')
            rr_buffer_string(out, rr_text_count(finding->count).text);
        else if (*at == '$')
            add_cut(out, finding->subject, width);
        else
            rr_buffer_byte(out, (uint8_t)*at);
    }
}

static bool is_placed_in_subject(const rr_finding *finding) {
    size_t size = strlen(finding->subject);
    return size && strncmp(finding->subject, finding->place, size) == 0 && strchr(":", finding->place[size]);
}

static void add_place(rr_buffer *out, const rr_finding *finding) {
    if (!finding->place[0]) return;
    if (is_placed_in_subject(finding)) {
        if (finding->line) rr_buffer_printf(out, ", mostly at line %" PRIu32, finding->line);
        return;
    }
    const char *before = finding->spread ? "most of all at" : WORDS[finding->reason].before_place;
    if (!finding->defined || !finding->method[0])
        rr_buffer_printf(out, "%s %s %s", strcmp(finding->subject, "the code") == 0 ? "" : ",",
                         finding->line || strcmp(before, "from") == 0 ? before : "in", finding->place);
    else if (strstr(finding->subject, finding->method))
        rr_buffer_printf(out, " (%s)", finding->place);
    else
        rr_buffer_printf(out, ", %s %s (%s)", strcmp(before, "from") == 0 ? before : "in", finding->method,
                         finding->place);
}

void rr_finding_phrase(rr_buffer *out, const rr_finding *finding, size_t width) {
    add_wording(out, finding, width);
    add_place(out, finding);
    if (finding->aside[0]) rr_buffer_printf(out, ", %s", finding->aside);
}

void rr_finding_action(rr_buffer *out, const rr_finding *finding, size_t width) {
    add_wording(out, finding, width);
    if (finding->aside[0]) rr_buffer_printf(out, ", %s", finding->aside);
}

void rr_finding_detail(rr_buffer *out, const rr_finding *finding) {
    if (!finding->subject[0] || !WORDS[finding->reason].named)
        rr_finding_action(out, finding, SIZE_MAX);
    else
        rr_buffer_printf(out, "%s%s%s", finding->subject, finding->aside[0] ? ", " : "", finding->aside);
}

static char *copy(const char *text) {
    return rr_copy(text, strlen(text));
}

rr_finding rr_finding_copy(const rr_finding *finding) {
    rr_finding same = *finding;
    same.subject = copy(finding->subject);
    same.aside = copy(finding->aside);
    same.path = copy(finding->path);
    same.place = copy(finding->place);
    same.method = copy(finding->method);
    same.source = copy(finding->source);
    same.periods = (rr_why_periods){0};
    return same;
}

void rr_finding_free(rr_finding *finding) {
    free(finding->subject);
    free(finding->aside);
    free(finding->path);
    free(finding->place);
    free(finding->method);
    free(finding->source);
    free(finding->periods.items);
}

int rr_finding_order(const rr_finding *a, const rr_finding *b) {
    if (a->ns != b->ns) return a->ns > b->ns ? -1 : 1;
    if (a->reason != b->reason) return a->reason < b->reason ? -1 : 1;
    int order = strcmp(a->place, b->place);
    return order ? order : strcmp(a->subject, b->subject);
}

static int largest_first(const void *left, const void *right) {
    return rr_finding_order(left, right);
}

void rr_findings_sort(rr_findings *findings) {
    if (findings->count) qsort(findings->items, findings->count, sizeof *findings->items, largest_first);
}

void rr_findings_free(rr_findings *findings) {
    for (size_t at = 0; at < findings->count; at++) rr_finding_free(&findings->items[at]);
    free(findings->items);
    *findings = (rr_findings){0};
}

static void absorb(rr_finding *rest, rr_finding *small) {
    rest->rest = true;
    rest->subject[0] = rest->aside[0] = rest->path[0] = rest->place[0] = rest->method[0] = '\0';
    rest->line = 0;
    rest->defined = rest->spread = false;
    rest->ns += small->ns;
    rest->count += small->count;
    rr_why_periods_add_all(&rest->periods, &small->periods);
    rr_finding_free(small);
}

void rr_findings_fold(rr_findings *findings, int64_t least_ns, size_t most) {
    size_t kept = 0, rests[RR_REASONS] = {0};
    rr_findings_sort(findings);
    for (size_t at = 0; at < findings->count; at++) {
        rr_finding finding = findings->items[at];
        bool small = finding.rest || finding.ns < least_ns || at >= most;
        if (small && rests[finding.reason]) {
            absorb(&findings->items[rests[finding.reason] - 1], &finding);
            continue;
        }
        findings->items[kept++] = finding;
        if (small) rests[finding.reason] = kept;
    }
    findings->count = kept;
    rr_findings_sort(findings);
}

/* A few samples can fall on one line by chance, and time in gems with no line says nothing to act on. */
bool rr_finding_stands_out(const rr_finding *finding, int64_t duration_ns) {
    double share = (double)finding->ns / (double)RR_MAX(duration_ns, 1);
    if (finding->rest || share < (finding->spread ? 0.5 : 0.3)) return false;
    if (finding->reason == RR_REASON_CPU)
        return finding->ns >= 20 * MS && (finding->path[0] || (finding->subject[0] && share >= 0.6));
    return finding->ns >= 10 * MS || (finding->reason == RR_REASON_REPEATED_QUERY && share >= 0.6);
}

static void add_part(rr_buffer *out, const char *joint, const rr_finding *finding) {
    rr_buffer_printf(out, "%s%s ", joint, rr_text_duration(finding->ns).text);
    rr_finding_phrase(out, finding, RR_WHY_SENTENCE_WIDTH);
}

static void add_totals(rr_buffer *out, const rr_findings *findings, int64_t duration_ns) {
    char none[] = "";
    rr_finding totals[RR_REASONS];
    for (rr_reason reason = 0; reason < RR_REASONS; reason++)
        totals[reason] = (rr_finding){reason, .subject = none, .aside = none, .place = none};
    for (size_t at = 0; at < findings->count; at++) {
        const rr_finding *finding = &findings->items[at];
        rr_finding *total = &totals[RR_MAX(finding->reason, RR_REASON_QUERIES)];
        total->ns += finding->ns;
        total->count += finding->count;
    }
    qsort(totals, RR_REASONS, sizeof *totals, largest_first);
    for (size_t at = 0; at < 2 && totals[at].ns > duration_ns / 10; at++) {
        const char *joint = at ? " and " : ": ";
        if (totals[at].reason == RR_REASON_QUERIES)
            rr_buffer_printf(out, "%s%s in %s quer%s", joint, rr_text_duration(totals[at].ns).text,
                             rr_text_count(totals[at].count).text, totals[at].count == 1 ? "y" : "ies");
        else
            add_part(out, joint, &totals[at]);
    }
}

/* A gem's load has a line of the user's too, but that only requires it. */
static bool is_own_doing(const rr_finding *finding) {
    return finding->place[0] && (finding->reason != RR_REASON_LOAD || is_placed_in_subject(finding));
}

/* A boot is always made of many things, and its largest are worth naming even so. */
static void add_largest(rr_buffer *out, const rr_findings *findings, int64_t duration_ns) {
    bool first = true;
    for (size_t at = 0; at < findings->count && findings->items[at].ns > duration_ns / 20; at++) {
        const rr_finding *finding = &findings->items[at];
        if (finding->rest || finding->reason == RR_REASON_GC || !(first || is_own_doing(finding))) continue;
        add_part(out, first ? "; the largest part is " : "; and in your own code, ", finding);
        if (is_own_doing(finding)) return;
        first = false;
    }
}

static bool is_mostly_loading(const rr_findings *findings, int64_t duration_ns) {
    int64_t ns = 0;
    for (size_t at = 0; at < findings->count; at++)
        if (findings->items[at].reason == RR_REASON_LOAD ||
            findings->items[at].reason == RR_REASON_INITIALIZER)
            ns += findings->items[at].ns;
    return ns > duration_ns / 2;
}

void rr_findings_conclude(rr_buffer *out, const rr_findings *findings, int64_t duration_ns) {
    size_t said = 0;
    for (size_t at = 0; at < findings->count && said < 2; at++)
        if (rr_finding_stands_out(&findings->items[at], duration_ns))
            add_part(out, said++ ? "; and " : ": ", &findings->items[at]);
    if (!said) {
        rr_buffer_string(out, ", and no one cause stands out");
        add_totals(out, findings, duration_ns);
        if (is_mostly_loading(findings, duration_ns)) add_largest(out, findings, duration_ns);
    }
}
