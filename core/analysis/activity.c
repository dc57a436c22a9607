#include "analysis/activity.h"

#include "analysis/describe.h"
#include "base/text.h"

static const struct {
    rr_kind kind;
    rr_role role;
    const char *text;
} KNOWN[] = {
    {RR_KIND_STATE, RR_ROLE_READY, "ready"},
    {RR_KIND_STATE, RR_ROLE_SUSPENDED, "suspended"},
    {RR_KIND_CALL, RR_ROLE_SYNCHRONIZE, "Thread::Mutex#synchronize"},
    {RR_KIND_CALL, RR_ROLE_SYNCHRONIZE, "Monitor#synchronize"},
    {RR_KIND_CALL, RR_ROLE_SYNCHRONIZE, "Monitor#mon_synchronize"},
    {RR_KIND_CALL, RR_ROLE_LOCK, "Thread::Mutex#lock"},
    {RR_KIND_CALL, RR_ROLE_LOCK, "Monitor#enter"},
    {RR_KIND_CALL, RR_ROLE_LOCK, "Monitor#mon_enter"},
    {RR_KIND_CALL, RR_ROLE_UNLOCK, "Thread::Mutex#unlock"},
    {RR_KIND_CALL, RR_ROLE_UNLOCK, "Monitor#exit"},
    {RR_KIND_CALL, RR_ROLE_UNLOCK, "Monitor#mon_exit"},
    {RR_KIND_CALL, RR_ROLE_WAITER, "Kernel#sleep"},
    {RR_KIND_CALL, RR_ROLE_WAITER, "Kernel.sleep"},
    {RR_KIND_CALL, RR_ROLE_WAITER, "Thread#join"},
    {RR_KIND_CALL, RR_ROLE_WAITER, "Thread#value"},
    {RR_KIND_CALL, RR_ROLE_WAITER, "Thread.stop"},
    {RR_KIND_CALL, RR_ROLE_WAITER, "Thread::Mutex#sleep"},
    {RR_KIND_CALL, RR_ROLE_WAITER, "Thread::ConditionVariable#wait"},
    {RR_KIND_CALL, RR_ROLE_WAITER, "Thread::Queue#pop"},
    {RR_KIND_CALL, RR_ROLE_WAITER, "Thread::SizedQueue#pop"},
    {RR_KIND_CALL, RR_ROLE_WAITER, "Thread::SizedQueue#push"},
    {RR_KIND_CALL, RR_ROLE_WAITER, "Process.wait"},
    {RR_KIND_CALL, RR_ROLE_WAITER, "Process.wait2"},
    {RR_KIND_CALL, RR_ROLE_WAITER, "Process.waitall"},
    {RR_KIND_CALL, RR_ROLE_WAITER, "Process.waitpid"},
    {RR_KIND_CALL, RR_ROLE_WAITER, "Process.waitpid2"},
    {RR_KIND_CALL, RR_ROLE_WAITER, "Kernel#system"},
    {RR_KIND_CALL, RR_ROLE_WAITER, "Kernel#`"},
    {RR_KIND_CALL, RR_ROLE_WAITER, "Ractor#take"},
    {RR_KIND_CALL, RR_ROLE_WAITER, "Ractor.receive"},
    {RR_KIND_CALL, RR_ROLE_WAITER, "Ractor.select"},
    {RR_KIND_SYSCALL, RR_ROLE_CONDITION, "pthread_cond_wait"},
    {RR_KIND_SYSCALL, RR_ROLE_CONDITION, "pthread_cond_timedwait"},
    {RR_KIND_SYSCALL, RR_ROLE_CONDITION, "futex"},
    {RR_KIND_SYSCALL, RR_ROLE_POLL, "poll"},
    {RR_KIND_SYSCALL, RR_ROLE_POLL, "ppoll"},
    {RR_KIND_SYSCALL, RR_ROLE_POLL, "select"},
};

static bool does_io(const char *name) {
    static const char *const starts[] = {"IO#",         "IO.",           "File#",     "File.",
                                         "Kernel#gets", "Kernel#select", "TCPServer#"};
    for (size_t at = 0; at < RR_COUNT(starts); at++)
        if (rr_starts_with(name, starts[at])) return true;
    return strstr(name, "Socket") != NULL;
}

/* Methods move between C and Ruby from one version to the next, so either kind fits. In a trace without C
 * calls, a lock's block can sleep with no callee to show that it has got the lock, so no method is known
 * there. */
