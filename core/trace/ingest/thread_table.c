#include "trace/ingest/thread_table.h"

static uint64_t fiber_key(uint32_t thread, uint32_t fiber) {
    return (uint64_t)thread << 32 | fiber;
}

uint32_t rr_thread_table_state_name(rr_thread_table *table, rr_thread_state state) {
    static const char *const texts[] = {"running", "ready", "suspended", "start", "exit"};
    if (!table->state_names[state])
        table->state_names[state] =
            1 + rr_writer_name(table->stream->writer,
                               state < RR_STATE_STARTED ? RR_KIND_STATE : RR_KIND_THREAD,
                               rr_bytes_of(texts[state]), (rr_bytes){0}, 0);
    return table->state_names[state] - 1;
}

static bool fits(rr_thread_table *table, uint32_t id) {
    if (id != RR_WRITER_FULL) return true;
    if (!table->full)
        rr_writer_note(table->stream->writer, table->stream->meta.process, "threads_full",
                       rr_bytes_of("The limit on threads and fibers was reached; later ones are missing."));
    table->full = true;
    return false;
}

static rr_live_thread *find_thread(const rr_thread_table *table, uint32_t number) {
    uint64_t place = rr_map_get(&table->thread_at, number);
    return place ? table->threads.items[place - 1] : NULL;
}

static void mark(rr_thread_table *table, int64_t time, rr_live_thread *thread, rr_thread_state state,
                 uint32_t flags) {
    rr_stream_use(table->stream, &thread->states);
    rr_stream_instant(table->stream, time, rr_thread_table_state_name(table, state), flags, (rr_bytes){0});
}

static rr_live_thread *reach_thread(rr_thread_table *table, int64_t time, uint32_t number, bool starting) {
    rr_live_thread *thread = find_thread(table, number);
    if (thread || table->full) return thread;
    rr_writer *writer = table->stream->writer;
    uint32_t id = rr_writer_thread(writer, table->stream->meta.process, number);
    uint32_t track = id == RR_WRITER_FULL ? id : rr_writer_track(writer, id, true, 0);
    if (!fits(table, track)) return NULL;

    thread = *RR_PUSH(table->threads) = rr_alloc(sizeof *thread);
    *thread = (rr_live_thread){.number = number, .id = id, .states = {.track = track}};
    rr_map_set(&table->thread_at, number, table->threads.count);
    uint64_t name = rr_map_get(&table->name_of, number);
    if (name) rr_writer_thread_name(writer, id, rr_interned(&table->names, (uint32_t)(name - 1)));
    if (!starting) mark(table, time, thread, RR_STATE_STARTED, RR_SPAN_CLIPPED);
    return thread;
}

rr_live_fiber *rr_thread_table_find(const rr_thread_table *table, uint32_t thread, uint32_t fiber) {
    return (rr_live_fiber *)(uintptr_t)rr_map_get(&table->fiber_at, fiber_key(thread, fiber));
}

static rr_live_fiber *reach_fiber(rr_thread_table *table, rr_live_thread *thread, uint32_t number) {
    rr_live_fiber *fiber = rr_thread_table_find(table, thread->number, number);
    if (fiber) return fiber;
    uint32_t track = rr_writer_track(table->stream->writer, thread->id, false, number);
    if (!fits(table, track)) return NULL;
    fiber = rr_alloc(sizeof *fiber);
    *fiber = (rr_live_fiber){
        .stack = {.track = track}, .number = number, .next = thread->fibers, .link = &thread->fibers};
    if (fiber->next) fiber->next->link = &fiber->next;
    thread->fibers = fiber;
    rr_map_set(&table->fiber_at, fiber_key(thread->number, number), (uintptr_t)fiber);
    return fiber;
}

bool rr_thread_table_use(rr_thread_table *table, int64_t time, uint32_t thread_number,
                         uint32_t fiber_number) {
    rr_live_thread *thread = reach_thread(table, time, thread_number, false);
    if (!thread) return false;
    if (!thread->current && table->ran_last.count) {
        if (!fiber_number) fiber_number = (uint32_t)rr_map_get(&table->ran_last, thread_number);
        rr_map_set(&table->ran_last, thread_number, 0);
    }
    if (!thread->current || (fiber_number && fiber_number != thread->current->number)) {
        rr_live_fiber *next = reach_fiber(table, thread, fiber_number);
        if (thread->current && thread->current->stack.open.count) {
            rr_stream_use(table->stream, &thread->current->stack);
            rr_stream_pause(table->stream, time, true);
        }
        thread->current = next;
        if (!next) return false;
    }
    rr_stream_use(table->stream, &thread->current->stack);
    rr_stream_pause(table->stream, time, false);
    return true;
}

bool rr_thread_table_use_track(rr_thread_table *table, int64_t time, uint32_t thread_number,
                               uint32_t fiber_number) {
    rr_live_thread *thread = reach_thread(table, time, thread_number, false);
    rr_live_fiber *fiber = thread ? reach_fiber(table, thread, fiber_number) : NULL;
    if (fiber) rr_stream_use(table->stream, &fiber->stack);
    return fiber != NULL;
}

