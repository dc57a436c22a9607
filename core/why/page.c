#include "why/page.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "base/text.h"

enum { LINES_SHOWN = 15, GROUPS_SHOWN = 200, FLAME_ROW_PIXELS = 21, LONGEST_LABEL = 1000 };

static const char HEAD[] =
    "<!doctype html>\n<html lang=en><meta charset=utf-8>\n"
    "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n<style>\n"
    ":root{color-scheme:light dark;--ink:#1c2230;--dim:#626b7d;--line:#dde1e8;--back:#fff;--card:#f6f7fa;"
    "--own:#ffd29a;--other:#dfe4ee}\n"
    "@media(prefers-color-scheme:dark){:root{--ink:#e4e7ee;--dim:#9aa3b5;--line:#323947;--back:#15181f;"
    "--card:#1d212b;--own:#7a4d12;--other:#333b4c}}\n"
    "body{font:15px/1.45 system-ui,sans-serif;color:var(--ink);background:var(--back);max-width:1180px;"
    "margin:32px auto;padding:0 20px;overflow-wrap:anywhere}\n"
    "h1{font-size:24px;margin:0}h2{font-size:18px;margin:32px 0 8px}h3{font-size:14px;margin:20px 0 6px}\n"
    "p{margin:4px 0}a{color:inherit}.dim,th{color:var(--dim);font-size:13px;font-weight:400}\n"
    "code{font:13px ui-monospace,monospace}code.dim{margin-left:1em}\n"
    "table{border-collapse:collapse;width:100%}th{text-align:left}\n"
    "th,td{padding:6px 14px 6px 0;vertical-align:top;border-bottom:1px solid var(--line)}\n"
    ".n{text-align:right;white-space:nowrap;width:1%;font-variant-numeric:tabular-nums}\n"
    "details{background:var(--card);border-radius:8px;margin:8px 0;padding:10px 14px}\n"
    "summary{cursor:pointer}details[open] summary{font-weight:600;margin-bottom:6px}\n"
    ".share{width:110px}.share i{display:block;height:10px;margin-top:6px;border-radius:2px;min-width:1px;"
    "background:var(--color,#8792a8)}\n"
    ".query,.repeated_query,.slow_query{--color:#2f7de1}.render,.cpu{--color:#e08a1e}.gc{--color:#9b59d0}\n"
    ".wait,.http,.pool,.lock,.gvl,.sleep,.subprocess{--color:#dc4a5a}.io,.load{--color:#1f9e8a}\n"
    ".waterfall{table-layout:fixed}.waterfall td{padding:1px 10px 1px 0;font-size:13px;white-space:nowrap;"
    "overflow:hidden;text-overflow:ellipsis;vertical-align:middle}\n"
    ".waterfall svg{display:block;width:100%;height:11px;stroke:var(--color,#8792a8);stroke-width:2}\n"
    ".flame{position:relative}.flame div{position:absolute;box-sizing:border-box;height:20px;font-size:12px;"
    "line-height:20px;text-indent:4px;white-space:nowrap;overflow:hidden;text-overflow:ellipsis;"
    "background:var(--other);border-right:1px solid var(--card);border-radius:2px}\n"
    ".flame .own{background:var(--own)}.flame div:hover{outline:1px solid var(--ink)}\n"
    "</style>\n";

/* Safe in an element and in a quoted attribute. */
static void add_text(rr_buffer *out, const char *text) {
    rr_buffer inert = {0};
    rr_text_terminal(&inert, rr_bytes_of(text));
    for (size_t at = 0; at < inert.size; at++) {
        if (strchr("<>&\"'", inert.data[at]))
            rr_buffer_printf(out, "&#%d;", inert.data[at]);
        else
            rr_buffer_byte(out, inert.data[at]);
    }
    rr_buffer_free(&inert);
}

static void add_between(rr_buffer *out, const char *before, const char *text, const char *after) {
    rr_buffer_string(out, before);
    add_text(out, text);
    rr_buffer_string(out, after);
}

