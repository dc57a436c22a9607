#include "cli/why_text.h"

#include "analysis/describe.h"
#include "base/text.h"
#include "cli/list.h"
#include "cli/terminal.h"

enum { SUBJECT_WIDTH = 240, TIME_COLUMNS = 8 };

static void end_with(rr_buffer *out, rr_text_style style, rr_buffer *text) {
    rr_styled(out, style, rr_buffer_terminated(text));
    rr_buffer_byte(out, '\n');
    rr_buffer_free(text);
}

static void add_time(rr_buffer *out, int64_t ns, int64_t whole_ns) {
    rr_describe_duration(out, TIME_COLUMNS, "", ns);
    rr_buffer_printf(out, " %4.0f%%  ", 100.0 * (double)ns / (double)RR_MAX(whole_ns, 1));
}

static void add_place(rr_buffer *out, const rr_finding *finding) {
    rr_styled(out, RR_STYLE_PLAIN, finding->place);
    const char *code = finding->source[0] ? finding->source : finding->defined ? finding->method : "";
    if (code[0]) rr_buffer_string(out, "  ");
    rr_styled(out, RR_STYLE_DIM, code);
    rr_buffer_byte(out, '\n');
}

static void add_action(rr_buffer *out, rr_text_style style, const rr_finding *finding) {
    rr_buffer action = {0};
    rr_finding_action(&action, finding, SUBJECT_WIDTH);
    end_with(out, style, &action);
}

static void add_note(rr_buffer *out, rr_bytes note, bool first) {
    if (first) rr_buffer_byte(out, '\n');
    rr_style_begin(out, RR_STYLE_DIM);
    rr_text_terminal(out, note);
    rr_style_end(out, RR_STYLE_DIM);
    rr_buffer_byte(out, '\n');
}

void rr_why_unit_text(rr_buffer *out, const rr_why_unit *unit, const char *file) {
    rr_styled(out, RR_STYLE_BOLD, unit->sentence);
    rr_buffer_byte(out, '\n');
    bool renamed = !rr_starts_with(unit->sentence, unit->name);
    if (renamed || file) {
        rr_buffer about = {0};
        rr_buffer_printf(&about, "%s%s%s", renamed ? unit->name : "", renamed && file ? ", in " : "",
                         file ? file : "");
        end_with(out, RR_STYLE_DIM, &about);
    }
    if (unit->findings.count) rr_buffer_byte(out, '\n');
    int64_t small_ns = 0;
    for (size_t at = 0; at < unit->findings.count; at++) {
        const rr_finding *finding = &unit->findings.items[at];
        if (finding->ns < rr_why_duration(unit) / 100) {
            small_ns += finding->ns;
            continue;
        }
        add_time(out, finding->ns, rr_why_duration(unit));
        add_action(out, RR_STYLE_PLAIN, finding);
        if (!finding->place[0]) continue;
        rr_buffer_printf(out, "%*s", TIME_COLUMNS + 10, "");
        add_place(out, finding);
    }
    if (small_ns) {
        add_time(out, small_ns, rr_why_duration(unit));
        rr_buffer_string(out, "in smaller causes\n");
    }
    for (size_t at = 0; at < unit->notes.count; at++)
        add_note(out, rr_bytes_of(unit->notes.items[at]), at == 0);
}

static void add_group(rr_buffer *out, const rr_why_group *group) {
    enum { INDENT = 7 + 2 * (TIME_COLUMNS + 1) + 2 };
    rr_buffer_printf(out, "%7s", rr_text_count(group->durations.count).text);
    rr_describe_duration(out, TIME_COLUMNS + 1, "", rr_histogram_percentile(&group->durations, 50));
    rr_describe_duration(out, TIME_COLUMNS + 1, "", group->durations.max);
    rr_buffer_string(out, "  ");
    rr_styled(out, RR_STYLE_BOLD, group->name);
    rr_buffer_byte(out, '\n');
    size_t shown = 0;
    for (rr_buffer cause = {0}; rr_why_group_cause(&cause, group, shown); shown++) {
        rr_buffer_printf(out, "%*s", INDENT, "");
        end_with(out, RR_STYLE_PLAIN, &cause);
    }
    if (!shown) rr_buffer_printf(out, "%*sno one cause stands out\n", INDENT, "");
    rr_buffer_printf(out, "%*s", INDENT, "");
    rr_styled(out, RR_STYLE_DIM, group->file);
    rr_buffer_byte(out, '\n');
}

static size_t shown_of(size_t count, size_t most) {
    return most ? RR_MIN(count, most) : count;
}

static void add_lines(rr_buffer *out, const rr_why_overview *overview, size_t most) {
    size_t count = overview->lines.all.count, shown = shown_of(count, most);
    if (!count) return;
    /* Lines whose share would read 0% only bury the others. */
    while (most && shown > 1 && overview->lines.all.items[shown - 1].sum.ns < overview->total_ns / 200)
        shown--;
    rr_buffer_byte(out, '\n');
    rr_styled(out, RR_STYLE_BOLD, "    time share    count  the lines that cost most");
    rr_buffer_byte(out, '\n');
    for (size_t at = 0; at < shown; at++) {
        const rr_common_finding *line = &overview->lines.all.items[at];
        add_time(out, line->sum.ns, overview->total_ns);
        rr_buffer_printf(out, "%7s  ", rr_text_count(line->units).text);
        add_place(out, &line->sum);
        rr_buffer_printf(out, "%*sup to %s, mostly ", TIME_COLUMNS + 19, "",
                         rr_text_duration(line->largest_ns).text);
        add_action(out, RR_STYLE_PLAIN, &line->sum);
    }
    rr_list_left_out(out, count - shown);
}

void rr_why_overview_text(rr_buffer *out, const rr_why_overview *overview, size_t most_groups,
                          size_t most_lines) {
    size_t shown = shown_of(overview->groups.count, most_groups);
    rr_styled(out, RR_STYLE_BOLD, "  count   median    worst  what, why, and the file of the slowest");
    rr_buffer_byte(out, '\n');
    for (size_t at = 0; at < shown; at++) add_group(out, &overview->groups.items[at]);
    rr_list_left_out(out, overview->groups.count - shown);
    add_lines(out, overview, most_lines);
    for (uint32_t at = 0; at < overview->notes.ends.count; at++)
        add_note(out, rr_interned(&overview->notes, at), at == 0);
}
