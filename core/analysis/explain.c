/* The first of the two walks, which picks the calls to compare. */
#include "analysis/explain.h"

#include "analysis/histogram.h"
#include "analysis/near.h"

/* The median call is the one nearest to the median duration, out of a sample of this many. */
enum { SAMPLE_SIZE = 1 << 16 };

typedef struct {
    rr_explanation *explanation;
    const bool *is_method; /* by name */
    uint32_t *open;        /* by track */
    rr_histogram durations;
    RR_ARRAY(rr_call) sample;
    uint64_t random;
} survey;

static void on_enter(void *context, rr_span *span) {
    survey *survey = context;
    if (survey->is_method[span->name] && survey->open[span->track]++ == 0)
        span->user = ++survey->explanation->outermost;
}

static void add_to_sample(survey *survey, const rr_call *call) {
    if (survey->sample.count < SAMPLE_SIZE) {
        *RR_PUSH(survey->sample) = *call;
        return;
    }
    survey->random = survey->random * 6364136223846793005U + 1442695040888963407U;
    uint64_t slot = (survey->random >> 16) % survey->durations.count;
    if (slot < SAMPLE_SIZE) survey->sample.items[slot] = *call;
}

static void on_leave(void *context, rr_span *span) {
    survey *survey = context;
    rr_explanation *explanation = survey->explanation;
    if (!survey->is_method[span->name]) return;
    explanation->calls++;
    if (span->flags) rr_caveats_span(&explanation->caveats, explanation->trace, span);
    if (--survey->open[span->track]) return;
    rr_call call = {span->user, span->start, span->end - span->start, span->name, span->track, span->flags};
    if (!survey->durations.count || call.duration > explanation->slowest.duration)
        explanation->slowest = call;
    rr_histogram_add(&survey->durations, call.duration);
    add_to_sample(survey, &call);
}

static void on_instant(void *context, rr_span *span) {
    rr_explanation *explanation = ((survey *)context)->explanation;
    rr_caveats_instant(&explanation->caveats, explanation->trace, span);
}

static void pick_calls(rr_explanation *explanation, rr_reading *reading, const bool *is_method) {
    const rr_trace *trace = reading->trace;
    survey survey = {explanation, is_method, .open = rr_alloc(trace->tracks.count * sizeof *survey.open)};
    rr_reading_walk(reading, &(rr_visitor){.enter = on_enter, .leave = on_leave, .instant = on_instant},
                    &survey);
    int64_t median = rr_histogram_percentile(&survey.durations, 50);
    int64_t nearest = INT64_MAX;
    explanation->median = explanation->slowest;
    for (size_t at = 0; at < survey.sample.count; at++) {
        const rr_call *call = &survey.sample.items[at];
        if (call->number == explanation->slowest.number || llabs(call->duration - median) >= nearest)
            continue;
        nearest = llabs(call->duration - median);
        explanation->median = *call;
    }
    rr_histogram_free(&survey.durations);
    free(survey.sample.items);
    free(survey.open);
}

static bool explainable(const rr_name *name) {
    return rr_kind_is_work(name->kind);
}

/* The one full name that `wanted` stands for, or NULL. */
static const char *resolve(const rr_trace *trace, const char *wanted, bool *ambiguous) {
    const char *found = NULL;
    *ambiguous = false;
    for (size_t at = 0; at < trace->names.count; at++) {
        const rr_name *name = &trace->names.items[at];
        if (!explainable(name)) continue;
        if (strcmp(name->text, wanted) == 0) return name->text;
        if (!rr_near_abbreviates(wanted, name->text)) continue;
        *ambiguous |= found && strcmp(found, name->text) != 0;
        found = name->text;
    }
    return *ambiguous ? NULL : found;
}

static bool refuse(const rr_trace *trace, const char *method, bool ambiguous, rr_error *error) {
    rr_near near = {.wanted = method};
    rr_near_offer_trace(&near, trace, rr_kind_is_work);
    rr_buffer hint = {0};
    rr_near_suggest(&near, &hint);
    if (hint.size == 0) rr_buffer_string(&hint, "; `rrtrace report` lists what it has");
    rr_fail(error, "the trace has %s %.300s%s",
            ambiguous ? "several methods named" : "no method or span named", method,
            rr_buffer_terminated(&hint));
    rr_buffer_free(&hint);
    return false;
}

bool rr_explain(rr_explanation *explanation, rr_reading *reading, const char *method, rr_error *error) {
    const rr_trace *trace = reading->trace;
    *explanation = (rr_explanation){.trace = trace};
    bool ambiguous;
    const char *text = resolve(trace, method, &ambiguous);
    if (!text) return refuse(trace, method, ambiguous, error);

    /* A method that was redefined or reloaded has several names with the same text. */
    bool *is_method = rr_alloc(trace->names.count * sizeof *is_method);
    for (size_t at = 0; at < trace->names.count; at++)
        is_method[at] =
            explainable(&trace->names.items[at]) && strcmp(trace->names.items[at].text, text) == 0;
    pick_calls(explanation, reading, is_method);
    if (explanation->calls) {
        explanation->method = &trace->names.items[explanation->slowest.name];
        rr_causes_collect(&explanation->causes, reading, is_method, &explanation->slowest,
                          explanation->outermost > 1 ? &explanation->median : NULL);
    }
    free(is_method);
    return explanation->calls || rr_fail(error, "the trace holds no call of %.300s", text);
}

void rr_explanation_free(rr_explanation *explanation) {
    rr_causes_free(&explanation->causes);
    rr_caveats_free(&explanation->caveats);
}
