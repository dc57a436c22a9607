#include "trace/roster.h"

static uint64_t fiber_key(uint32_t thread, uint32_t fiber) {
    return (uint64_t)thread << 32 | fiber;
}

static uint32_t state_name(rr_roster *roster, rr_thread_state state) {
    static const char *const texts[] = {"running", "ready", "suspended", "start", "exit"};
    if (!roster->state_names[state])
        roster->state_names[state] =
            1 + rr_writer_name(roster->stream->writer,
                               state < RR_STATE_STARTED ? RR_KIND_STATE : RR_KIND_THREAD,
                               rr_bytes_of(texts[state]), (rr_bytes){0}, 0);
    return roster->state_names[state] - 1;
}

static bool fits(rr_roster *roster, uint32_t id) {
    if (id != RR_WRITER_FULL) return true;
    if (!roster->full)
        rr_writer_note(roster->stream->writer, roster->stream->meta.process,
                       rr_bytes_of("The limit on threads and fibers was reached; later ones are missing."));
    roster->full = true;
    return false;
}

static rr_roster_thread *find_thread(const rr_roster *roster, uint32_t number) {
    uint64_t place = rr_map_get(&roster->thread_at, number);
    return place ? roster->threads.items[place - 1] : NULL;
}

static void mark(rr_roster *roster, int64_t time, rr_roster_thread *thread, rr_thread_state state,
                 uint32_t flags) {
    rr_stream_use(roster->stream, &thread->states);
    rr_stream_instant(roster->stream, time, state_name(roster, state), flags, (rr_bytes){0});
}

void rr_roster_announce(rr_roster *roster, int64_t time, rr_roster_thread *thread) {
    mark(roster, time, thread, RR_STATE_STARTED, RR_SPAN_CLIPPED);
}

static rr_roster_thread *reach_thread(rr_roster *roster, int64_t time, uint32_t number, bool starting) {
    rr_roster_thread *thread = find_thread(roster, number);
    if (thread || roster->full) return thread;
    rr_writer *writer = roster->stream->writer;
    uint32_t id = rr_writer_thread(writer, roster->stream->meta.process, number);
    uint32_t track = id == RR_WRITER_FULL ? id : rr_writer_track(writer, id, true, 0);
    if (!fits(roster, track)) return NULL;

    thread = *RR_PUSH(roster->threads) = rr_alloc(sizeof *thread);
    *thread = (rr_roster_thread){.number = number, .id = id, .states = {.track = track}};
    rr_map_set(&roster->thread_at, number, roster->threads.count);
    uint64_t name = rr_map_get(&roster->name_of, number);
    if (name) rr_writer_thread_name(writer, id, rr_interned(&roster->names, (uint32_t)(name - 1)));
    if (!starting) rr_roster_announce(roster, time, thread);
    return thread;
}

rr_roster_fiber *rr_roster_find(const rr_roster *roster, uint32_t thread, uint32_t fiber) {
    return (rr_roster_fiber *)(uintptr_t)rr_map_get(&roster->fiber_at, fiber_key(thread, fiber));
}

static rr_roster_fiber *reach_fiber(rr_roster *roster, rr_roster_thread *thread, uint32_t number) {
    rr_roster_fiber *fiber = rr_roster_find(roster, thread->number, number);
    if (fiber) return fiber;
    uint32_t track = rr_writer_track(roster->stream->writer, thread->id, false, number);
    if (!fits(roster, track)) return NULL;
    fiber = rr_alloc(sizeof *fiber);
    *fiber = (rr_roster_fiber){
        .stack = {.track = track}, .number = number, .next = thread->fibers, .link = &thread->fibers};
    if (fiber->next) fiber->next->link = &fiber->next;
    thread->fibers = fiber;
    rr_map_set(&roster->fiber_at, fiber_key(thread->number, number), (uintptr_t)fiber);
    return fiber;
}

bool rr_roster_use(rr_roster *roster, int64_t time, uint32_t thread_number, uint32_t fiber_number) {
    rr_roster_thread *thread = reach_thread(roster, time, thread_number, false);
    if (!thread) return false;
    if (!thread->current || (fiber_number && fiber_number != thread->current->number)) {
        rr_roster_fiber *next = reach_fiber(roster, thread, fiber_number);
        if (thread->current && thread->current->stack.open.count) {
            rr_stream_use(roster->stream, &thread->current->stack);
            rr_stream_pause(roster->stream, time, true);
        }
        thread->current = next;
        if (!next) return false;
    }
    rr_stream_use(roster->stream, &thread->current->stack);
    rr_stream_pause(roster->stream, time, false);
    return true;
}

