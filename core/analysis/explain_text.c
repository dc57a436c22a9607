/* An explanation in words. The tree of causes is boiled down to a few findings: each cause that is large
 * enough by itself, and each callee whose smaller causes are large enough together. */
#include "analysis/activity.h"
#include "analysis/describe.h"
#include "analysis/explain.h"
#include "analysis/origin.h"
#include "base/text.h"

enum { MOST_FINDINGS = 6, WHOLE_PATH = 4, MOST_LINES = 3 };

typedef struct {
    const rr_cause *cause;
    int64_t ns;
} finding;

typedef struct {
    const rr_explanation *explanation;
    const rr_cause *all;
    bool compared;
    rr_buffer *out;
} explanation_text;

static void say(const explanation_text *writer, const char *text) {
    rr_text_terminal(writer->out, rr_bytes_of(text));
}

static const rr_name *name_of(const explanation_text *writer, const rr_cause *cause) {
    return &writer->explanation->trace->names.items[cause->name];
}

static size_t keep(finding *findings, size_t count, finding found) {
    if (count == MOST_FINDINGS && found.ns <= findings[count - 1].ns) return count;
    size_t at = RR_MIN(count, MOST_FINDINGS - 1);
    for (; at && findings[at - 1].ns < found.ns; at--) findings[at] = findings[at - 1];
    findings[at] = found;
    return RR_MIN(count + 1, MOST_FINDINGS);
}

static size_t find(const rr_causes *causes, finding *findings) {
    int64_t growth = rr_causes_growth_ns(causes);
    int64_t *told = rr_alloc(causes->all.count * sizeof *told);
    size_t count = 0;
    for (size_t id = causes->all.count - 1; id; id--) {
        const rr_cause *cause = &causes->all.items[id];
        int64_t rest = rr_cause_extra_ns(cause) - told[id];
        /* A wait is worth a line sooner than a share of the running time is. */
        if (rest > 0 && rest >= growth / (cause->type <= RR_CAUSE_SELF ? 8 : 20)) {
            count = keep(findings, count, (finding){cause, rest});
            told[id] += rest;
        }
        told[cause->parent] += told[id];
    }
    free(told);
    const rr_cause *largest = &causes->all.items[causes->all.items[0].first_inside];
    if (count == 0 && growth) findings[count++] = (finding){largest, rr_cause_extra_ns(largest)};
    return count;
}

static void say_calls(const explanation_text *writer, const rr_cause *cause, const char *noun) {
    uint64_t calls = cause->calls[RR_SLOWEST], usual = cause->calls[RR_MEDIAN];
    rr_buffer_printf(writer->out, "%s %s%s", rr_text_count(calls).text, noun, calls == 1 ? "" : "s");
    if (writer->compared)
        rr_buffer_printf(writer->out, ", usually %s", usual ? rr_text_count(usual).text : "none");
}

static bool count_is_news(const explanation_text *writer, const rr_cause *cause) {
    return cause->calls[RR_SLOWEST] > (writer->compared ? cause->calls[RR_MEDIAN] : 1);
}

/* The way from the method down to `callee`. Of a long one: its ends, the application's last method, and the
 * first that was called more often than usual. */
static void say_path(const explanation_text *writer, const rr_cause *callee) {
    if (callee->depth == 0) say(writer, name_of(writer, callee)->text);
    uint32_t *path = rr_alloc(((size_t)callee->depth + 1) * sizeof *path);
    uint32_t own = 0, multiplied = 0;
    for (const rr_cause *step = callee; step->depth; step = &writer->all[step->parent]) {
        const rr_name *name = name_of(writer, step);
        path[step->depth] = (uint32_t)(step - writer->all);
        if (!own && (rr_kind_has(name->kind, RR_TRAIT_USER) ||
                     rr_origin_of(name->path).kind == RR_ORIGIN_APPLICATION))
            own = step->depth;
        if (count_is_news(writer, step)) multiplied = step->depth;
    }
    for (uint32_t depth = 1, said = 0; depth <= callee->depth; depth++) {
        bool notable = depth == 1 || depth == callee->depth || depth == own || depth == multiplied;
        if (!notable && callee->depth > WHOLE_PATH) continue;
        say(writer, said == 0 ? "" : said + 1 == depth ? " > " : " > … > ");
        say(writer, name_of(writer, &writer->all[path[depth]])->text);
        said = depth;
        if (depth != multiplied) continue;
        say(writer, " (");
        say_calls(writer, &writer->all[path[depth]], "call");
        say(writer, ")");
    }
    free(path);
}

static void say_details(const explanation_text *writer, const rr_cause *cause) {
    static const char *const telling[] = {"fd", "path", "host", "reason"};
    const char *joint = " (";
    if (cause->calls[RR_SLOWEST] > 1) {
        say(writer, joint);
        say_calls(writer, cause, cause->type == RR_CAUSE_GC ? "pause" : "call");
        joint = "; the longest had ";
    }
    rr_detail detail;
    for (rr_cursor cursor = rr_cursor_over(rr_buffer_bytes(&cause->details));
         rr_details_next(&cursor, &detail);) {
        for (size_t at = 0; at < RR_COUNT(telling); at++) {
            if (!rr_bytes_equal(detail.label, rr_bytes_of(telling[at]))) continue;
            rr_buffer_printf(writer->out, "%s%s ", joint, telling[at]);
            rr_describe_value(writer->out, writer->explanation->trace, &detail);
            joint = ", ";
        }
    }
    if (joint[1] != '(') say(writer, ")");
}

