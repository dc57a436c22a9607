#include "made_up.h"

#include <stdio.h>
#include <unistd.h>

#include "support/check.h"
#include "trace/read/open.h"
#include "trace/write/stream.h"
#include "wire/details.h"

static const struct {
    rr_kind kind;
    const char *text, *path;
} NAMES[] = {
    {RR_KIND_CALL, "Order#total", "app/order.rb"},
    {RR_KIND_CALL, "Shop::Cart#請求書🧾", "app/cart.rb"},
    {RR_KIND_CALL, "Rack::Utils.escape", "/lib/gems/rack-3.0.0/lib/rack/utils.rb"},
    {RR_KIND_CALL, "Net::HTTP#get", "/usr/lib/ruby/3.1.0/net/http.rb"},
    {RR_KIND_C_CALL, "Array#each", ""},
    {RR_KIND_CALL, "Report#rare", "app/report.rb"},
    {RR_KIND_SYSCALL, "read", ""},
    {RR_KIND_GC, "minor", ""},
    {RR_KIND_RAISE, "KeyError", ""},
    {RR_KIND_MARK, "tab\t\x1b[2Jمرحبا", ""},
    {RR_KIND_GAP, "the ring was full", ""},
    {RR_KIND_STATE, "running", ""},
    {RR_KIND_STATE, "ready", ""},
};
enum { COMMON = 5, RARE = 5, LEAVES = 6, INSTANTS = 8, RUNNING = 11, READY = 12 };

typedef struct {
    rr_stack stack;
    int32_t top;
} made_up_track;

typedef struct {
    rr_stream stream;
    made_up_track *tracks; /* for each thread, its states and then its fibers */
    unsigned *fiber_of, thread;
} made_up_process;

typedef struct {
    made_up_plan plan;
    made_up made;
    int64_t time;
} maker;

void wake_nobody(void) {}

static void enter(maker *m, made_up_process *p, made_up_track *t, uint32_t name) {
    bool instant = name >= INSTANTS && name < RUNNING;
    *RR_PUSH(m->made.spans) =
        (true_span){m->time, m->time, name, t->stack.track, (uint32_t)t->stack.open.count, t->top, instant};
    uint8_t room[64];
    rr_details details = RR_DETAILS_IN(room);
    if (name >= RARE && name < RUNNING) rr_details_name(&details, "method", RARE);
    rr_stream_use(&p->stream, &t->stack);
    if (instant) {
        rr_stream_instant(&p->stream, m->time, name, 0, rr_details_bytes(&details));
        return;
    }
    rr_stream_enter_with(&p->stream, m->time, name, 0, rr_details_bytes(&details));
    t->top = (int32_t)m->made.spans.count - 1;
}

static void leave(maker *m, made_up_process *p, made_up_track *t) {
    true_span *span = &m->made.spans.items[t->top];
    uint8_t room[64];
    rr_details details = RR_DETAILS_IN(room);
    if (span->name == LEAVES) rr_details_int(&details, "result", 7);
    rr_stream_use(&p->stream, &t->stack);
    rr_stream_leave_with(&p->stream, m->time, 0, rr_details_bytes(&details));
    span->end = m->time;
    t->top = span->parent;
}

static made_up_track *states_of(const maker *m, const made_up_process *p) {
    return &p->tracks[p->thread * (m->plan.fibers + 1)];
}

static made_up_track *calls_of(const maker *m, const made_up_process *p) {
    return states_of(m, p) + 1 + p->fiber_of[p->thread];
}

static void set_state(maker *m, made_up_process *p, uint32_t name) {
    if (states_of(m, p)->top >= 0) leave(m, p, states_of(m, p));
    enter(m, p, states_of(m, p), name);
}

static void set_paused(maker *m, made_up_process *p, bool paused) {
    rr_stream_use(&p->stream, &calls_of(m, p)->stack);
    rr_stream_pause(&p->stream, m->time, paused);
}