static void add_number(rr_buffer *out, rr_short_text number) {
    rr_buffer_printf(out, "<td class=n>%s", number.text);
}

static double percent(int64_t ns, int64_t whole_ns) {
    return 100.0 * (double)ns / (double)RR_MAX(whole_ns, 1);
}

static rr_short_text css_percent(int64_t ns, int64_t whole_ns) {
    rr_short_text result;
    int hundredths = (int)RR_MAX(RR_MIN(percent(ns, whole_ns) * 100, 10000), 0);
    snprintf(result.text, sizeof result.text, "%d.%02d%%", hundredths / 100, hundredths % 100);
    return result;
}

static void begin_finding(rr_buffer *out, const rr_finding *finding, int64_t whole_ns) {
    rr_buffer_printf(out, "<tr class=%s>", rr_reason_kind(finding->reason));
    add_number(out, rr_text_duration(finding->ns));
    rr_buffer_printf(out, "<td class=n>%.0f%%<td class=share><i style=\"width:%s\"></i>",
                     percent(finding->ns, whole_ns), css_percent(finding->ns, whole_ns).text);
}

static void add_action(rr_buffer *out, const rr_finding *finding) {
    rr_buffer action = {0};
    rr_finding_action(&action, finding, LONGEST_LABEL);
    add_text(out, rr_buffer_terminated(&action));
    rr_buffer_free(&action);
}

static void add_place(rr_buffer *out, const rr_finding *finding) {
    if (!finding->place[0]) return;
    add_between(out, "<p><code>", finding->place, "</code>");
    add_between(out, "<code class=dim>", finding->source[0] ? finding->source : finding->method,
                "</code></p>");
}

static void add_group(rr_buffer *out, const rr_why_group *group, uint64_t link) {
    rr_buffer_string(out, "<tr>");
    add_number(out, rr_text_count(group->durations.count));
    add_number(out, rr_text_duration(rr_histogram_percentile(&group->durations, 50)));
    add_number(out, rr_text_duration(group->durations.max));
    rr_buffer_printf(out, link ? "<td><a href=#unit-%" PRIu64 ">" : "<td><a>", link);
    add_between(out, "<b>", group->name, "</b></a>");
    size_t shown = 0;
    for (rr_buffer cause = {0}; rr_why_group_cause(&cause, group, shown); shown++) {
        add_between(out, "<p>", rr_buffer_terminated(&cause), "</p>");
        rr_buffer_free(&cause);
    }
    rr_buffer_string(out, shown ? "\n" : "<p class=dim>no one cause stands out</p>\n");
}

static void add_left_out(rr_buffer *out, size_t count, const char *what) {
    if (count) rr_buffer_printf(out, "<p class=dim>%s %s left out.</p>\n", rr_text_count(count).text, what);
}

static void add_tables(rr_buffer *out, const rr_why_overview *overview, rr_page_link *link, void *context) {
    size_t groups = RR_MIN(overview->groups.count, GROUPS_SHOWN);
    rr_buffer_string(
        out, "<h2>By group</h2><table id=groups><tr><th class=n>count<th class=n>median<th class=n>worst"
             "<th>what, and why\n");
    for (size_t at = 0; at < groups; at++)
        add_group(out, &overview->groups.items[at], link(context, &overview->groups.items[at]));
    rr_buffer_string(out, "</table>\n");
    add_left_out(out, overview->groups.count - groups, "with less time");
    if (!overview->lines.all.count) return;
    rr_buffer_string(
        out, "<h2>The lines that cost most</h2><table id=lines><tr><th class=n>time<th class=n>share<th>"
             "<th class=n>count<th>line\n");
    for (size_t at = 0; at < RR_MIN(overview->lines.all.count, LINES_SHOWN); at++) {
        const rr_common_finding *line = &overview->lines.all.items[at];
        if (line->sum.ns < overview->total_ns / 1000) break;
        begin_finding(out, &line->sum, overview->total_ns);
        add_number(out, rr_text_count(line->units));
        rr_buffer_string(out, "<td>");
        add_place(out, &line->sum);
        rr_buffer_printf(out, "up to %s, mostly ", rr_text_duration(line->largest_ns).text);
        add_action(out, &line->sum);
        rr_buffer_byte(out, '\n');
    }
    rr_buffer_string(out, "</table>\n");
}

