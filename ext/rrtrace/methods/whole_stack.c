#include "methods/whole_stack.h"

#include "base/memory.h"
#include "capture/names.h"
#include "methods/frame_names.h"
#include "vm/other_threads.h"

typedef struct {
    const VALUE *pc;
    VALUE entry;
    size_t generation;
    rr_method name;
} remembered;

/* An rr_whole_stack that ends at some frame. */
typedef struct {
    uint32_t size, innermost, left_out;
} outer_part;

static remembered last[RR_WHOLE_STACK_FRAMES]; /* from the outermost */
static outer_part last_parts[RR_WHOLE_STACK_FRAMES];
static uint8_t encoded[RR_WHOLE_STACK_SIZE];
static size_t still_encoded; /* how many of `last` it begins with */
static bool listing;         /* through the public API, which allocates */

RR_INLINE void append(rr_whole_stack *stack, rr_method frame) {
    if (frame.flags) {
        stack->left_out |= frame.flags;
        return;
    }
    stack->frames.size = (size_t)(rr_varint_put(encoded + stack->frames.size, frame.name) - encoded);
    stack->innermost = frame.name;
}

static rr_method omission(void) {
    rr_add_note("stack_cut",
                "Some stacks were too deep to be sampled whole, and say where frames were left out.");
    return (rr_method){.name =
                           rr_name_intern(RR_KIND_FRAME, rr_bytes_of("(frames left out)"), (rr_bytes){0}, 0)};
}

RR_INLINE rr_vm_place place_of(const rr_stack_frame *frame) {
    rr_vm_place place;
    return rr_vm_place_of(frame, &place) ? place : (rr_vm_place){0};
}

RR_INLINE bool is_same(const remembered *known, rr_vm_place place) {
    return known->pc == place.pc && known->entry == place.entry && known->generation == rr_cache_generation;
}

/* Finds the frames that differ from the last stack's. Most of a stack's cost is misses in the processor's
 * caches, which overlap if each step is taken for all frames before the next. */
static void mark_changes(const rr_stack_frame *outer, const rr_stack_frame *inner, remembered *known) {
    for (const rr_stack_frame *frame = outer; frame >= inner; frame--) __builtin_prefetch(frame->environment);
    for (const rr_stack_frame *frame = outer; frame >= inner; frame--, known++) {
        rr_vm_place place = place_of(frame);
        if (is_same(known, place)) continue;
        known->generation = rr_cache_generation - 1;
        rr_frame_name_prefetch(place.code, place.pc, place.entry);
    }
}

static RR_NOINLINE void remember(remembered *known, const rr_stack_frame *frame) {
    rr_vm_place place = place_of(frame);
    /* Naming may start a GC, so the generation is read first. */
    *known = (remembered){place.pc, place.entry, .generation = rr_cache_generation};
    known->name = rr_frame_name(place, frame);
}

/* Appends the frames from `outer` to `inner`, and gives the next free place in `last`. */
static remembered *append_frames(rr_whole_stack *stack, const rr_stack_frame *outer,
                                 const rr_stack_frame *inner, remembered *known) {
    mark_changes(outer, inner, known);
    rr_whole_stack grown = *stack; /* a copy, which can stay in registers */
    for (const rr_stack_frame *frame = outer; frame >= inner; frame--, known++) {
        if (known->generation != rr_cache_generation) remember(known, frame);
        append(&grown, known->name);
        last_parts[known - last] = (outer_part){(uint32_t)grown.frames.size, grown.innermost, grown.left_out};
    }
    *stack = grown;
    return known;
}

/* The same for an empty stack. The outer frames that it shares with the last one are not encoded again. */
static remembered *begin_frames(rr_whole_stack *stack, const rr_stack_frame *outer,
                                const rr_stack_frame *inner) {
    size_t shared = 0, most = RR_MIN(still_encoded, (size_t)(outer - inner + 1));
    while (shared < most && is_same(&last[shared], place_of(outer - shared))) shared++;
    outer_part part = shared ? last_parts[shared - 1] : (outer_part){0};
    *stack = (rr_whole_stack){{encoded, part.size}, part.innermost, part.left_out};
    still_encoded = shared;
    remembered *next = append_frames(stack, outer - shared, inner, last + shared);
    still_encoded = (size_t)(next - last);
    return next;
}

/* The frame has moved on to another line by now, and the C method that it had called is gone. */
static void append_glimpse(rr_whole_stack *stack, const rr_vm_glimpse *glimpse) {
    rr_vm_place place;
    if (rr_vm_place_of(glimpse->frame, &place)) {
        if (place.code) place.pc = glimpse->pc;
        append(stack, rr_frame_name(place, glimpse->frame));
    }
    append(stack, rr_frame_name((rr_vm_place){.entry = glimpse->c_entry}, NULL));
}