static rr_role role_of(const rr_name *name, bool sees_c_calls, bool sees_syscalls) {
    rr_kind kind = !rr_kind_is_call(name->kind) ? name->kind : sees_c_calls ? RR_KIND_CALL : RR_KIND_UNKNOWN;
    for (size_t at = 0; at < RR_COUNT(KNOWN); at++)
        if (KNOWN[at].kind == kind && strcmp(KNOWN[at].text, name->text) == 0) return KNOWN[at].role;
    switch (name->kind) {
    case RR_KIND_STATE: return RR_ROLE_RUNNING;
    case RR_KIND_SYSCALL: return RR_ROLE_SYSCALL;
    case RR_KIND_GC: return RR_ROLE_GC;
    case RR_KIND_STALL: return RR_ROLE_STALL;
    case RR_KIND_C_CALL: return !sees_syscalls && does_io(name->text) ? RR_ROLE_WAITER : RR_ROLE_PLAIN;
    default: return RR_ROLE_PLAIN;
    }
}

static bool runs_ruby_3_1(const rr_process *process) {
    rr_bytes ruby = rr_describe_text(process->details, "ruby");
    size_t at = 0;
    while (at < ruby.size && (ruby.data[at] < '0' || ruby.data[at] > '9')) at++;
    return ruby.size - at > 4 && memcmp(ruby.data + at, "3.1.", 4) == 0;
}

void rr_activities_init(rr_activities *all, const rr_trace *trace, rr_wait_callback *on_wait, void *context) {
    *all = (rr_activities){.trace = trace,
                           .roles = rr_alloc(trace->names.count),
                           .tops = rr_alloc(trace->tracks.count * sizeof(rr_span *)),
                           .threads = rr_alloc(trace->threads.count * sizeof *all->threads),
                           .processes = rr_alloc(trace->processes.count * sizeof *all->processes),
                           .quiet_track = RR_NOBODY,
                           .on_wait = on_wait,
                           .context = context};
    bool sees_syscalls = false, sees_gvl = false;
    for (size_t at = 0; at < trace->names.count; at++) {
        sees_syscalls |= trace->names.items[at].kind == RR_KIND_SYSCALL;
        all->sees_c_calls |= trace->names.items[at].kind == RR_KIND_C_CALL;
    }
    for (size_t at = 0; at < trace->names.count; at++) {
        all->roles[at] = (uint8_t)role_of(&trace->names.items[at], all->sees_c_calls, sees_syscalls);
        sees_gvl |= all->roles[at] == RR_ROLE_READY;
    }
    for (size_t at = 0; at < trace->threads.count; at++)
        all->threads[at] = (rr_thread_activity){.track = RR_NOBODY, .state = RR_ROLE_RUNNING};
    for (size_t at = 0; at < trace->processes.count; at++)
        all->processes[at] =
            (rr_process_activity){.holder = RR_NOBODY,
                                  .collector = RR_NOBODY,
                                  .inferred = !sees_gvl || runs_ruby_3_1(&trace->processes.items[at])};
}

void rr_activities_free(rr_activities *all) {
    free(all->roles);
    free((void *)all->tops);
    free(all->threads);
    free(all->processes);
}

static bool is_leaf(rr_role role) {
    return role >= RR_ROLE_SYSCALL && role <= RR_ROLE_STALL;
}

/* GC can make a system call, but leaves nest no deeper than that; the bound is for forged files. */
enum { MOST_LEAVES = 4 };

rr_span *rr_activities_call(const rr_activities *all, rr_span *top) {
    for (int steps = 0; top && steps < MOST_LEAVES; steps++, top = top->depth ? top - 1 : NULL)
        if (!is_leaf(all->roles[top->name])) return top;
    return NULL;
}

rr_span *rr_activities_leaf(const rr_activities *all, rr_span *top, rr_role role) {
    for (int steps = 0; top && steps < MOST_LEAVES && is_leaf(all->roles[top->name]); steps++) {
        if (all->roles[top->name] == role) return top;
        top = top->depth ? top - 1 : NULL;
    }
    return NULL;
}

bool rr_activities_locking(const rr_activities *all, const rr_span *call) {
    return call && call->callee_ns == 0 &&
           (all->roles[call->name] == RR_ROLE_SYNCHRONIZE || all->roles[call->name] == RR_ROLE_LOCK);
}

