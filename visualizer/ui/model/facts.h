/* What there is to say about a span, as safe text for the tooltip and the panel. Each function appends. */
#ifndef RR_UI_MODEL_FACTS_H
#define RR_UI_MODEL_FACTS_H

#include "work/inspect.h"

/* Who held the GVL during the wait that was last described, which is slow to find. */
typedef struct {
    rr_timeline *timeline;
    uint64_t restarts; /* the timeline's, at that time */
    rr_place wait;
    size_t holder_count;
    rr_holder holders[RR_MOST_HOLDERS];
} rr_facts;

void rr_describe_name(rr_buffer *out, const rr_trace *trace, uint32_t name);
void rr_describe_thread(rr_buffer *out, const rr_trace *trace, uint32_t thread);

/* These give lines, with a tab between a label and its value. */
void rr_describe_source(rr_buffer *out, const rr_trace *trace, uint32_t process, uint32_t name);
void rr_describe_bar(rr_facts *facts, rr_buffer *out, const rr_place *place);
void rr_describe_inspection(rr_buffer *out, const rr_trace *trace, const rr_inspection *inspection);

#endif
