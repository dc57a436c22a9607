#include "analysis/caveats.h"

#include "base/text.h"
#include "wire/details.h"

void rr_caveats_instant(rr_caveats *caveats, const rr_trace *trace, const rr_span *instant) {
    if (trace->names.items[instant->name].kind != RR_KIND_GAP) return;
    size_t position = rr_map_get(&caveats->gaps_by_name, instant->name);
    if (position == 0) {
        RR_PUSH(caveats->gaps)->name = instant->name;
        position = caveats->gaps.count;
        rr_map_set(&caveats->gaps_by_name, instant->name, position);
    }
    rr_gaps *gaps = &caveats->gaps.items[position - 1];
    rr_detail dropped;
    gaps->count++;
    if (rr_details_find(instant->details, "dropped", RR_DETAIL_INT, &dropped))
        gaps->dropped += (uint64_t)dropped.number;
}

void rr_caveats_span(rr_caveats *caveats, const rr_trace *trace, const rr_span *span) {
    if (!rr_kind_is_work(trace->names.items[span->name].kind)) return;
    caveats->open += (span->flags & RR_SPAN_OPEN) != 0;
    caveats->cut += (span->flags & RR_SPAN_CUT) != 0;
    caveats->clipped += (span->flags & RR_SPAN_CLIPPED) != 0;
}

static bool is_about_probes(const rr_note *note) {
    return strcmp(note->code, "probes_limits") == 0 || strcmp(note->code, "file_unprobed") == 0;
}

/* Each once: forked workers tend to say the same thing. */
static rr_interner notes_of(const rr_caveats *caveats, const rr_trace *trace) {
    rr_interner notes = {0};
    for (size_t at = 0; at < trace->notes.count; at++) {
        const rr_note *note = &trace->notes.items[at];
        if (!caveats->calls_ignored || !is_about_probes(note)) rr_intern(&notes, rr_bytes_of(note->text));
    }
    return notes;
}

static void say_partial(rr_buffer *out, const char *prefix, uint64_t count, const char *what) {
    if (count)
        rr_buffer_printf(out, "%s%s call%s %s.\n", prefix, rr_text_count(count).text, count == 1 ? "" : "s",
                         what);
}

void rr_caveats_text(const rr_caveats *caveats, const rr_trace *trace, const char *prefix, rr_buffer *out) {
    for (size_t at = 0; at < caveats->gaps.count; at++) {
        const rr_gaps *gaps = &caveats->gaps.items[at];
        rr_buffer_printf(out, "%s%s gap%s (", prefix, rr_text_count(gaps->count).text,
                         gaps->count == 1 ? "" : "s");
        rr_text_terminal(out, rr_bytes_of(trace->names.items[gaps->name].text));
        if (gaps->dropped)
            rr_buffer_printf(out, "), with %s record%s lost.\n", rr_text_count(gaps->dropped).text,
                             gaps->dropped == 1 ? "" : "s");
        else
            rr_buffer_string(out, "), with an unknown number of records lost.\n");
    }
    say_partial(out, prefix, caveats->open, "still open when last seen, and timed up to there");
    say_partial(out, prefix, caveats->cut, "cut: no return was recorded, so the end is an estimate");
    say_partial(out, prefix, caveats->clipped, "begun before the trace or a gap in it, and timed from there");
    rr_interner notes = notes_of(caveats, trace);
    for (uint32_t at = 0; at < notes.ends.count; at++) {
        rr_buffer_string(out, prefix);
        rr_text_terminal(out, rr_interned(&notes, at));
        rr_buffer_byte(out, '\n');
    }
    rr_interner_free(&notes);
}

void rr_caveats_json(const rr_caveats *caveats, const rr_trace *trace, rr_json *json) {
    rr_interner notes = notes_of(caveats, trace);
    rr_json_array(json, "notes");
    for (uint32_t at = 0; at < notes.ends.count; at++) rr_json_text(json, NULL, rr_interned(&notes, at));
    rr_json_end_array(json);
    rr_interner_free(&notes);
    rr_json_array(json, "gaps");
    for (size_t at = 0; at < caveats->gaps.count; at++) {
        const rr_gaps *gaps = &caveats->gaps.items[at];
        rr_json_object(json, NULL);
        rr_json_string(json, "name", trace->names.items[gaps->name].text);
        rr_json_int(json, "count", (int64_t)gaps->count);
        rr_json_int(json, "dropped", (int64_t)gaps->dropped);
        rr_json_end_object(json);
    }
    rr_json_end_array(json);
    rr_json_object(json, "partial");
    rr_json_int(json, "open", (int64_t)caveats->open);
    rr_json_int(json, "cut", (int64_t)caveats->cut);
    rr_json_int(json, "clipped", (int64_t)caveats->clipped);
    rr_json_end_object(json);
}

void rr_caveats_free(rr_caveats *caveats) {
    free(caveats->gaps.items);
    rr_map_free(&caveats->gaps_by_name);
    *caveats = (rr_caveats){0};
}