static void say_holder(const explanation_text *writer, const rr_cause *cause, const char *verb) {
    if (!cause->held_by) return;
    rr_buffer_printf(writer->out, ", %s", verb);
    if (cause->held_ns < cause->ns[RR_SLOWEST] / 5 * 4)
        rr_buffer_printf(writer->out, " for %s", rr_text_duration(cause->held_ns).text);
    say(writer, " by ");
    say(writer, cause->held_by);
}

static void say_place(const explanation_text *writer, uint32_t frame) {
    const rr_trace *trace = writer->explanation->trace;
    rr_buffer place = {0};
    rr_describe_short_place(&place, trace, &trace->names.items[frame]);
    say(writer, place.size ? rr_buffer_terminated(&place) : trace->names.items[frame].text);
    rr_buffer_free(&place);
}

static void say_hotspot(const explanation_text *writer, const rr_hotspot *hotspot, int width) {
    rr_describe_duration(writer->out, width, writer->compared ? "+~" : "~", hotspot->extra_ns);
    say(writer, "  at ");
    say_place(writer, hotspot->line);
    rr_buffer calls = {0};
    rr_hotspot_calls(&calls, writer->explanation->trace, hotspot);
    say(writer, ", in ");
    say(writer, rr_buffer_terminated(&calls));
    rr_buffer_byte(writer->out, '\n');
    rr_buffer_free(&calls);
}

/* If the finding is in a span, the line that began those which took most of its time. */
static void say_beginning(const explanation_text *writer, const rr_cause *cause) {
    if (cause->type != RR_CAUSE_CALLEE) cause = &writer->all[cause->parent];
    rr_hotspots lines = rr_causes_begun_at(&writer->explanation->frames, cause);
    if (lines.count && lines.items->extra_ns > rr_cause_extra_ns(cause) / 2) {
        rr_buffer_printf(writer->out, "%*s", 13 + writer->compared, "");
        if (lines.items->count < cause->calls[RR_SLOWEST])
            rr_buffer_printf(writer->out, "%s of %s ", rr_text_count(lines.items->count).text,
                             rr_text_count(cause->calls[RR_SLOWEST]).text);
        say(writer, name_of(writer, cause)->text);
        say(writer, " began at ");
        say_place(writer, lines.items->line);
        rr_buffer_byte(writer->out, '\n');
    }
    free(lines.items);
}

/* The samples under a callee include those of the findings inside it, so only a callee with none has lines.
 */
static bool holds_another(const explanation_text *writer, const finding *findings, size_t count,
                          size_t index) {
    for (size_t at = 0; at < count; at++)
        for (const rr_cause *step = findings[at].cause; step->depth; step = &writer->all[step->parent])
            if (&writer->all[step->parent] == findings[index].cause) return true;
    return false;
}

/* False if there were none to say. Among very short calls, a sample often lands in a neighbour of the call
 * that it stands for, and a line then has far more time than its finding. */
static bool say_sampled(const explanation_text *writer, const finding *finding) {
    const rr_explanation *explanation = writer->explanation;
    rr_hotspots lines = rr_causes_sampled(&explanation->causes, &explanation->frames, finding->cause);
    size_t said = 0;
    bool fits = lines.count && lines.items->extra_ns - finding->ns <= finding->ns / 2;
    for (; fits && said < RR_MIN(lines.count, MOST_LINES) && lines.items[said].extra_ns > finding->ns / 10;
         said++)
        say_hotspot(writer, &lines.items[said], 21 + 2 * writer->compared);
    free(lines.items);
    return said;
}

static void say_finding(const explanation_text *writer, const finding *finding) {
    static const char *const openings[] = {[RR_CAUSE_CALLEE] = "in small parts under ",
                                           [RR_CAUSE_SELF] = "running in ",
                                           [RR_CAUSE_SYSCALL] = "the system call ",
                                           [RR_CAUSE_LOCK] = "waiting for a lock in ",
                                           [RR_CAUSE_SUSPENDED] = "blocked in ",
                                           [RR_CAUSE_AWAY] = "switched out for other fibers in ",
                                           [RR_CAUSE_GC] = "",
                                           [RR_CAUSE_GVL] = "waiting for the GVL",
                                           [RR_CAUSE_STALL] =
                                               "waiting for the tracer's recorder to catch up"};
    const rr_cause *cause = finding->cause;
    rr_describe_duration(writer->out, 9 + writer->compared, writer->compared ? "+" : "", finding->ns);
    rr_buffer_printf(writer->out, "  %s", openings[cause->type]);
    if (cause->type == RR_CAUSE_SYSCALL || cause->type == RR_CAUSE_GC) {
        say(writer, name_of(writer, cause)->text);
        if (cause->type == RR_CAUSE_GC) say(writer, " GC");
        say_details(writer, cause);
        if (cause->type == RR_CAUSE_SYSCALL) say(writer, " in ");
    }
    if (cause->type < RR_CAUSE_GC)
        say_path(writer, cause->type == RR_CAUSE_CALLEE ? cause : &writer->all[cause->parent]);
    say_holder(writer, cause, cause->type == RR_CAUSE_GC ? "run" : "held");
    rr_buffer_byte(writer->out, '\n');
}