/* Without GVL events, "running" only says that no other thread has made a call since this one did. */
static rr_activity infer(const rr_activities *all, const rr_thread_activity *thread, rr_span *top) {
    rr_role role = all->roles[top->name];
    const rr_span *call = rr_activities_call(all, top);
    if (rr_activities_locking(all, call)) return RR_ACTIVITY_BLOCKED;
    if (call && all->roles[call->name] == RR_ROLE_WAITER && !thread->woken) return RR_ACTIVITY_BLOCKED;
    if (role == RR_ROLE_SYSCALL || role == RR_ROLE_POLL) return RR_ACTIVITY_BLOCKED;
    if (thread->state == RR_ROLE_RUNNING)
        return role == RR_ROLE_CONDITION ? RR_ACTIVITY_BLOCKED : RR_ACTIVITY_RUNNING;
    /* With no C calls in the trace, a wait for a lock or a queue looks just the same. */
    return all->sees_c_calls ? RR_ACTIVITY_GVL_WAIT : RR_ACTIVITY_BLOCKED;
}

static rr_activity classify(const rr_activities *all, const rr_thread_activity *thread, bool inferred) {
    rr_span *top = thread->track == RR_NOBODY ? NULL : all->tops[thread->track];
    if (rr_activities_leaf(all, top, RR_ROLE_GC)) return RR_ACTIVITY_GC;
    if (rr_activities_leaf(all, top, RR_ROLE_STALL)) return RR_ACTIVITY_STALL;
    if (thread->state == RR_ROLE_READY) return RR_ACTIVITY_GVL_WAIT;
    if (inferred && top) return infer(all, thread, top);
    bool blocked = thread->state == RR_ROLE_SUSPENDED || (top && is_leaf(all->roles[top->name]));
    return blocked ? RR_ACTIVITY_BLOCKED : RR_ACTIVITY_RUNNING;
}

/* Brings the clocks up to `time`, and reports the thread's wait so far. A span that was carried over a
 * damaged chunk starts in the past, so time is not let go back. */
static void catch_up(rr_activities *all, rr_thread_activity *thread, rr_process_activity *process,
                     int64_t time) {
    time = RR_MAX(time, process->now);
    if (process->collector != RR_NOBODY) process->gc_ns += time - process->now;
    process->now = time;
    rr_span *top = thread->track == RR_NOBODY ? NULL : all->tops[thread->track];
    if (thread->activity != RR_ACTIVITY_RUNNING && top && time > thread->since)
        all->on_wait(all->context, thread, top, time - thread->since,
                     thread->activity == RR_ACTIVITY_GVL_WAIT ? process->gc_ns - thread->gc_before : 0);
    thread->since = time;
    thread->gc_before = process->gc_ns;
}

void rr_activities_change(rr_activities *all, rr_span *span, bool entering) {
    const rr_track *track = &all->trace->tracks.items[span->track];
    rr_thread_activity *thread = &all->threads[track->thread];
    rr_process_activity *process = &all->processes[all->trace->threads.items[track->thread].process];
    rr_role role = all->roles[span->name];
    rr_span *parent = span->depth ? span - 1 : NULL;
    all->tops[span->track] = entering ? parent : span;
    catch_up(all, thread, process, entering ? span->start : span->end);
    all->tops[span->track] = entering ? span : parent;

    if (role >= RR_ROLE_RUNNING) {
        thread->state = entering ? role : RR_ROLE_RUNNING;
        if (entering && role == RR_ROLE_RUNNING)
            process->holder = track->thread;
        else if (process->holder == track->thread)
            process->holder = RR_NOBODY;
    } else if (is_leaf(role)) {
        if (thread->track == RR_NOBODY || track->fiber) thread->track = span->track;
        if (role == RR_ROLE_GC) process->collector = entering ? span->track : RR_NOBODY;
        if (!entering && (role == RR_ROLE_POLL || role == RR_ROLE_CONDITION)) thread->woken = true;
    } else {
        /* Only a thread that has the GVL makes calls, whatever states were lost. */
        thread->track = span->track;
        thread->state = RR_ROLE_RUNNING;
        thread->woken = false;
        process->holder = track->thread;
    }
    thread->activity = classify(all, thread, process->inferred);
    bool quiet = role < RR_ROLE_SYSCALL && thread->activity == RR_ACTIVITY_RUNNING;
    all->quiet_track = quiet ? span->track : RR_NOBODY;
}

void rr_activities_pause(rr_activities *all, uint32_t track, int64_t time, bool paused) {
    rr_thread_activity *thread = &all->threads[all->trace->tracks.items[track].thread];
    rr_process_activity *process = &all->processes[rr_trace_thread_of(all->trace, track)->process];
    catch_up(all, thread, process, time);
    if (!paused || thread->track == track) thread->track = paused ? RR_NOBODY : track;
    thread->activity = classify(all, thread, process->inferred);
    all->quiet_track = RR_NOBODY;
}