void rr_why_page_begin(rr_buffer *out, const rr_why_overview *overview, size_t shown, rr_page_link *link,
                       void *context) {
    const char *name = overview->groups.count == 1 ? overview->groups.items[0].name : "it";
    rr_buffer_string(out, HEAD);
    add_between(out, "<title>Why ", name, " was slow</title>\n");
    add_between(out, "<h1>Why ", name, " was slow</h1>\n");
    if (overview->units == 1) return;
    const char *kind = overview->groups.items[0].kind;
    for (size_t at = 1; at < overview->groups.count; at++)
        if (strcmp(kind, overview->groups.items[at].kind) != 0) kind = "unit";
    rr_buffer_printf(out, "<p class=dim>%s %ss took %s in all.</p>\n", rr_text_count(overview->units).text,
                     kind, rr_text_duration(overview->total_ns).text);
    add_tables(out, overview, link, context);
    rr_buffer_printf(out, "<h2>Each %s</h2>\n", kind);
    add_left_out(out, overview->units - shown, "quicker ones are");
}

static void add_row(rr_buffer *out, const rr_waterfall_row *row, const rr_vocabulary *words) {
    enum { INDENT_PIXELS = 10, MOST_INDENTS = 8 };
    const char *whole = rr_vocabulary_string(words, row->label);
    char *label = rr_copy(whole, rr_utf8_prefix(rr_bytes_of(whole), LONGEST_LABEL).size);
    rr_buffer_printf(out, "<tr class=%s><td style=\"padding-left:%dpx\" ", row->sort,
                     (int)RR_MIN(row->depth, MOST_INDENTS) * INDENT_PIXELS);
    add_between(out, "title=\"", label, "\">");
    label[rr_utf8_prefix(rr_bytes_of(label), RR_WHY_SENTENCE_WIDTH).size] = '\0';
    add_between(out, "", label, "<td class=n>");
    free(label);
    if (row->count > 1) rr_buffer_printf(out, "%s ×", rr_text_count(row->count).text);
    add_number(out, rr_text_duration(row->ns));
    rr_buffer_printf(out, "<td><svg viewBox=\"0 -1 %d 2\" preserveAspectRatio=none><path d=\"",
                     RR_WATERFALL_COLUMNS);
    for (int at = 0, run = 0; at <= RR_WATERFALL_COLUMNS; at++) {
        bool covered = at < RR_WATERFALL_COLUMNS && row->covered[at / 8] >> at % 8 & 1;
        if (run && !covered) rr_buffer_printf(out, "M%d 0h%d", at - run, RR_MAX(run, 2));
        run = covered ? run + 1 : 0;
    }
    rr_buffer_string(out, "\"/></svg>\n");
}

static void add_waterfall(rr_buffer *out, const rr_unit_outline *outline, const rr_vocabulary *words) {
    if (!outline->rows.count) return;
    rr_buffer_string(
        out, "<h3>Waterfall</h3><table class=waterfall><col style=\"width:38%\"><col style=\"width:64px\">"
             "<col style=\"width:74px\"><col>\n");
    for (size_t at = 0; at < outline->rows.count; at++) add_row(out, &outline->rows.items[at], words);
    rr_buffer_string(out, "</table>\n");
    add_left_out(out, outline->rows_left_out, "shorter rows are");
}

