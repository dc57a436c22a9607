#include "sources/allocations/followed.h"

#include "capture/names.h"
#include "sources/allocations/events.h"
#include "vm/heap.h"

typedef struct {
    VALUE object;
    uint64_t number; /* its place among the recorded allocations */
    uint64_t bytes;  /* the most that it has been seen to hold; 0 until it has been recorded */
    uint32_t name, stack;
} followed;

/* The old come first, since a minor GC cannot free them, and then the others that have outlived a GC. */
static RR_ARRAY(followed) objects;
static size_t old_count, survivor_count;

/* Nothing can be recorded inside the GC without the risk of dropping it. */
typedef struct {
    bool is_new;
    uint32_t name, stack;
    uint64_t bytes;
} increase;

static RR_ARRAY(increase) increases;
static rr_interner stacks;
static size_t stack_bytes_in_use;

static bool following, census_due, exiting;
static const rr_vm_job *job;
static uint32_t weight;
static uint64_t recorded, recorded_at_exit;
static size_t markings_seen, freed_before_marking;
static struct { VALUE state, marking, major_by, freed; } symbols;

static void forget_objects(void) {
    objects.count = old_count = survivor_count = 0;
}

static bool is_marking(void) {
    return rb_gc_latest_gc_info(symbols.state) == symbols.marking;
}

/* The VM skips the hook for a GC that another profiler's hook brings on. Any address may then be stale. A
 * marking that is under way has freed nothing, and nor has one that the VM gave up at the exit. */
static bool saw_every_gc(void) {
    size_t missed = rb_gc_count() - markings_seen;
    return missed == 0 ||
           (missed == 1 && (is_marking() || rb_gc_stat(symbols.freed) == freed_before_marking));
}

static void lose_track(void) {
    if (objects.count)
        rr_add_note("objects_lost",
                    "A GC ran without rrtrace's hook, so the objects that were made before it "
                    "are missing from what is still alive.");
    forget_objects();
}

static void note_growth(followed *entry, uint64_t bytes) {
    if (bytes <= entry->bytes) return;
    recorded += !entry->bytes;
    *RR_PUSH(increases) = (increase){!entry->bytes, entry->name, entry->stack, bytes - entry->bytes};
    entry->bytes = bytes;
}

/* The size of any other comes from code that may not be meant to run inside the GC. */
static bool is_plain(VALUE object) {
    enum ruby_value_type type = RB_BUILTIN_TYPE(object);
    return (type == T_STRING || type == T_ARRAY || type == T_HASH || type == T_OBJECT) &&
           RBASIC_CLASS(object);
}

static void on_marking_end(VALUE data, rb_trace_arg_t *event) {
    (void)data, (void)event;
    if (!following) return;
    if (rb_gc_count() != markings_seen + 1 || !rr_vm_marks_read()) lose_track();
    markings_seen = rb_gc_count();
    bool major = !NIL_P(rb_gc_latest_gc_info(symbols.major_by));
    if (major) old_count = 0;
    size_t kept = old_count;
    for (size_t at = old_count; at < objects.count; at++) {
        followed entry = objects.items[at];
        if (!rr_vm_is_marked(entry.object)) {
            if (is_plain(entry.object)) note_growth(&entry, rb_obj_memsize_of(entry.object));
        } else if (rr_vm_is_old(entry.object)) {
            objects.items[kept++] = objects.items[old_count];
            objects.items[old_count++] = entry;
        } else {
            objects.items[kept++] = entry;
        }
    }
    rr_vm_marks_read();
    objects.count = survivor_count = kept;
    census_due |= major;
    if (census_due || increases.count) rr_vm_job_request(job);
}

static void on_marking(void *unused) {
    (void)unused;
    if (following && rb_during_gc()) freed_before_marking = rb_gc_stat(symbols.freed);
}

static void on_compaction(void *unused) {
    (void)unused;
    if (!following) return;
    if (rb_gc_count() != markings_seen) lose_track();
    for (size_t at = 0; at < objects.count; at++)
        objects.items[at].object = rb_gc_location(objects.items[at].object);
}

static void catch_up(void) {
    if (!saw_every_gc()) lose_track();
    markings_seen = rb_gc_count() - is_marking();
}

void rr_followed_add(VALUE object, uint32_t name, rr_bytes stack) {
    uint64_t bytes = rb_objspace_internal_object_p(object) ? 0 : rb_obj_memsize_of(object);
    if (bytes) rr_emit_allocation(name, bytes, weight, stack);
    if (!following) return;
    if (rb_gc_count() != markings_seen) catch_up();
    uint32_t last = objects.count ? objects.items[objects.count - 1].stack : 0;
    bool same = objects.count && rr_bytes_equal(rr_interned(&stacks, last), stack);
    recorded += bytes != 0;
    *RR_PUSH(objects) = (followed){object, recorded, bytes, name, same ? last : rr_intern(&stacks, stack)};
}

