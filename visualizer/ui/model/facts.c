#include "ui/model/facts.h"

#include "analysis/describe.h"
#include "analysis/origin.h"
#include "ui/model/source.h"
#include "ui/model/viewport.h"
#include "work/search.h"

enum { LONGEST_NAME = 512 }; /* bytes */

void rr_describe_name(rr_buffer *out, const rr_trace *trace, uint32_t name) {
    const rr_name *named = &trace->names.items[name];
    rr_buffer_string(out, rr_shown_prefix(named->kind));
    rr_text_terminal(out, rr_utf8_prefix(rr_bytes_of(named->text), LONGEST_NAME));
}

void rr_describe_thread(rr_buffer *out, const rr_trace *trace, uint32_t thread) {
    const rr_thread *described = &trace->threads.items[thread];
    if (*described->name)
        rr_text_terminal(out, rr_bytes_of(described->name));
    else
        rr_buffer_printf(out, "Thread %u", described->number);
}

static void describe_holders(rr_facts *facts, rr_buffer *out, const rr_place *wait) {
    const rr_place *known = &facts->wait;
    if (facts->restarts != facts->timeline->restarts || known->track != wait->track ||
        known->bar.start != wait->bar.start || known->bar.end != wait->bar.end)
        facts->holder_count = rr_find_holders(facts->timeline, wait, facts->holders);
    facts->restarts = facts->timeline->restarts;
    facts->wait = *wait;
    for (const rr_holder *holder = facts->holders; holder < facts->holders + facts->holder_count; holder++) {
        rr_buffer_string(out, "Held by\t");
        rr_describe_thread(out, facts->timeline->trace, holder->thread);
        if (holder->has_method) {
            rr_buffer_string(out, " in ");
            rr_text_terminal(out, rr_bytes_of(facts->timeline->trace->names.items[holder->method].text));
        }
        rr_buffer_printf(out, ", %s\n", rr_text_duration(holder->ns).text);
    }
}

static bool waits_for_gvl(const rr_name *name) {
    return name->kind == RR_KIND_STATE && strcmp(name->text, "ready") == 0;
}

static const char *meaning_of(const rr_name *name) {
    if (waits_for_gvl(name)) return "the thread waits for the GVL";
    return rr_kinds[name->kind].meaning ? rr_kinds[name->kind].meaning : rr_kind_label(name->kind);
}

void rr_describe_source(rr_buffer *out, const rr_trace *trace, uint32_t process, uint32_t name) {
    const rr_name *named = &trace->names.items[name];
    if (!*named->path) return;
    rr_buffer_string(out, "Source\t");
    rr_buffer path = {0};
    rr_origin_short_path(&path, named->path, rr_directory_of(trace, process));
    rr_text_terminal(out, rr_buffer_bytes(&path));
    rr_buffer_free(&path);
    if (named->line) rr_buffer_printf(out, ":%u", named->line);
    rr_buffer_byte(out, '\n');
}

void rr_describe_bar(rr_facts *facts, rr_buffer *out, const rr_place *place) {
    const rr_trace *trace = facts->timeline->trace;
    const rr_bar *bar = &place->bar;
    const rr_name *name = &trace->names.items[bar->name];
    if (*meaning_of(name)) rr_buffer_printf(out, "Kind\t%s\n", meaning_of(name));
    if (place->row >= RR_ROW_CALLS || place->row == RR_ROW_GC) {
        rr_buffer_printf(out, "Duration\t%s%s", rr_is_sampled(place->track) ? "about " : "",
                         rr_text_duration(bar->end - bar->start).text);
        if (bar->flags & RR_SPAN_CLIPPED) rr_buffer_string(out, ", and it began before the trace");
        if (bar->flags & RR_SPAN_CUT) rr_buffer_string(out, ", roughly: its end was not recorded");
        if (bar->flags & (RR_SPAN_OPEN | RR_BAR_GOES_ON))
            rr_buffer_string(out, trace->recording ? " so far" : ", and still open at the end");
        rr_buffer_byte(out, '\n');
    }
    rr_buffer_printf(out, "Start\t%s\n", rr_text_time(bar->start, 1000).text);
    if (waits_for_gvl(name)) describe_holders(facts, out, place);
    rr_describe_source(out, trace, place->process, bar->name);
}

static bool reports_rescues(const rr_trace *trace, uint32_t process) {
    rr_bytes ruby = rr_describe_text(trace->processes.items[process].details, "ruby");
    while (ruby.size && (*ruby.data < '0' || *ruby.data > '9'))
        ruby = (rr_bytes){ruby.data + 1, ruby.size - 1};
    return ruby.size < 4 || (memcmp(ruby.data, "3.1.", 4) != 0 && memcmp(ruby.data, "3.2.", 4) != 0);
}

static void describe_rescue(rr_buffer *out, const rr_trace *trace, const rr_inspection *raise) {
    rr_buffer_string(out, "Rescued\t");
    if (!raise->rescued) {
        rr_buffer_string(out, reports_rescues(trace, raise->place.process)
                                  ? "by no rescue clause that was seen\n"
                                  : "Ruby says where only from 3.3 on\n");
        return;
    }
    rr_buffer where = {0};
    if (raise->rescuer.size)
        rr_buffer_printf(&where, "in %.*s, ", (int)raise->rescuer.size, raise->rescuer.data);
    rr_buffer_string(&where, "at ");
    rr_describe_short_place(&where, trace, &trace->names.items[raise->rescue]);
    rr_text_terminal(out, rr_buffer_bytes(&where));
    rr_buffer_byte(out, '\n');
    rr_buffer_free(&where);
}

/* The callers show a stack, and an exception's number only pairs a raise with its rescue. */
static bool is_worth_showing(const rr_detail *detail) {
    return detail->type != RR_DETAIL_STACK &&
           !(detail->type == RR_DETAIL_INT && rr_bytes_equal(detail->label, rr_bytes_of("exception")));
}

void rr_describe_inspection(rr_buffer *out, const rr_trace *trace, const rr_inspection *inspection) {
    const rr_span *span = &inspection->span;
    if (inspection->samples) rr_buffer_printf(out, "Samples\t%s\n", rr_text_count(inspection->samples).text);
    if (!inspection->found) return;
    if (rr_kind_is_work(trace->names.items[span->name].kind))
        rr_buffer_printf(out, "Self time\t%s\n",
                         rr_text_duration(span->end - span->start - span->away_ns - span->nested_ns).text);
    if (span->away_ns)
        rr_buffer_printf(out, "Away\t%s, while other fibers ran\n", rr_text_duration(span->away_ns).text);
    if (trace->names.items[span->name].kind == RR_KIND_RAISE) describe_rescue(out, trace, inspection);
    rr_cursor cursor = rr_cursor_over(span->details);
    for (rr_detail detail; rr_details_next(&cursor, &detail);) {
        if (!is_worth_showing(&detail)) continue;
        rr_text_terminal(out, detail.label);
        rr_buffer_byte(out, '\t');
        rr_describe_value(out, trace, &detail);
        rr_buffer_byte(out, '\n');
    }
}