void rr_thread_table_ran_last(rr_thread_table *table, uint32_t thread, uint32_t number) {
    rr_live_fiber *fiber = rr_thread_table_find(table, thread, number);
    if (fiber)
        find_thread(table, thread)->current = fiber;
    else
        rr_map_set(&table->ran_last, thread, number);
}

bool rr_thread_table_use_states(rr_thread_table *table, int64_t time, uint32_t number) {
    rr_live_thread *thread = reach_thread(table, time, number, false);
    if (thread) rr_stream_use(table->stream, &thread->states);
    return thread != NULL;
}

bool rr_thread_table_has_exited(const rr_thread_table *table, uint32_t number) {
    const rr_live_thread *thread = find_thread(table, number);
    return thread && thread->exited;
}

void rr_thread_table_unwind(rr_thread_table *table, rr_stack *stack, int64_t time, size_t depth,
                            uint32_t flags) {
    while (stack->open.count > depth) {
        rr_stream_use(table->stream, stack);
        rr_stream_leave_with(table->stream, time, flags, (rr_bytes){0});
    }
}

void rr_thread_table_cut(rr_thread_table *table, int64_t time, bool states) {
    for (size_t at = 0; at < table->threads.count; at++) {
        rr_live_thread *thread = table->threads.items[at];
        for (rr_live_fiber *fiber = thread->fibers; fiber; fiber = fiber->next)
            rr_thread_table_unwind(table, &fiber->stack, time, 0, RR_SPAN_CUT);
        if (states) rr_thread_table_unwind(table, &thread->states, time, 0, RR_SPAN_CUT);
    }
}

static void free_fiber(rr_thread_table *table, rr_live_thread *thread, rr_live_fiber *fiber) {
    if (table->stream->stack == &fiber->stack) table->stream->stack = NULL;
    if (thread->current == fiber) thread->current = NULL;
    *fiber->link = fiber->next;
    if (fiber->next) fiber->next->link = fiber->link;
    rr_map_set(&table->fiber_at, fiber_key(thread->number, fiber->number), 0);
    rr_stack_free(&fiber->stack);
    free(fiber);
}

static void end_fiber(rr_thread_table *table, int64_t time, rr_live_thread *thread, rr_live_fiber *fiber) {
    rr_thread_table_unwind(table, &fiber->stack, time, 0, RR_SPAN_OPEN);
    free_fiber(table, thread, fiber);
}

void rr_thread_table_end_fiber(rr_thread_table *table, int64_t time, uint32_t thread, uint32_t number) {
    rr_live_fiber *fiber = rr_thread_table_find(table, thread, number);
    if (fiber) end_fiber(table, time, find_thread(table, thread), fiber);
}

/* The VM repeats some states, and may report one more after a thread's exit. */
void rr_thread_table_set_state(rr_thread_table *table, int64_t time, uint32_t number, rr_thread_state state) {
    rr_live_thread *thread = reach_thread(table, time, number, state == RR_STATE_STARTED);
    if (!thread || thread->exited) return;
    rr_stack *states = &thread->states;
    if (state == RR_STATE_STARTED) {
        mark(table, time, thread, state, 0);
    } else if (state == RR_STATE_EXITED) {
        for (rr_live_fiber *fiber = thread->fibers, *next; fiber; fiber = next) {
            next = fiber->next;
            end_fiber(table, time, thread, fiber);
        }
        rr_thread_table_unwind(table, states, time, 0, 0);
        mark(table, time, thread, state, 0);
        thread->exited = true;
    } else if (states->open.count == 0 ||
               states->open.items[0].name != rr_thread_table_state_name(table, state)) {
        rr_thread_table_unwind(table, states, time, 0, 0);
        rr_stream_use(table->stream, states);
        rr_stream_enter(table->stream, time, rr_thread_table_state_name(table, state));
    }
}

void rr_thread_table_prove_running(rr_thread_table *table, int64_t time, uint32_t number) {
    const rr_live_thread *thread = find_thread(table, number);
    if (thread && thread->states.open.count) rr_thread_table_set_state(table, time, number, RR_STATE_RUNNING);
}

void rr_thread_table_name_thread(rr_thread_table *table, uint32_t number, rr_bytes name) {
    rr_map_set(&table->name_of, number, (uint64_t)rr_intern(&table->names, name) + 1);
    const rr_live_thread *thread = find_thread(table, number);
    if (thread) rr_writer_thread_name(table->stream->writer, thread->id, name);
}

void rr_thread_table_free(rr_thread_table *table) {
    for (size_t at = 0; at < table->threads.count; at++) {
        rr_live_thread *thread = table->threads.items[at];
        for (rr_live_fiber *fiber = thread->fibers, *next; fiber; fiber = next) {
            next = fiber->next;
            rr_stack_free(&fiber->stack);
            free(fiber);
        }
        rr_stack_free(&thread->states);
        free(thread);
    }
    free(table->threads.items);
    rr_map_free(&table->thread_at);
    rr_map_free(&table->fiber_at);
    rr_map_free(&table->name_of);
    rr_map_free(&table->ran_last);
    rr_interner_free(&table->names);
}
