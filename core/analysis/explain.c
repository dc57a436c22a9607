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
    const rr_call *wanted; /* a track and a time in the call to explain, or NULL for the slowest */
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
    const rr_call *wanted = survey->wanted;
    if (wanted ? span->track == wanted->track && span->start <= wanted->start && wanted->start <= span->end
               : !survey->durations.count || call.duration > explanation->slowest.duration)
        explanation->slowest = call;
    rr_histogram_add(&survey->durations, call.duration);
    add_to_sample(survey, &call);
}

static void on_instant(void *context, rr_span *span) {
    rr_explanation *explanation = ((survey *)context)->explanation;
    rr_caveats_instant(&explanation->caveats, explanation->trace, span);
}

static void pick_calls(rr_explanation *explanation, rr_reading *reading, const bool *is_method,
                       const rr_call *wanted) {
    const rr_trace *trace = reading->trace;
    survey survey = {explanation, is_method, .open = rr_alloc(trace->tracks.count * sizeof *survey.open),
                     .wanted = wanted};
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

static bool is_frame(rr_kind kind) {
    return kind == RR_KIND_FRAME;
}

static bool explainable(rr_kind kind) {
    return rr_kind_is_work(kind) || is_frame(kind);
}

/* From worst to best. */
typedef enum {
    UNLIKE,
    ABBREVIATED_FRAME,
    ABBREVIATED,
    PART_OF_SPAN,
    WHOLE_FRAME,
    WHOLE,
    WHOLE_SPAN
} likeness;

/* "GET" or "/orders" for the request "GET /orders". */
static bool is_part(const char *wanted, const char *text) {
    const char *space = strchr(text, ' ');
    return space &&
           (strcmp(space + 1, wanted) == 0 ||
            rr_bytes_equal(rr_bytes_of(wanted), (rr_bytes){(const uint8_t *)text, (size_t)(space - text)}));
}

static likeness compare(const char *wanted, const rr_name *name) {
    bool frame = is_frame(name->kind), span = name->kind == RR_KIND_SPAN;
    if (!explainable(name->kind)) return UNLIKE;
    if (strcmp(name->text, wanted) == 0) return frame ? WHOLE_FRAME : span ? WHOLE_SPAN : WHOLE;
    if (span && is_part(wanted, name->text)) return PART_OF_SPAN;
    if (!rr_near_abbreviates(wanted, name->text)) return UNLIKE;
    /* A block's frame ends in the name of its method. */
    return !frame ? ABBREVIATED : strstr(name->text, " in ") ? UNLIKE : ABBREVIATED_FRAME;
}

/* The name that is most like `wanted`, or NULL. `rivals` gets those that are as like it. */
static const rr_name *resolve(const rr_trace *trace, const char *wanted, rr_near *rivals) {
    const rr_name *found = NULL;
    likeness best = UNLIKE;
    for (size_t at = 0; at < trace->names.count; at++) {
        const rr_name *name = &trace->names.items[at];
        likeness next = compare(wanted, name);
        if (next == UNLIKE || next < best) continue;
        if (next > best) rivals->count = 0;
        best = next;
        found = name;
        size_t known = 0;
        while (known < rivals->count && strcmp(rivals->names[known], name->text) != 0) known++;
        if (known == rivals->count && known < RR_NEAR_MOST) rivals->names[rivals->count++] = name->text;
    }
    return found;
}

typedef struct {
    const rr_trace *trace;
    const char *wanted;
    const rr_name *found;
    int64_t longest;
} contest;

static void on_rival(void *context, rr_span *span) {
    contest *contest = context;
    const rr_name *name = &contest->trace->names.items[span->name];
    if (name->kind != RR_KIND_SPAN || span->end - span->start <= contest->longest ||
        !is_part(contest->wanted, name->text))
        return;
    contest->longest = span->end - span->start;
    contest->found = name;
}

/* A save also holds the requests that ran beside the slow one. */
static const rr_name *slowest_rival(rr_reading *reading, const char *wanted, const rr_name *any) {
    contest contest = {reading->trace, wanted, any, -1};
    rr_reading_walk(reading, &(rr_visitor){.leave = on_rival}, &contest);
    return contest.found;
}

static bool refuse(const rr_trace *trace, rr_near *near, rr_error *error) {
    bool ambiguous = near->count != 0;
    if (!ambiguous) rr_near_offer_trace(near, trace, explainable);
    rr_buffer hint = {0};
    rr_near_suggest(near, &hint);
    if (hint.size == 0) rr_buffer_string(&hint, "; `rrtrace report` lists what it has");
    rr_fail(error, "the trace has %s %.300s%s",
            ambiguous ? "several methods named" : "no method or span named", near->wanted,
            rr_buffer_terminated(&hint));
    rr_buffer_free(&hint);
    return false;
}

static void explain_calls(rr_explanation *explanation, rr_reading *reading, const rr_name *found,
                          const rr_call *wanted) {
    const rr_trace *trace = reading->trace;
    /* A method that was redefined or reloaded has several names with the same text. */
    bool *is_method = rr_alloc(trace->names.count * sizeof *is_method);
    for (size_t at = 0; at < trace->names.count; at++) {
        const rr_name *name = &trace->names.items[at];
        is_method[at] = rr_kind_is_work(name->kind) &&
                        rr_kind_is_call(name->kind) == rr_kind_is_call(found->kind) &&
                        strcmp(name->text, found->text) == 0;
    }
    pick_calls(explanation, reading, is_method, wanted);
    explanation->chosen = wanted != NULL;
    explanation->compared = explanation->outermost > 1 &&
                            (!wanted || explanation->slowest.duration > explanation->median.duration);
    if (explanation->slowest.number) {
        explanation->method = &trace->names.items[explanation->slowest.name];
        rr_causes_collect(&explanation->causes, reading, is_method, &explanation->slowest,
                          explanation->compared ? &explanation->median : NULL);
    }
    free(is_method);
}

bool rr_explain(rr_explanation *explanation, rr_reading *reading, const char *method, rr_error *error) {
    const rr_trace *trace = reading->trace;
    *explanation = (rr_explanation){.trace = trace, .frames = rr_frames_of(trace, NULL)};
    rr_near near = {.wanted = method};
    const rr_name *found = resolve(trace, method, &near);
    if (near.count > 1 && compare(method, found) == PART_OF_SPAN)
        found = slowest_rival(reading, method, found);
    else if (near.count != 1)
        return refuse(trace, &near, error);
    if (!is_frame(found->kind)) explain_calls(explanation, reading, found, NULL);
    if (explanation->calls) return true;
    rr_caveats_free(&explanation->caveats);
    if (!rr_sampled_method_collect(&explanation->sampled, reading, &explanation->frames, found->text,
                                   &explanation->caveats))
        return rr_fail(error, "the trace holds no call of %.300s", found->text);
    explanation->method = &trace->names.items[explanation->sampled.time.busiest];
    return true;
}

bool rr_explain_call(rr_explanation *explanation, rr_reading *reading, uint32_t name, uint32_t track,
                     int64_t time, rr_error *error) {
    const rr_trace *trace = reading->trace;
    *explanation = (rr_explanation){.trace = trace, .frames = rr_frames_of(trace, NULL)};
    explain_calls(explanation, reading, &trace->names.items[name], &(rr_call){.start = time, .track = track});
    return explanation->method ||
           rr_fail(error, "the trace holds no such call of %.300s", trace->names.items[name].text);
}

void rr_explanation_free(rr_explanation *explanation) {
    rr_sampled_method_free(&explanation->sampled);
    rr_frames_free(&explanation->frames);
    rr_causes_free(&explanation->causes);
    rr_caveats_free(&explanation->caveats);
}