static rr_whole_stack read_frames(const rr_vm_stack *frames, const rr_vm_glimpse *glimpse) {
    enum { HALF = RR_WHOLE_STACK_FRAMES / 2 };
    if (glimpse && !rr_vm_glimpse_holds(glimpse, frames)) glimpse = NULL;
    const rr_stack_frame *outer = rr_vm_stack_end(frames) - 1;
    const rr_stack_frame *inner = glimpse ? glimpse->frame + (glimpse->c_entry != 0) : frames->top;

    rr_whole_stack stack;
    bool too_deep = outer - inner >= RR_WHOLE_STACK_FRAMES;
    remembered *known = begin_frames(&stack, outer, too_deep ? outer - (HALF - 1) : inner);
    if (too_deep) {
        append(&stack, omission());
        append_frames(&stack, inner + (HALF - 2), inner, known);
    }
    if (glimpse && glimpse->c_entry) append_glimpse(&stack, glimpse);
    return stack;
}

bool rr_whole_stack_allocating(const rr_vm_stack *running, rr_whole_stack *stack, uint32_t *line) {
    if (listing || !running->words) return false;
    *line = 0;
    for (const rr_stack_frame *frame = running->top; frame < rr_vm_stack_end(running) && !*line; frame++) {
        rr_vm_place place;
        if (!rr_vm_place_of(frame, &place)) continue;
        rr_method name = rr_frame_name(place, frame);
        if (name.flags & RR_METHOD_OWN) return false;
        if (place.code) *line = name.name;
    }
    *stack = read_frames(running, NULL);
    return !(stack->left_out & RR_METHOD_UNTRACED);
}

/* Through the public API, which is ten times slower. The list is on the machine's stack, where the GC sees it
 * and moves nothing in it. */
static RR_NOINLINE rr_whole_stack read_listed(VALUE thread) {
    enum { MOST = 1000 };
    VALUE listed[MOST];
    int lines[MOST];
    int count = rr_vm_thread_frames(thread, MOST, listed, lines);
    rr_whole_stack stack = {.frames.data = encoded};
    still_encoded = 0;
    if (count == MOST) append(&stack, omission());
    listing = true;
    while (count--) append(&stack, rr_listed_frame_name(listed[count], lines[count]));
    listing = false;
    return stack;
}

rr_whole_stack rr_whole_stack_here(const rr_vm_glimpse *glimpse) {
    const rr_vm_stack *running = rr_vm_stack_current();
    return running ? read_frames(running, glimpse) : read_listed(rb_thread_current());
}

rr_whole_stack rr_whole_stack_of(VALUE thread) {
    const rr_vm_stack *frames = rr_vm_thread_stack(thread);
    return frames ? read_frames(frames, NULL) : read_listed(thread);
}

/* From the innermost. It gives up as soon as the stack moves. */
static size_t gather(const rr_vm_stack *frames, rr_frame_facts *facts) {
    const rr_stack_frame *top = frames->top;
    size_t count = 0;
    rr_vm_place place;
    for (const rr_stack_frame *frame = top; frame < rr_vm_stack_end(frames) && count < RR_WHOLE_STACK_FRAMES;
         frame++) {
        if (__atomic_load_n(&frames->top, __ATOMIC_ACQUIRE) != top) return 0;
        if (rr_vm_place_of(frame, &place)) facts[count++] = rr_frame_facts_of(place, frame);
    }
    return count;
}

/* The thread may wake at any moment. So its frames are copied twice, which is quick, before any is named. */
rr_whole_stack rr_whole_stack_standing(VALUE thread, rr_buffer *room) {
    const rr_vm_stack *frames = rr_vm_thread_stack(thread);
    rr_frame_facts *first = rr_alloc(sizeof *first * RR_WHOLE_STACK_FRAMES * 2),
                   *second = first + RR_WHOLE_STACK_FRAMES;
    size_t count = frames ? gather(frames, first) : 0;
    if (count && (gather(frames, second) != count || memcmp(first, second, count * sizeof *first) != 0))
        count = 0;
    rr_whole_stack stack = {0};
    room->size = 0;
    if (count == RR_WHOLE_STACK_FRAMES) rr_buffer_varint(room, omission().name);
    while (count--) {
        rr_method frame = rr_frame_name_uncached(first[count]);
        if (frame.flags) continue;
        rr_buffer_varint(room, frame.name);
        stack.innermost = frame.name;
    }
    free(first);
    stack.frames = rr_buffer_bytes(room);
    return stack;
}

void rr_details_whole_stack(rr_details *details, const char *label, rr_whole_stack stack) {
    rr_details_add(details, &(rr_detail){RR_DETAIL_STACK, rr_bytes_of(label), .bytes = stack.frames});
}