/* Gives the number of rows that it and its children fill. */
static int add_boxes(rr_buffer *out, const rr_unit_outline *outline, const rr_vocabulary *words,
                     uint32_t parent, int64_t left_ns, int depth) {
    const rr_flame_box *boxes = outline->boxes.items;
    int rows = depth;
    for (uint32_t at = boxes[parent].first_child; at; at = boxes[at].next) {
        if (boxes[at].ns <= boxes[0].ns / 200) continue;
        const char *label = rr_vocabulary_string(words, boxes[at].label);
        rr_buffer_printf(out, "<div%s style=\"top:%dpx;left:%s;width:%s\" title=\"%s ",
                         boxes[at].own ? " class=own" : "", depth * FLAME_ROW_PIXELS,
                         css_percent(left_ns, boxes[0].ns).text, css_percent(boxes[at].ns, boxes[0].ns).text,
                         rr_text_duration(boxes[at].ns).text);
        add_between(out, "", label, "\">");
        add_between(out, "", boxes[at].ns > boxes[0].ns / 40 ? label : "", "</div>\n");
        int below = add_boxes(out, outline, words, at, left_ns, depth + 1);
        rows = RR_MAX(rows, below);
        left_ns += boxes[at].ns;
    }
    return rows;
}

static void add_flame_graph(rr_buffer *out, const rr_unit_outline *outline, const rr_vocabulary *words) {
    rr_buffer boxes = {0};
    int rows = add_boxes(&boxes, outline, words, 0, 0, 0);
    if (rows) {
        rr_buffer_printf(
            out,
            "<h3>Flame graph</h3><p class=dim>From %s. Your own code is in colour, and each run of other "
            "frames is one box.</p><div class=flame style=\"height:%dpx\">\n",
            outline->sampled ? "samples, so its times are estimates and leave out waits for the GVL"
                             : "exact calls",
            rows * FLAME_ROW_PIXELS);
        rr_buffer_append(out, boxes.data, boxes.size);
        rr_buffer_string(out, "</div>\n");
    }
    rr_buffer_free(&boxes);
}

void rr_why_page_describe(rr_buffer *out, const rr_unit_outline *outline, const rr_vocabulary *words,
                          const char *file) {
    const rr_why_unit *unit = outline->unit;
    char when[64] = "";
    struct tm parts;
    if (gmtime_r(&(time_t){unit->wall_start / 1000000000}, &parts))
        strftime(when, sizeof when, ", at %Y-%m-%d %H:%M:%S UTC", &parts);
    add_between(out, "<summary>", unit->sentence, "</summary>");
    add_between(out, "<p class=dim>", unit->name, when);
    add_between(out, ", in ", file, "</p><table class=findings>\n");
    for (size_t at = 0; at < unit->findings.count; at++) {
        const rr_finding *finding = &unit->findings.items[at];
        if (finding->ns < rr_why_duration(unit) / 100) break;
        begin_finding(out, finding, rr_why_duration(unit));
        rr_buffer_string(out, "<td>");
        add_action(out, finding);
        add_place(out, finding);
        rr_buffer_byte(out, '\n');
    }
    rr_buffer_string(out, "</table>\n");
    for (size_t at = 0; at < unit->notes.count; at++)
        add_between(out, "<p class=dim>", unit->notes.items[at], "</p>\n");
    add_waterfall(out, outline, words);
    add_flame_graph(out, outline, words);
}

/* A browser opens a closed section when a link leads to something inside it. */
void rr_why_page_add(rr_buffer *out, rr_bytes described, uint64_t number, bool open) {
    rr_buffer_printf(out, "<details%s><a id=unit-%" PRIu64 " style=\"scroll-margin-top:90px\"></a>",
                     open ? " open" : "", number);
    rr_buffer_append(out, described.data, described.size);
    rr_buffer_string(out, "</details>\n");
}

void rr_why_page_end(rr_buffer *out) {
    rr_buffer_string(out, "<p class=dim>Made by <code>rrtrace why</code>.</p></html>\n");
}