bool rr_roster_use_states(rr_roster *roster, int64_t time, uint32_t number) {
    rr_roster_thread *thread = reach_thread(roster, time, number, false);
    if (thread) rr_stream_use(roster->stream, &thread->states);
    return thread != NULL;
}

bool rr_roster_has_exited(const rr_roster *roster, uint32_t number) {
    const rr_roster_thread *thread = find_thread(roster, number);
    return thread && thread->exited;
}

void rr_roster_unwind(rr_roster *roster, rr_stack *stack, int64_t time, size_t depth, uint32_t flags) {
    while (stack->open.count > depth) {
        rr_stream_use(roster->stream, stack);
        rr_stream_leave_with(roster->stream, time, flags, (rr_bytes){0});
    }
}

static void free_fiber(rr_roster *roster, rr_roster_thread *thread, rr_roster_fiber *fiber) {
    if (roster->stream->stack == &fiber->stack) roster->stream->stack = NULL;
    if (thread->current == fiber) thread->current = NULL;
    *fiber->link = fiber->next;
    if (fiber->next) fiber->next->link = fiber->link;
    rr_map_set(&roster->fiber_at, fiber_key(thread->number, fiber->number), 0);
    rr_stack_free(&fiber->stack);
    free(fiber);
}

static void end_fiber(rr_roster *roster, int64_t time, rr_roster_thread *thread, rr_roster_fiber *fiber) {
    rr_roster_unwind(roster, &fiber->stack, time, 0, RR_SPAN_OPEN);
    if (!roster->keeps_fibers) free_fiber(roster, thread, fiber);
}

void rr_roster_end_fiber(rr_roster *roster, int64_t time, uint32_t thread, uint32_t number) {
    rr_roster_fiber *fiber = rr_roster_find(roster, thread, number);
    if (fiber) end_fiber(roster, time, find_thread(roster, thread), fiber);
}

/* The VM repeats some states, and may report one more after a thread's exit. */
void rr_roster_set_state(rr_roster *roster, int64_t time, uint32_t number, rr_thread_state state) {
    rr_roster_thread *thread = reach_thread(roster, time, number, state == RR_STATE_STARTED);
    if (!thread || thread->exited) return;
    rr_stack *states = &thread->states;
    if (state == RR_STATE_STARTED) {
        mark(roster, time, thread, state, 0);
    } else if (state == RR_STATE_EXITED) {
        for (rr_roster_fiber *fiber = thread->fibers, *next; fiber; fiber = next) {
            next = fiber->next;
            end_fiber(roster, time, thread, fiber);
        }
        rr_roster_unwind(roster, states, time, 0, 0);
        mark(roster, time, thread, state, 0);
        thread->exited = true;
    } else if (states->open.count == 0 || states->open.items[0].name != state_name(roster, state)) {
        rr_roster_unwind(roster, states, time, 0, 0);
        rr_stream_use(roster->stream, states);
        rr_stream_enter(roster->stream, time, state_name(roster, state));
    }
}

void rr_roster_prove_running(rr_roster *roster, int64_t time, uint32_t number) {
    const rr_roster_thread *thread = find_thread(roster, number);
    if (thread && thread->states.open.count) rr_roster_set_state(roster, time, number, RR_STATE_RUNNING);
}

void rr_roster_name_thread(rr_roster *roster, uint32_t number, rr_bytes name) {
    rr_map_set(&roster->name_of, number, (uint64_t)rr_intern(&roster->names, name) + 1);
    const rr_roster_thread *thread = find_thread(roster, number);
    if (thread) rr_writer_thread_name(roster->stream->writer, thread->id, name);
}

void rr_roster_free(rr_roster *roster) {
    for (size_t at = 0; at < roster->threads.count; at++) {
        rr_roster_thread *thread = roster->threads.items[at];
        for (rr_roster_fiber *fiber = thread->fibers, *next; fiber; fiber = next) {
            next = fiber->next;
            rr_stack_free(&fiber->stack);
            free(fiber);
        }
        rr_stack_free(&thread->states);
        free(thread);
    }
    free(roster->threads.items);
    rr_map_free(&roster->thread_at);
    rr_map_free(&roster->fiber_at);
    rr_map_free(&roster->name_of);
    rr_interner_free(&roster->names);
}
