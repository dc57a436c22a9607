#include "analysis/sample.h"

#include "wire/details.h"

bool rr_sample_read(const rr_trace *trace, const rr_span *instant, rr_sample *sample) {
    rr_detail weight, stack, flag;
    if (trace->names.items[instant->name].kind != RR_KIND_SAMPLE ||
        !rr_details_find(instant->details, "weight_ns", RR_DETAIL_INT, &weight) || weight.number <= 0 ||
        !rr_details_find(instant->details, "stack", RR_DETAIL_STACK, &stack))
        return false;
    int64_t end = instant->start, begin = RR_MIN(rr_trace_process_of(trace, instant->track)->begin, end);
    *sample = (rr_sample){rr_detail_stack(&stack), RR_MAX(end - weight.number, begin), end,
                          rr_details_find(instant->details, "suspended", RR_DETAIL_TRUE, &flag)};
    return rr_trace_stack(trace, sample->stack) != NULL;
}

bool rr_has_samples(const rr_trace *trace) {
    for (size_t at = 0; at < trace->names.count; at++)
        if (trace->names.items[at].kind == RR_KIND_SAMPLE) return true;
    return false;
}
