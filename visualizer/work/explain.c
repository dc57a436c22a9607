#include "work/explain.h"

#include "analysis/explain.h"
#include "base/text.h"

static bool on_chunk(void *context) {
    enum { WALKS = 2 };
    rr_explain_task *explain = context;
    rr_task *task = &explain->task;
    atomic_store(&task->progress,
                 (float)++explain->chunks_walked / (float)(WALKS * task->trace.chunks.count));
    return !atomic_load(&task->cancelled);
}

static void run(rr_task *task) {
    rr_explain_task *explain = (rr_explain_task *)task;
    rr_explanation explanation;
    rr_error error;
    rr_reading reading = rr_reading_begin(&task->trace);
    reading.after_chunk = on_chunk;
    reading.context = explain;
    const rr_place *place = &explain->place;
    if (rr_is_sampled(place->track)
            ? rr_explain(&explanation, &reading, task->trace.names.items[place->bar.name].text, &error)
            : rr_explain_call(&explanation, &reading, place->bar.name, place->track,
                              (place->bar.start + place->bar.end) / 2, &error))
        rr_explanation_text(&explanation, &explain->text);
    else
        rr_text_terminal(&explain->text, rr_bytes_of(error.message));
    rr_explanation_free(&explanation);
    rr_reading_end(&reading);
}

static void release(rr_task *task) {
    rr_buffer_free(&((rr_explain_task *)task)->text);
}

rr_explain_task *rr_explain_start(const rr_trace *trace, const rr_place *place, rr_wake wake) {
    rr_explain_task *explain = rr_alloc(sizeof *explain);
    explain->task = (rr_task){.run = run, .release = release, .doing = "Explaining"};
    explain->place = *place;
    rr_task_start(&explain->task, trace, wake);
    return explain;
}