static void say_heading(const explanation_text *writer) {
    const rr_explanation *explanation = writer->explanation;
    const rr_call *slowest = &explanation->slowest;
    rr_buffer *out = writer->out;
    const char *sort = explanation->calls == explanation->outermost ? "" : "outermost ";
    say(writer, explanation->method->text);
    if (explanation->chosen && explanation->outermost > 1)
        rr_buffer_printf(out, ": this %scall took %s, and the median of %s took %s.\n", sort,
                         rr_text_duration(slowest->duration).text, rr_text_count(explanation->outermost).text,
                         rr_text_duration(explanation->median.duration).text);
    else if (writer->compared)
        rr_buffer_printf(out, ": the slowest of %s %scalls took %s, and the median %s.\n",
                         rr_text_count(explanation->outermost).text, sort,
                         rr_text_duration(slowest->duration).text,
                         rr_text_duration(explanation->median.duration).text);
    else
        rr_buffer_printf(out, ": its only %scall took %s.\n", sort, rr_text_duration(slowest->duration).text);
    rr_buffer thread = {0};
    rr_mention_thread(&thread, rr_trace_thread_of(explanation->trace, slowest->track));
    rr_buffer_printf(out, "It began at %s, on ", rr_text_duration(slowest->start).text);
    say(writer, rr_buffer_terminated(&thread));
    rr_buffer_free(&thread);
    if (rr_count_processes(explanation->trace) > 1)
        rr_buffer_printf(out, " of process %u",
                         (unsigned)rr_trace_process_of(explanation->trace, slowest->track)->pid);
    if (slowest->flags & RR_SPAN_STORED_FLAGS) say(writer, ", and the trace holds only a part of it");
}

static void say_hotspots(const explanation_text *writer, const char *title, const rr_hotspots *hotspots) {
    if (hotspots->count) rr_buffer_string(writer->out, title);
    for (size_t at = 0; at < RR_MIN(hotspots->count, MOST_FINDINGS); at++)
        say_hotspot(writer, &hotspots->items[at], 10);
}

static void say_sampled_method(const explanation_text *writer) {
    const rr_sampled_method *method = &writer->explanation->sampled;
    rr_estimate total = rr_sampled_whole(&method->time.total);
    say(writer, writer->explanation->method->text);
    rr_buffer_printf(
        writer->out,
        ": ~%s in all, estimated from %s sample%s. The trace has no exact calls of it to compare.\n",
        rr_text_duration(total.ns).text, rr_text_count(total.samples).text, total.samples == 1 ? "" : "s");
    say_hotspots(writer, "Its time:\n", &method->inside);
    say_hotspots(writer, "Your lines that led to it:\n", &method->callers);
    rr_caveats_text(&writer->explanation->caveats, writer->explanation->trace, "Note: ", writer->out);
}

void rr_explanation_text(const rr_explanation *explanation, rr_buffer *out) {
    explanation_text writer = {explanation, explanation->causes.all.items, explanation->compared, out};
    if (!explanation->calls) {
        say_sampled_method(&writer);
        return;
    }
    finding findings[MOST_FINDINGS];
    size_t count = find(&explanation->causes, findings);
    say_heading(&writer);
    rr_buffer_string(out, count == 0 ? ".\n" : writer.compared ? ". The extra time:\n" : ". Its time:\n");
    int64_t rest = rr_cause_extra_ns(&writer.all[0]);
    bool blames_gvl = false, estimated = false;
    for (size_t at = 0; at < count; at++) {
        say_finding(&writer, &findings[at]);
        say_beginning(&writer, findings[at].cause);
        if (!holds_another(&writer, findings, count, at)) estimated |= say_sampled(&writer, &findings[at]);
        rest -= findings[at].ns;
        blames_gvl |= findings[at].cause->type == RR_CAUSE_GVL;
    }
    if (count && llabs(rest) > rr_causes_growth_ns(&explanation->causes) / 10)
        rr_buffer_printf(out,
                         rest > 0 ? "The other %s has smaller causes.\n" : "Elsewhere it took %s less.\n",
                         rr_text_duration(llabs(rest)).text);
    if (estimated) rr_buffer_string(out, "Note: times with ~ are estimated from samples.\n");
    if (blames_gvl && explanation->causes.gvl_inferred) rr_buffer_string(out, "Note: " RR_GVL_INFERRED "\n");
    rr_caveats_text(&explanation->caveats, explanation->trace, "Note: ", out);
}
