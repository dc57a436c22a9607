#include "sources/watches/segments.h"

#include "base/memory.h"
#include "capture/names.h"
#include "sources/source.h"

enum { OPEN_MOST = 4096 };

typedef struct {
    rr_variable variable;
    VALUE last;     /* the value that is accounted for */
    VALUE outcomes; /* see the header */
    VALUE fiber;    /* keeps `stack` readable */
    VALUE owner, method;
    const rr_vm_stack *stack;
    const rr_stack_frame *frame;
    const rr_vm_code *code;
    rr_site *site; /* taken at the opening if the frame may be gone by the close */
    long recorded; /* how many of its writes */
    /* A write that another fiber noticed. It is recorded once this one runs, and has its callers at hand. */
    VALUE owed_write, owed_value;
} segment;

static RR_ARRAY(segment) segments;

static bool is_running(const segment *open) {
    return rr_vm_stack_holds(open->stack, open->frame) && open->frame->code == open->code;
}

static VALUE outcome_of(const segment *open) {
    VALUE outcome = Qundef;
    if (is_running(open)) {
        long position = rr_stack_frame_position(open->frame);
        outcome = rb_hash_lookup2(open->outcomes, LONG2FIX(position - 1), Qundef);
        if (outcome == Qundef) outcome = rb_hash_lookup2(open->outcomes, LONG2FIX(position), Qundef);
    }
    return outcome == Qundef ? rb_hash_lookup(open->outcomes, Qnil) : outcome;
}

static void record(const segment *open, const rr_vm_stack *stack, VALUE write, VALUE value) {
    rr_site site = {0};
    if (open->site)
        site = *open->site;
    else if (open->stack == stack && is_running(open))
        rr_site_capture_all(&site, stack, open->frame);
    site.code = (VALUE)open->code;
    site.line = (uint32_t)RR_MAX(FIX2LONG(rb_ary_entry(write, 0)), 0L);
    rr_assignment_record(&(rr_assignment){open->variable, value, open->owner, open->method, false}, &site);
}

static void pay_debt(segment *open, const rr_vm_stack *stack) {
    if (NIL_P(open->owed_write)) return;
    record(open, stack, open->owed_write, open->owed_value);
    open->owed_write = Qnil;
}

static bool is_about(const segment *open, rr_variable variable) {
    return open->variable.holder == variable.holder && open->variable.name == variable.name;
}

static bool owes_certain_write(const segment *open, VALUE outcome) {
    return RTEST(outcome) && RTEST(rb_ary_entry(outcome, 0)) && !RB_OBJ_FROZEN(open->variable.holder) &&
           open->recorded < RARRAY_LEN(rb_ary_entry(outcome, 1));
}

static bool another_owes_write(const segment *asking) {
    for (size_t at = 0; at < segments.count; at++) {
        const segment *open = &segments.items[at];
        if (open->stack != asking->stack && is_about(open, asking->variable) &&
            owes_certain_write(open, outcome_of(open)))
            return true;
    }
    return false;
}

static VALUE constant_of(VALUE write) {
    return RARRAY_LEN(write) > 1 ? rb_ary_entry(write, 1) : Qundef;
}

static void account(segment *open, const rr_vm_stack *stack, VALUE writes, VALUE value, bool can_record) {
    long count = RARRAY_LEN(writes);
    if (can_record) {
        for (long at = open->recorded; at < count - 1; at++)
            record(open, stack, rb_ary_entry(writes, at), constant_of(rb_ary_entry(writes, at)));
        record(open, stack, rb_ary_entry(writes, -1), value);
    } else {
        open->owed_write = rb_ary_entry(writes, -1);
        open->owed_value = value;
    }
    open->recorded = count;
}

/* Another fiber may have assigned and been switched out while this segment was open. Its value is gone, and
 * it must not report this one's. */
static void account_overwritten(const segment *winner, const rr_vm_stack *stack) {
    for (size_t at = 0; at < segments.count; at++) {
        segment *open = &segments.items[at];
        if (open->stack == winner->stack || !is_about(open, winner->variable)) continue;
        VALUE outcome = outcome_of(open);
        if (!owes_certain_write(open, outcome)) continue;
        VALUE writes = rb_ary_entry(outcome, 1);
        account(open, stack, writes, constant_of(rb_ary_entry(writes, -1)), false);
    }
}

