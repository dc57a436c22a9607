#include "methods/site.h"

#include "base/text.h"
#include "capture/names.h"
#include "methods/filter.h"
#include "vm/labels.h"
#include "vm/threads.h"

/* C frames take up places in the VM's list too. */
enum { LISTED_MOST = 2 * RR_CALLERS_MOST, SLOT_BITS = 12 };

typedef enum { SHOWN, INTERNAL, OWN } visibility;

typedef struct {
    VALUE method, code;
    size_t generation;
    uint32_t line, name;
    visibility visibility;
} known_frame;

/* The main Ractor's alone. It holds no object alive: an entry is good for one generation. */
static known_frame known_frames[1 << SLOT_BITS];
static VALUE state_key, marking;

/* Objects are freed or moved only after a marking phase, so no address changes its meaning while this number
 * stays the same. Never 0. */
static size_t gc_generation(void) {
    return 2 * rb_gc_count() + (rb_gc_latest_gc_info(state_key) == marking ? 1 : 2);
}

static void name_frame(known_frame *frame) {
    rr_buffer path = {0}, text = {0};
    rr_label_string(&path, rb_profile_frame_path(frame->code));
    const char *file = rr_buffer_terminated(&path);
    bool internal = rr_starts_with(file, "<internal:");
    frame->visibility = internal ? INTERNAL : rr_filter_is_own(file) ? OWN : SHOWN;
    if (frame->visibility == SHOWN) {
        rr_label_listed_frame(&text, frame->method, frame->code);
        frame->name =
            rr_name_intern(RR_KIND_FRAME, rr_buffer_bytes(&text), rr_buffer_bytes(&path), frame->line);
    }
    rr_buffer_free(&path);
    rr_buffer_free(&text);
}

static void look_up(known_frame *frame) {
    uint64_t hash = (frame->method + 31 * frame->code + frame->line) * 0x9e3779b97f4a7c15U;
    known_frame *slot = frame->generation ? &known_frames[hash >> (64 - SLOT_BITS)] : NULL;
    if (slot && slot->generation == frame->generation && slot->method == frame->method &&
        slot->code == frame->code && slot->line == frame->line) {
        *frame = *slot;
        return;
    }
    name_frame(frame);
    if (slot) *slot = *frame;
}

/* The VM's frame for the next Ruby frame that rb_profile_frames listed. Some Rubies list the placeholder
 * frames that have no pc, always with line 0. */
static const rr_stack_frame *next_ruby_frame(const rr_vm_stack *stack, const rr_stack_frame *frame,
                                             int line) {
    for (; rr_vm_stack_holds(stack, frame); frame++)
        if (!rr_stack_frame_is_c(frame) && frame->code && (frame->pc || line == 0)) return frame;
    return NULL;
}

static void add_frame(rr_site *site, const known_frame *frame, bool *nearest) {
    if (*nearest && frame->visibility != INTERNAL) {
        site->own = frame->visibility == OWN;
        *nearest = false;
    }
    if (frame->visibility != SHOWN) {
        site->indirect |= site->count == 0;
        return;
    }
    if (site->count == 0) {
        site->code = frame->code;
        site->line = frame->line;
    }
    site->frames[site->count++] = frame->name;
}

void rr_site_capture(rr_site *site, const rr_vm_stack *stack, const rr_stack_frame *from, size_t most) {
    VALUE methods[LISTED_MOST];
    int lines[LISTED_MOST];
    int listed = rb_profile_frames(0, (int)RR_MIN(2 * most + 8, (size_t)LISTED_MOST), methods, lines);
    size_t generation = rr_in_main_ractor() ? gc_generation() : 0;
    site->code = Qnil;
    site->line = 0;
    site->count = 0;
    site->own = site->indirect = false;

    const rr_stack_frame *next = stack ? stack->top : NULL;
    bool nearest = true, after_handler = false;
    for (int at = 0; at < listed && site->count < most; at++) {
        if (lines[at] == 0 && NIL_P(rb_profile_frame_path(methods[at]))) {
            site->indirect |= site->count == 0;
            continue;
        }
        known_frame frame = {.method = methods[at], .code = methods[at], .generation = generation};
        /* The API gives no line for a top frame that runs compiled code. */
        int line = at == 0 && lines[at] == 0 ? rb_sourceline() : lines[at];
        frame.line = (uint32_t)RR_MAX(line, 0);
        if (stack) {
            const rr_stack_frame *exact = next_ruby_frame(stack, next, lines[at]);
            if (!exact) break;
            next = exact + 1;
            if (!exact->pc || (from && exact < from)) continue;
            bool repeats = after_handler;
            after_handler = rr_stack_frame_is_handler(exact);
            /* The lowest frame of the main thread stands for the interpreter. */
            if (repeats || (line == 0 && at == listed - 1)) continue;
            frame.code = (VALUE)exact->code;
        }
        look_up(&frame);
        add_frame(site, &frame, &nearest);
    }
}

uint32_t rr_site_name(const rr_site *site, rr_kind kind, const rr_buffer *text) {
    rr_buffer path = {0};
    if (RTEST(site->code)) rr_label_string(&path, rb_profile_frame_path(site->code));
    uint32_t name = rr_name_intern(kind, rr_buffer_bytes(text), rr_buffer_bytes(&path), site->line);
    rr_buffer_free(&path);
    return name;
}

void rr_details_method(rr_details *details, const char *label, VALUE owner, ID name) {
    rr_buffer text = {0};
    rr_label_method(&text, owner, name);
    rr_details_text(details, label, rr_buffer_bytes(&text));
    rr_buffer_free(&text);
}

void rr_site_add_method(const rr_site *site, rr_details *details, VALUE owner, VALUE name) {
    if (RTEST(owner) && RTEST(name))
        rr_details_method(details, "method", owner, rb_sym2id(name));
    else if (site->count)
        rr_details_name(details, "method", site->frames[0]);
}

void rr_site_add_callers(const rr_site *site, rr_details *details) {
    rr_details_frames(details, "callers", site->frames + 1, site->count ? site->count - 1 : 0);
}

void rr_site_init(void) {
    state_key = ID2SYM(rb_intern("state"));
    marking = ID2SYM(rb_intern("marking"));
    /* The first call interns the GC's symbols, which is better not done inside a hook. */
    gc_generation();
}