static void step(maker *m, made_up_process *p) {
    made_up_track *t = calls_of(m, p);
    bool in_leaf = t->top >= 0 && m->made.spans.items[t->top].name >= LEAVES;
    size_t depth = t->stack.open.count;
    uint64_t roll = random_below(20000);
    m->time += 1 + (int64_t)random_below(random_one_in(30000) ? 20000000 : 200);
    if (!in_leaf && roll < 2 && m->plan.threads > 1) {
        set_state(m, p, READY);
        p->thread = (p->thread + 1 + random_below(m->plan.threads - 1)) % m->plan.threads;
        set_state(m, p, RUNNING);
    } else if (!in_leaf && roll < 4 + m->plan.fibers && m->plan.fibers > 1) {
        set_paused(m, p, true);
        p->fiber_of[p->thread] = random_below(m->plan.fibers);
        set_paused(m, p, false);
    } else if (!in_leaf && roll >= 19988) {
        enter(m, p, t, RARE + random_below(roll == 19999 ? RUNNING - RARE : RUNNING - RARE - 1));
    } else if (!in_leaf && depth < m->plan.depth &&
               ((m->plan.one_loop && depth == 1) || random_below(m->plan.depth) >= depth * 3 / 4)) {
        enter(m, p, t, random_below(COMMON));
    } else {
        leave(m, p, t);
    }
}

static void begin_process(maker *m, made_up_process *p, rr_writer *writer, uint32_t pid) {
    uint32_t id = rr_writer_process(writer, pid, (rr_bytes){0});
    rr_stream_init(&p->stream, writer, id, 0);
    p->tracks = rr_alloc(sizeof(made_up_track) * m->plan.threads * (m->plan.fibers + 1));
    p->fiber_of = rr_alloc(sizeof(unsigned) * m->plan.threads);
    for (unsigned n = 0; n < m->plan.threads; n++) {
        uint32_t thread = rr_writer_thread(writer, id, n + 1);
        p->thread = n;
        for (unsigned fiber = 0; fiber <= m->plan.fibers; fiber++)
            states_of(m, p)[fiber] =
                (made_up_track){{.track = rr_writer_track(writer, thread, fiber == 0,
                                                          fiber ? n * m->plan.fibers + fiber : 0)},
                                -1};
    }
    set_state(m, p, RUNNING);
}

static void end_process(maker *m, made_up_process *p) {
    size_t tracks = (size_t)m->plan.threads * (m->plan.fibers + 1);
    for (made_up_track *t = p->tracks; t < p->tracks + tracks; t++)
        for (; t->top >= 0; m->time++) leave(m, p, t);
    rr_stream_end(&p->stream, m->time);
    for (size_t i = 0; i < tracks; i++) rr_stack_free(&p->tracks[i].stack);
    free(p->tracks);
    free(p->fiber_of);
}

made_up made_up_trace(made_up_plan plan) {
    maker m = {.plan = plan, .made.path = "/tmp/rrtrace-made-up-XXXXXX"};
    int fd = mkstemp(m.made.path);
    rr_writer *writer = rr_writer_new(fd, 0);
    for (size_t i = 0; i < RR_COUNT(NAMES); i++)
        rr_writer_name(writer, NAMES[i].kind, rr_bytes_of(NAMES[i].text), rr_bytes_of(NAMES[i].path), 1);
    made_up_process *processes = rr_alloc(plan.processes * sizeof *processes);
    for (unsigned i = 0; i < plan.processes; i++) begin_process(&m, &processes[i], writer, 100 + i);
    for (size_t event = 1; event <= plan.events; event++) {
        made_up_process *p = &processes[random_below(plan.processes)];
        step(&m, p);
        p->stream.meta.records++;
        if (plan.flush_every && event % plan.flush_every == 0) rr_stream_flush(&p->stream);
    }
    m.time++;
    for (unsigned i = 0; i < plan.processes; i++) end_process(&m, &processes[i]);
    free(processes);
    if (rr_writer_close(writer) != 0 || close(fd) != 0) abort();
    return m.made;
}

rr_trace *made_up_open(const made_up *made) {
    rr_error error;
    rr_trace *trace = rr_trace_open(made->path, &error);
    if (trace) return trace;
    rr_say("%s", error.message);
    abort();
}

void made_up_free(made_up *made) {
    unlink(made->path);
    free(made->spans.items);
}
