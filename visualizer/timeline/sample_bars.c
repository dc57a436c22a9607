#include "timeline/sample_bars.h"

#include "wire/details.h"

void rr_sample_frames_add(rr_sample_frames *frames, const rr_trace *trace, uint32_t stack) {
    size_t first = frames->count;
    for (const rr_stack_entry *top; (top = rr_trace_stack(trace, stack)); stack = top->caller)
        *RR_PUSH(*frames) = top->name;
    for (size_t low = first, high = frames->count; low + 1 < high; low++) {
        uint32_t inner = frames->items[low];
        frames->items[low] = frames->items[--high];
        frames->items[high] = inner;
    }
}

/* A frame's name also has the line that it has come to. */
static bool same_method(const rr_trace *trace, uint32_t one, uint32_t other) {
    return one == other || strcmp(trace->names.items[one].text, trace->names.items[other].text) == 0;
}

/* How many of the frames are the call's own and its callers', or 0 if it is not among them. */
static size_t frames_to_call(const rr_sample_frames *frames, const rr_trace *trace, uint32_t call) {
    size_t count = frames->count;
    while (count > 0 && !same_method(trace, frames->items[count - 1], call)) count--;
    return count;
}

/* The frames that the span began in are put after the sample's for a moment. */
static size_t frames_shared(rr_sample_frames *frames, const rr_trace *trace, uint32_t began_in) {
    size_t count = frames->count, shared = 0;
    rr_sample_frames_add(frames, trace, began_in);
    while (shared < count && count + shared < frames->count &&
           same_method(trace, frames->items[shared], frames->items[count + shared]))
        shared++;
    frames->count = count;
    return shared;
}

size_t rr_sample_frames_outside(rr_sample_frames *frames, const rr_trace *trace, const rr_span *instant,
                                uint32_t stack) {
    enum { MOST_TRIED = 8 }; /* spans that the frames know nothing of */
    frames->count = 0;
    rr_sample_frames_add(frames, trace, stack);
    size_t outside = 0;
    for (uint32_t up = 1; !outside && up <= RR_MIN(instant->depth, MOST_TRIED); up++) {
        const rr_span *span = instant - up;
        rr_detail began_in;
        if (rr_kind_is_call(trace->names.items[span->name].kind))
            outside = frames_to_call(frames, trace, span->name);
        else if (rr_details_find(span->details, "stack", RR_DETAIL_STACK, &began_in))
            outside = frames_shared(frames, trace, rr_detail_stack(&began_in));
    }
    return outside;
}

static void end_from(rr_sample_bars *bars, size_t kept) {
    while (bars->open.count > kept) {
        rr_bar bar = bars->open.items[--bars->open.count];
        bar.end = bars->end;
        bars->done(bars->context, bars->anchor.row + bars->anchor.under_leaf + (uint32_t)bars->open.count,
                   bar);
    }
}

void rr_sample_bars_add(rr_sample_bars *bars, const rr_sample *sample, rr_anchor anchor,
                        const uint32_t *frames, size_t count) {
    /* A sample is taken a little after its tick, so its weight neither quite meets the last nor stays clear
     * of it. */
    int64_t quiet = sample->start - bars->end;
    bool meets = bars->end && quiet < RR_MIN((sample->end - sample->start) / 2, (int64_t)1e6);
    int64_t start = RR_MAX(meets ? bars->end : sample->start, anchor.start);
    if (start >= sample->end) return;
    bool goes_on = meets && anchor.start == bars->anchor.start && anchor.row == bars->anchor.row &&
                   anchor.under_leaf == bars->anchor.under_leaf;
    size_t kept = 0;
    while (goes_on && kept < RR_MIN(count, bars->open.count) && bars->open.items[kept].name == frames[kept])
        kept++;
    end_from(bars, kept);
    for (size_t i = kept; i < count; i++)
        *RR_PUSH(bars->open) = (rr_bar){.start = start,
                                        .name = frames[i],
                                        .flags = bars->end ? 0 : RR_BAR_FIRST,
                                        .outer_frames = (uint8_t)RR_MIN(i + anchor.under_leaf, UINT8_MAX),
                                        .rank = (uint8_t)(bars->end ? rr_grain_of(quiet) : 0)};
    bars->anchor = anchor;
    bars->end = sample->end;
}

void rr_sample_bars_finish(rr_sample_bars *bars) {
    end_from(bars, 0);
    free(bars->open.items);
}