/* Records the writes that the segment has made so far. */
static void settle(segment *open, const rr_vm_stack *stack, bool closing) {
    bool can_record = closing || open->stack == stack || open->site;
    if (can_record) pay_debt(open, stack);
    VALUE outcome = outcome_of(open);
    VALUE value = rr_variable_read(open->variable);
    if (!RTEST(outcome) || value == Qundef) return;
    if (!owes_certain_write(open, outcome)) {
        /* It may have assigned. A change says that it did, unless another fiber's write explains that. */
        if (value == open->last || another_owes_write(open)) return;
    }
    account_overwritten(open, stack);
    account(open, stack, rb_ary_entry(outcome, 1), value, can_record);
    rr_segments_after_write(open->variable);
}

static void forget(size_t at) {
    free(segments.items[at].site);
    memmove(&segments.items[at], &segments.items[at + 1], (--segments.count - at) * sizeof(segment));
}

/* The newest segment is the one that ran last. Those below a running one were settled when it opened. */
void rr_segments_before_write(const rr_vm_stack *stack, rr_variable variable) {
    const rr_vm_stack *settled = NULL;
    for (size_t at = segments.count; at--;) {
        segment *open = &segments.items[at];
        if (open->stack == settled || !is_about(open, variable)) continue;
        bool ended = !is_running(open);
        settle(open, stack, ended);
        if (ended)
            forget(at);
        else
            settled = open->stack;
    }
}

void rr_segments_after_write(rr_variable variable) {
    VALUE value = rr_variable_read(variable);
    for (size_t at = 0; at < segments.count; at++)
        if (is_about(&segments.items[at], variable)) segments.items[at].last = value;
}

static bool is_over(const segment *open, const rr_vm_stack *stack, bool top_too) {
    return !is_running(open) || (top_too && open->stack == stack && open->frame == stack->top);
}

void rr_segments_close(const rr_vm_stack *stack, bool top_too) {
    for (size_t end = segments.count; end;) {
        if (!is_over(&segments.items[--end], stack, top_too)) continue;
        /* Those of one frame were opened in the order of their writes. */
        size_t start = end;
        while (start && segments.items[start - 1].frame == segments.items[end].frame &&
               is_over(&segments.items[start - 1], stack, top_too))
            start--;
        for (size_t left = end - start + 1; left; left--) {
            settle(&segments.items[start], stack, true);
            forget(start);
        }
        end = start;
    }
}

void rr_segment_open(rb_trace_arg_t *event, rr_variable variable, VALUE outcomes, bool tail) {
    const rr_vm_stack *stack = rr_vm_stack_of(event);
    rr_segments_before_write(stack, variable);
    if (segments.count == OPEN_MOST) {
        rr_add_note("watch_overflow",
                    "Over %d watched assignments were under way at once; the oldest were not followed.",
                    OPEN_MOST);
        forget(0);
    }
    segment open = {
        .variable = variable,
        .last = rr_variable_read(variable),
        .outcomes = outcomes,
        .fiber = rb_fiber_current(),
        .owner = rb_tracearg_defined_class(event),
        .method = rb_tracearg_method_id(event),
        .stack = stack,
        .frame = stack->top,
        .code = stack->top->code,
        .owed_write = Qnil,
        .owed_value = Qnil,
    };
    if (tail) {
        open.site = rr_alloc(sizeof *open.site);
        rr_site_capture_all(open.site, stack, NULL);
    }
    *RR_PUSH(segments) = open;
}

static void forget_all(void) {
    while (segments.count) forget(segments.count - 1);
}

void rr_segments_finish(void) {
    for (size_t at = segments.count; at--;) settle(&segments.items[at], rr_vm_stack_current(), true);
    forget_all();
}

static void mark(void *unused) {
    (void)unused;
    for (size_t at = 0; at < segments.count; at++) {
        const segment *open = &segments.items[at];
        const VALUE objects[] = {open->variable.holder, open->last,       open->outcomes,
                                 open->fiber,           open->owner,      open->method,
                                 (VALUE)open->code,     open->owed_write, open->owed_value};
        for (size_t object = 0; object < RR_COUNT(objects); object++) rb_gc_mark(objects[object]);
    }
}

static void define(VALUE native) {
    (void)native;
    static const rb_data_type_t type = {.wrap_struct_name = "rrtrace/segments", .function = {.dmark = mark}};
    rr_vm_watch_gc(&type);
}

/* The parent records what was under way at a fork. */
const rr_source rr_source_segments = {.define = define, .forked = forget_all};