static void report_growth(void) {
    for (size_t at = 0; at < increases.count; at++) {
        increase found = increases.items[at];
        (found.is_new ? rr_emit_allocation : rr_emit_growth)(found.name, found.bytes, weight,
                                                             rr_interned(&stacks, found.stack));
    }
    increases.count = 0;
}

/* Most stacks are those of objects that have died. */
static void drop_unused_stacks(void) {
    enum { SPARE = 1 << 20 };
    if (stacks.bytes.size < 2 * stack_bytes_in_use + SPARE + objects.count * sizeof(followed)) return;
    rr_interner used = {0};
    for (size_t at = 0; at < objects.count; at++)
        objects.items[at].stack = rr_intern(&used, rr_interned(&stacks, objects.items[at].stack));
    rr_interner_free(&stacks);
    stacks = used;
    stack_bytes_in_use = stacks.bytes.size;
}

/* A String that has come to share its text counts for nothing by itself, and still keeps that text alive. */
static uint64_t measure(followed *entry) {
    uint64_t bytes = rb_obj_memsize_of(entry->object);
    note_growth(entry, bytes);
    if (!RB_TYPE_P(entry->object, T_STRING)) return bytes;
    return RR_MAX(bytes, RR_MIN(entry->bytes, (uint64_t)RSTRING_LEN(entry->object)));
}

static void take_census(bool after_major_gc) {
    catch_up();
    rr_census census = {.weight = weight, .after_major_gc = after_major_gc};
    for (size_t at = 0; at < objects.count; at++) {
        if (rb_objspace_internal_object_p(objects.items[at].object)) continue;
        uint64_t bytes = measure(&objects.items[at]);
        const followed *entry = &objects.items[at];
        if (at < survivor_count) rr_census_add(&census, entry->name, entry->stack, entry->number, bytes);
    }
    census.recorded = recorded;
    census_due = false;
    report_growth();
    rr_emit_census(&census, &stacks);
}

void rr_followed_report(void) {
    if (!following) return;
    if (census_due) take_census(true);
    report_growth();
    drop_unused_stacks();
}

void rr_followed_census(bool collect) {
    if (!following) return;
    if (exiting) {
        if (recorded == recorded_at_exit || !saw_every_gc()) return;
        rr_vm_remove_hook(on_marking_end);
        rr_vm_add_hook(on_marking_end, RUBY_INTERNAL_EVENT_GC_END_MARK);
    }
    catch_up();
    if (collect && !RTEST(rb_gc_disable())) {
        rb_gc_enable();
        size_t before = rb_gc_count();
        rb_gc();
        /* A finalizer may have let the job take it. */
        if (rb_gc_count() != before && !census_due) return;
    }
    if (following) take_census(census_due);
}

/* The VM removes all hooks once the at_exit blocks have run, and the trace stops only after that. */
void rr_followed_at_exit(void) {
    rr_followed_census(true);
    exiting = following;
    recorded_at_exit = recorded;
}

void rr_followed_start(uint32_t each_weight, const rr_vm_job *reporter) {
    static const rb_data_type_t watcher = {
        "rrtrace followed objects", {.dmark = on_marking, .dcompact = on_compaction}, .flags = 0};
    if (!job) {
        symbols.state = ID2SYM(rb_intern("state"));
        symbols.marking = ID2SYM(rb_intern("marking"));
        symbols.major_by = ID2SYM(rb_intern("major_by"));
        symbols.freed = rr_vm_gc_stat_key("total_freed_objects");
        rr_vm_marks_prepare();
        rr_vm_watch_gc(&watcher);
    }
    job = reporter;
    weight = each_weight;
    recorded = 0;
    rr_vm_add_hook(on_marking_end, RUBY_INTERNAL_EVENT_GC_END_MARK);
    markings_seen = rb_gc_count() - is_marking();
    following = true;
}

void rr_followed_forget(void) {
    forget_objects();
    free(objects.items);
    free(increases.items);
    memset(&objects, 0, sizeof objects);
    memset(&increases, 0, sizeof increases);
    rr_interner_free(&stacks);
    stack_bytes_in_use = recorded = 0;
    census_due = exiting = false;
}

void rr_followed_stop(void) {
    if (following) rr_vm_remove_hook(on_marking_end);
    following = false;
    rr_followed_forget();
}
