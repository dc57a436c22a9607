#include "work/reasons.h"

#include "analysis/explain.h"
#include "base/text.h"

static bool on_chunk(void *context) {
    enum { WALKS = 2 };
    rr_reasons *reasons = context;
    rr_task *task = &reasons->task;
    atomic_store(&task->progress,
                 (float)++reasons->chunks_walked / (float)(WALKS * task->trace.chunks.count));
    return !atomic_load(&task->cancelled);
}

static void run(rr_task *task) {
    rr_reasons *reasons = (rr_reasons *)task;
    rr_explanation explanation;
    rr_error error;
    rr_reading reading = rr_reading_begin(&task->trace);
    reading.after_chunk = on_chunk;
    reading.context = reasons;
    if (rr_explain(&explanation, &reading, task->trace.names.items[reasons->name].text, &error))
        rr_explanation_text(&explanation, &reasons->text);
    else
        rr_text_terminal(&reasons->text, rr_bytes_of(error.message));
    rr_explanation_free(&explanation);
    rr_reading_end(&reading);
}

static void release(rr_task *task) {
    rr_buffer_free(&((rr_reasons *)task)->text);
}

rr_reasons *rr_reasons_start(const rr_trace *trace, uint32_t name, rr_wake wake) {
    rr_reasons *reasons = rr_alloc(sizeof *reasons);
    reasons->task = (rr_task){.run = run, .release = release, .doing = "Explaining"};
    reasons->name = name;
    rr_task_start(&reasons->task, trace, wake);
    return reasons;
}
