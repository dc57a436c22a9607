#include "trace/flight/living.h"

#include "wire/limits.h"

static size_t thread_hash(uint32_t number) {
    return number % RR_LIVING_THREAD_HASHES;
}

static size_t fiber_hash(uint32_t thread, uint32_t number) {
    return ((size_t)thread * 61 + number) % RR_LIVING_FIBER_HASHES;
}

rr_living_thread *rr_living_find_thread(const rr_living *living, uint32_t number) {
    rr_living_thread *thread = living->threads[thread_hash(number)];
    while (thread && thread->number != number) thread = thread->same_hash;
    return thread;
}

rr_living_fiber *rr_living_find_fiber(const rr_living *living, uint32_t thread, uint32_t number) {
    rr_living_fiber *fiber = living->fibers[fiber_hash(thread, number)];
    while (fiber && (fiber->number != number || fiber->thread != thread)) fiber = fiber->same_hash;
    return fiber;
}

rr_living_thread *rr_living_next(const rr_living *living, const rr_living_thread *thread) {
    if (thread && thread->same_hash) return thread->same_hash;
    for (size_t hash = thread ? thread_hash(thread->number) + 1 : 0; hash < RR_LIVING_THREAD_HASHES; hash++)
        if (living->threads[hash]) return living->threads[hash];
    return NULL;
}

void rr_living_remove_fiber(rr_living *living, rr_living_thread *thread, rr_living_fiber *fiber) {
    rr_living_fiber **link = &living->fibers[fiber_hash(fiber->thread, fiber->number)];
    while (*link != fiber) link = &(*link)->same_hash;
    *link = fiber->same_hash;
    *fiber->link = fiber->next;
    if (fiber->next) fiber->next->link = fiber->link;
    if (thread->current == fiber) thread->current = NULL;
    rr_pool_give_back(living->pool, fiber->spans, fiber->spans_capacity);
    rr_pool_give_back(living->pool, fiber->details, fiber->details_capacity);
    rr_pool_give_back(living->pool, fiber, sizeof *fiber);
}

void rr_living_remove_thread(rr_living *living, rr_living_thread *thread, bool exited) {
    while (thread->fibers) rr_living_remove_fiber(living, thread, thread->fibers);
    rr_living_thread **link = &living->threads[thread_hash(thread->number)];
    while (*link != thread) link = &(*link)->same_hash;
    *link = thread->same_hash;
    if (exited) living->exited[thread->number % RR_COUNT(living->exited)] = thread->number;
    living->thread_count--;
    rr_pool_give_back(living->pool, thread, sizeof *thread);
}

/* Nothing tells of the end of a thread that Ruby did not start. Such a thread has no state, and its one fiber
 * has no number. */
static void sweep(rr_living *living) {
    enum { FEW = 256 };
    for (rr_living_thread *thread = rr_living_next(living, NULL), *next; thread; thread = next) {
        next = rr_living_next(living, thread);
        const rr_living_fiber *fiber = thread->fibers;
        if (!thread->has_state && !thread->started &&
            (!fiber || !(fiber->next || fiber->number || fiber->count)))
            rr_living_remove_thread(living, thread, false);
    }
    living->sweep_at = 2 * living->thread_count + FEW;
}

static rr_living_thread *add_thread(rr_living *living, rr_living_thread model) {
    rr_living_thread *thread = rr_pool_take(living->pool, sizeof *thread);
    if (!thread) return NULL;
    rr_living_thread **first = &living->threads[thread_hash(model.number)];
    *thread = model;
    thread->current = thread->fibers = NULL;
    thread->same_hash = *first;
    living->thread_count++;
    return *first = thread;
}

rr_living_thread *rr_living_reach_thread(rr_living *living, uint32_t number, uint64_t time) {
    rr_living_thread *thread = rr_living_find_thread(living, number);
    if (thread) return thread;
    if (living->thread_count >= living->sweep_at) sweep(living);
    return add_thread(living, (rr_living_thread){.number = number, .since = time});
}

static rr_living_fiber *add_fiber(rr_living *living, rr_living_thread *thread, uint32_t number) {
    rr_living_fiber *fiber = rr_pool_take(living->pool, sizeof *fiber);
    if (!fiber) return NULL;
    rr_living_fiber **first = &living->fibers[fiber_hash(thread->number, number)];
    *fiber = (rr_living_fiber){*first, thread->fibers, &thread->fibers, .thread = thread->number,
                               .number = number};
    if (fiber->next) fiber->next->link = &fiber->next;
    return *first = thread->fibers = fiber;
}

rr_living_fiber *rr_living_reach_fiber(rr_living *living, rr_living_thread *thread, uint32_t number) {
    rr_living_fiber *fiber = rr_living_find_fiber(living, thread->number, number);
    return fiber ? fiber : add_fiber(living, thread, number);
}

static bool reserve(rr_pool *pool, rr_living_fiber *fiber, size_t spans, size_t details) {
    if (RR_UNLIKELY(spans * sizeof *fiber->spans > fiber->spans_capacity)) {
        void *moved = rr_pool_grow(pool, fiber->spans, &fiber->spans_capacity, spans * sizeof *fiber->spans);
        if (!moved) return false;
        fiber->spans = moved;
    }
    if (RR_UNLIKELY(details > fiber->details_capacity)) {
        void *moved = rr_pool_grow(pool, fiber->details, &fiber->details_capacity, details);
        if (!moved) return false;
        fiber->details = moved;
    }
    return true;
}

bool rr_living_push(rr_living *living, rr_living_fiber *fiber, rr_open_span span, rr_bytes details) {
    if (fiber->count == RR_MAX_DEPTH ||
        !reserve(living->pool, fiber, fiber->count + 1, fiber->details_size + details.size))
        return false;
    span.details_size = (uint32_t)details.size;
    fiber->spans[fiber->count++] = span;
    if (details.size) memcpy(fiber->details + fiber->details_size, details.data, details.size);
    fiber->details_size += details.size;
    return true;
}

static bool copy_fiber(rr_pool *pool, rr_living_fiber *to, const rr_living_fiber *from) {
    if (!to || !reserve(pool, to, from->count, from->details_size)) return false;
    to->away_since = from->away_since;
    to->count = from->count;
    to->details_size = from->details_size;
    if (to->spans) memcpy(to->spans, from->spans, to->count * sizeof *to->spans);
    if (to->details) memcpy(to->details, from->details, to->details_size);
    return true;
}

bool rr_living_copy(rr_living *to, const rr_living *from) {
    to->sweep_at = from->sweep_at;
    memcpy(to->exited, from->exited, sizeof to->exited);
    for (const rr_living_thread *thread = NULL; (thread = rr_living_next(from, thread));) {
        rr_living_thread *copy = add_thread(to, *thread);
        if (!copy) return false;
        for (const rr_living_fiber *fiber = thread->fibers; fiber; fiber = fiber->next) {
            if (!copy_fiber(to->pool, add_fiber(to, copy, fiber->number), fiber)) return false;
            if (fiber == thread->current) copy->current = copy->fibers;
        }
    }
    return true;
}
