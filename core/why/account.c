#include "why/account.h"

#include "analysis/describe.h"
#include "base/text.h"
#include "why/unit.h"

/* A shorter wait may lie between two ticks of the sampler, and then has no sample of its own. */
enum { LONG_WAIT_NS = 3000000, LONGEST_VOTE_NS = 1000000000, MOST_HELD = 64 };

static uint32_t track_of(const rr_account *account) {
    return account->track != RR_NOBODY ? account->track
                                       : account->scene->activities.threads[account->thread].track;
}

static void add_period(const rr_account *account, rr_why_periods *periods, int64_t start, int64_t end) {
    if (account->scene->keeps_periods) rr_why_periods_add(periods, (rr_why_period){start, end});
}

/* Frees the periods. */
static rr_ledger_entry *enter(rr_account *account, rr_reason reason, uint32_t subject, uint32_t site,
                              int64_t ns, uint64_t count, rr_why_periods *periods) {
    rr_ledger_entry *entry = rr_ledger_at(&account->ledger, reason, subject, site);
    entry->ns += ns;
    entry->count += count;
    rr_why_periods_add_all(&entry->periods, periods);
    free(periods->items);
    *periods = (rr_why_periods){0};
    return entry;
}

static rr_position within_unit(rr_position position, uint32_t outer) {
    if (position.require_depth <= outer) position.require_depth = position.loading = 0;
    return position;
}

static bool only_yields(const char *method) {
    static const char *const loops[] = {"#times", "#each", "#map", "#loop", "#upto", "#step"};
    const char *name = strrchr(method, '#');
    for (size_t at = 0; name && at < RR_COUNT(loops); at++)
        if (strcmp(name, loops[at]) == 0) return true;
    return false;
}

/* What the user's line called, unless the user's own method says more. */
static uint32_t running_subject(rr_account *account, const rr_position *position, uint32_t site) {
    rr_scene *scene = account->scene;
    const rr_name *names = scene->trace->names.items;
    if (!site)
        return position->library ? rr_scene_origin(scene, names[position->library - 1].path)
                                 : rr_vocabulary_name(&scene->words, position->top);
    if (site != position->own || !position->callee) return 0;
    const rr_name *callee = &names[position->callee - 1];
    bool telling =
        callee->kind == RR_KIND_FRAME
            ? (position->callee == position->top && !only_yields(callee->text)) || position->library != site
            : rr_path_is_absolute(callee->path);
    return telling ? rr_vocabulary_name(&scene->words, position->callee) : 0;
}

static void enter_running(rr_account *account, const rr_position *position, uint32_t site, int64_t ns,
                          rr_why_periods *periods) {
    if (position->require_depth) {
        enter(account, RR_REASON_LOAD, rr_loading_subject(account->scene, position), site, ns, 0, periods);
        return;
    }
    if (rr_map_get(&account->ledger.wrappers, site)) site = 0;
    rr_ledger_entry *entry =
        enter(account, RR_REASON_CPU, running_subject(account, position, site), site, ns, 0, periods);
    if (position->use == RR_LIBRARY_DATABASE) entry->database_ns += ns;
}

static void enter_wait(rr_account *account, rr_wait *wait) {
    uint32_t subject;
    rr_reason reason = rr_wait_reason(account->scene, wait, &subject);
    uint64_t count = reason == RR_REASON_HTTP || reason == RR_REASON_LOAD ? 0 : wait->count;
    rr_ledger_entry *entry = enter(account, reason, subject, wait->site, wait->ns, count, &wait->periods);
    if (!wait->initializer || entry->aside) return;
    rr_buffer aside = {0};
    rr_buffer_printf(&aside, "in the initializer %s",
                     rr_vocabulary_string(&account->scene->words, wait->initializer));
    entry->aside = rr_vocabulary_take(&account->scene->words, &aside);
}

static void enter_all_waits(rr_account *account) {
    for (size_t at = 0; at < account->waits.count; at++) enter_wait(account, &account->waits.items[at]);
    account->waits.count = 0;
}

static bool is_short(const rr_wait *wait) {
    return wait->count > 1 || wait->ns < LONG_WAIT_NS;
}

/* Short waits in one system call are kept together until a sample falls in one of them. */
static void end_wait(rr_account *account) {
    if (!account->waiting) return;
    account->waiting = false;
    rr_wait *last = &account->waits.items[account->waits.count - 1];
    for (rr_wait *like = account->waits.items; is_short(last) && like < last; like++) {
        if (!is_short(like) || like->call != last->call) continue;
        if (like->subject != last->subject) like->subject = 0;
        like->ns += last->ns;
        like->count++;
        like->fresh = true;
        rr_why_periods_add_all(&like->periods, &last->periods);
        free(last->periods.items);
        account->waits.count--;
        break;
    }
    if (!account->scene->sampled || account->waits.count > MOST_HELD) enter_all_waits(account);
}

static void add_blocked(rr_account *account, int64_t time, bool inferred) {
    rr_scene *scene = account->scene;
    uint32_t track = track_of(account);
    const rr_layer *layer = rr_scene_top(scene, track);
    if (!account->waiting)
        *RR_PUSH(account->waits) = (rr_wait){within_unit(layer->position, account->outer_call),
                                             layer->site,
                                             layer->initializer,
                                             .after_child = scene->threads[account->thread].awaits_child,
                                             .inferred = inferred,
                                             .fresh = true,
                                             .start = account->since,
                                             .count = 1};
    account->waiting = true;
    rr_wait *wait = &account->waits.items[account->waits.count - 1];
    wait->ns += time - account->since;
    add_period(account, &wait->periods, account->since, time);
    const rr_span *call = layer->meaning == RR_MEANS_SYSCALL ? scene->activities.tops[track] : NULL;
    if (!call || time - call->start <= wait->call_ns) return;
    rr_detail fd;
    if (wait->call != call->name + 1)
        wait->on_descriptor = rr_details_find(call->details, "fd", RR_DETAIL_INT, &fd);
    wait->call = call->name + 1;
    wait->call_ns = time - call->start;
    wait->subject = scene->threads[account->thread].subject;
}

static void settle(rr_account *account, rr_debt *debt, const rr_position *position) {
    if (debt->reason == RR_REASON_CPU)
        enter_running(account, position, debt->site, debt->ns, &debt->periods);
    else
        enter(account, debt->reason, debt->subject, debt->site, debt->ns, debt->count, &debt->periods);
}

static void settle_all(rr_account *account) {
    for (size_t at = 0; at < account->debts.count; at++)
        settle(account, &account->debts.items[at], &account->running_at);
    account->debts.count = 0;
}

static rr_debt *debt_for(rr_account *account, rr_reason reason, uint32_t thread) {
    for (size_t at = 0; at < account->debts.count; at++)
        if (account->debts.items[at].reason == reason && account->debts.items[at].thread == thread)
            return &account->debts.items[at];
    rr_debt *debt = RR_PUSH(account->debts);
    *debt = (rr_debt){reason, .thread = thread};
    return debt;
}

/* `thread` is the one that ran, or RR_NOBODY. */
static void add_debt(rr_account *account, int64_t time, rr_reason reason, uint32_t thread) {
    rr_scene *scene = account->scene;
    bool own = thread == account->thread, known = thread != RR_NOBODY;
    const rr_layer *layer = rr_scene_top(scene, own     ? track_of(account)
                                                : known ? scene->activities.threads[thread].track
                                                        : RR_NOBODY);
    rr_debt *debt = debt_for(account, reason, thread);
    if (known && !own) debt->subject = rr_scene_mention(scene, thread);
    debt->site = known && !own && scene->sampled ? scene->threads[thread].sampled_site : layer->site;
    debt->ns += time - account->since;
    debt->count += reason != account->last;
    add_period(account, &debt->periods, account->since, time);
    if (reason == RR_REASON_CPU) account->running_at = within_unit(layer->position, account->outer_call);
    if (!scene->sampled || account->debts.count > MOST_HELD) settle_all(account);
}

static void vote(rr_layer *owner, uint32_t site, int64_t ns) {
    owner->lead_ns += site == owner->leading_site ? ns : -ns;
    if (owner->lead_ns >= 0) return;
    owner->leading_site = site;
    owner->lead_ns = -owner->lead_ns;
}

/* A file that sleeps or waits for a server as it loads is slow for that reason. */
static bool owner_takes(const rr_account *account, const rr_layer *owner, int64_t time, bool blocked) {
    if (!blocked || (owner->meaning != RR_MEANS_LOAD && owner->meaning != RR_MEANS_INITIALIZER)) return true;
    const rr_span *top = account->scene->activities.tops[track_of(account)];
    rr_role role = top ? account->scene->activities.roles[top->name] : RR_ROLE_PLAIN;
    if (role == RR_ROLE_SYSCALL && rr_scene_is_at_file(account->scene, account->thread)) return true;
    return role != RR_ROLE_POLL && role != RR_ROLE_CONDITION && !account->waiting &&
           time - account->since < LONG_WAIT_NS;
}

static void count_allocations(rr_account *account) {
    for (size_t at = 0; at < account->allocated.capacity; at++) {
        const rr_map_entry *site = &account->allocated.entries[at];
        if (site->value)
            rr_ledger_at(&account->ledger, RR_REASON_GC_ALLOCATED, 0, (uint32_t)site->key)->count +=
                site->value;
    }
    rr_map_free(&account->allocated);
    account->allocated = (rr_map){0};
}

/* Ruby 3.1 does not report the GVL, and without C calls its activities cannot tell who runs. A thread is
 * known to have had the GVL between two events of its own that need it. */
static rr_activity infer(const rr_account *account, int64_t time, uint32_t thread, bool runs) {
    const rr_scene *scene = account->scene;
    const rr_scene_process *process = &scene->processes[account->process];
    if (process->runner == RR_NOBODY) return RR_ACTIVITY_RUNNING;
    if (thread != account->thread && runs && thread == process->runner && !scene->threads[thread].in_syscall)
        return RR_ACTIVITY_GVL_WAIT;
    if (process->runner != account->thread && scene->threads[account->thread].woken_at <= process->ran_at)
        return RR_ACTIVITY_BLOCKED;
    bool unsampled = scene->sampled && thread != account->thread && time - account->since > LONG_WAIT_NS;
    return unsampled ? RR_ACTIVITY_BLOCKED : RR_ACTIVITY_RUNNING;
}

static rr_reason charge(rr_account *account, int64_t time, uint32_t thread, bool runs) {
    rr_scene *scene = account->scene;
    const rr_process_activity *process = &scene->activities.processes[account->process];
    rr_activity activity = scene->activities.threads[account->thread].activity;
    rr_layer *owner = rr_scene_owner(scene, track_of(account));
    bool in_syscall = scene->threads[account->thread].in_syscall;
    uint32_t holder = process->holder;
    if (process->inferred && !scene->activities.sees_c_calls && activity < RR_ACTIVITY_GC && !in_syscall) {
        activity = infer(account, time, thread, runs);
        holder = thread;
        /* All that is known is that it did not run, which its span explains better. */
        if (activity == RR_ACTIVITY_GVL_WAIT && owner &&
            (owner->meaning == RR_MEANS_LOCK || owner->meaning == RR_MEANS_POOL))
            activity = RR_ACTIVITY_BLOCKED;
    }
    if (account->paused) activity = RR_ACTIVITY_BLOCKED;

    if (activity == RR_ACTIVITY_GC || (activity == RR_ACTIVITY_GVL_WAIT && process->collector != RR_NOBODY)) {
        if (account->allocated.count) count_allocations(account);
        add_debt(account, time, RR_REASON_GC,
                 activity == RR_ACTIVITY_GC ? account->thread
                                            : scene->trace->tracks.items[process->collector].thread);
        return RR_REASON_GC;
    }
    if (activity == RR_ACTIVITY_GVL_WAIT) {
        rr_reason reason = process->inferred ? RR_REASON_GVL_INFERRED : RR_REASON_GVL;
        add_debt(account, time, reason, holder == account->thread ? RR_NOBODY : holder);
        return reason;
    }
    if (activity != RR_ACTIVITY_STALL && owner &&
        owner_takes(account, owner, time, activity == RR_ACTIVITY_BLOCKED)) {
        owner->ns += time - account->since;
        if (!scene->sampled) vote(owner, rr_scene_top(scene, track_of(account))->site, time - account->since);
        return RR_REASON_QUERIES;
    }
    if (activity == RR_ACTIVITY_STALL || account->paused) {
        rr_reason reason = account->paused ? RR_REASON_AWAY : RR_REASON_TRACER;
        add_debt(account, time, reason, RR_NOBODY);
        return reason;
    }
    if (activity == RR_ACTIVITY_BLOCKED) {
        add_blocked(account, time, process->inferred && !in_syscall);
        return RR_REASON_UNSEEN;
    }
    add_debt(account, time, RR_REASON_CPU, account->thread);
    return RR_REASON_CPU;
}

void rr_account_advance(rr_account *account, int64_t time, uint32_t thread, bool runs) {
    if (time <= account->since) return;
    account->last = charge(account, time, thread, runs);
    account->since = time;
    if (account->last != RR_REASON_UNSEEN) end_wait(account);
}

/* Lists of values differ in length from one run of a query to the next. */
static uint32_t query_text(rr_vocabulary *words, rr_bytes sql) {
    rr_buffer text = {0};
    for (size_t at = 0; at < sql.size; at++) {
        bool list = sql.size - at > 4 && memcmp(sql.data + at, "IN (", 4) == 0;
        size_t end = at + 4;
        while (list && end < sql.size && sql.data[end] && strchr("?$0123456789, ", sql.data[end])) end++;
        if (list && end < sql.size && sql.data[end] == ')') {
            rr_buffer_string(&text, "IN (?)");
            at = end;
        } else if (!strchr(" \t\r\n", sql.data[at])) {
            rr_buffer_byte(&text, sql.data[at]);
        } else if (text.size && text.data[text.size - 1] != ' ') {
            rr_buffer_byte(&text, ' ');
        }
    }
    if (text.size && text.data[text.size - 1] == ' ') text.size--;
    uint32_t id = rr_vocabulary_text(words, rr_buffer_bytes(&text));
    rr_buffer_free(&text);
    return id;
}

static uint32_t held_by(rr_scene *scene, const char *verb, uint32_t holder, uint32_t site) {
    if (!holder) return 0;
    rr_buffer text = {0};
    rr_buffer_printf(&text, "%s by %s", verb, rr_vocabulary_string(&scene->words, holder));
    if (site && !rr_vocabulary_file(&scene->words, site)) {
        const rr_name *name = &scene->trace->names.items[site - 1];
        rr_buffer_printf(&text, " in %s (", rr_method_around(name->text));
        rr_describe_short_place(&text, scene->trace, name);
        rr_buffer_byte(&text, ')');
    }
    return rr_vocabulary_take(&scene->words, &text);
}

static uint32_t holder_of(rr_scene *scene, const rr_span *span) {
    rr_bytes holder = rr_describe_text(span->details, "held_by");
    if (!holder.size) holder = rr_why_argument(span->details, "held_by");
    return held_by(scene, "held", rr_vocabulary_text(&scene->words, holder),
                   rr_position_of_stack(&scene->positions, rr_scene_stack(span, "holder_stack")).own);
}

static rr_ledger_entry *entry_for(rr_account *account, const rr_span *span, const rr_layer *layer) {
    rr_scene *scene = account->scene;
    rr_vocabulary *words = &scene->words;
    rr_reason reason = RR_REASON_LOAD;
    uint32_t subject, site = layer->site;
    if (layer->meaning == RR_MEANS_QUERY) {
        reason = RR_REASON_QUERIES;
        subject = query_text(words, rr_why_argument(span->details, "sql"));
    } else if (layer->meaning == RR_MEANS_HTTP || layer->meaning == RR_MEANS_POOL) {
        reason = layer->meaning == RR_MEANS_HTTP ? RR_REASON_HTTP : RR_REASON_POOL;
        subject = rr_vocabulary_text(
            words, rr_why_argument(span->details, reason == RR_REASON_HTTP ? "host" : "pool"));
    } else if (layer->meaning == RR_MEANS_LOCK) {
        reason = RR_REASON_LOCK;
        subject = rr_vocabulary_name(words, span->name + 1);
    } else if (layer->meaning == RR_MEANS_INITIALIZER) {
        reason = RR_REASON_INITIALIZER;
        subject = rr_vocabulary_text(words, rr_why_argument(span->details, "name"));
        if (layer->leading_site != layer->outer_site && layer->leading_site) site = layer->leading_site;
    } else {
        subject = rr_scene_origin(scene, rr_scene_loaded_file(scene, span));
    }
    return rr_ledger_at(&account->ledger, reason, subject, site);
}

static void leave_syscall(rr_account *account, const rr_span *span) {
    rr_wait *wait = account->waiting ? &account->waits.items[account->waits.count - 1] : NULL;
    rr_detail result;
    if (!wait || wait->call != span->name + 1 || wait->call_ns != span->end - span->start) return;
    wait->timed_out =
        account->scene->activities.roles[span->name] == RR_ROLE_CONDITION
            ? rr_bytes_equal(rr_describe_text(span->details, "error"), rr_bytes_of("ETIMEDOUT"))
            : rr_details_find(span->details, "result", RR_DETAIL_INT, &result) && result.number == 0;
}

void rr_account_leave(rr_account *account, const rr_span *span) {
    const rr_layer *layer = rr_scene_top(account->scene, span->track);
    if (layer->meaning == RR_MEANS_SYSCALL) leave_syscall(account, span);
    if (layer->meaning == RR_MEANS_CALL) end_wait(account);
    if (layer != rr_scene_owner(account->scene, span->track)) return;
    rr_ledger_entry *entry = entry_for(account, span, layer);
    entry->ns += layer->ns;
    entry->count += strcmp(account->scene->trace->names.items[span->name].text, "connect.net_http") != 0;
    add_period(account, &entry->periods, span->start, span->end);
    if (layer->ns <= entry->longest_ns) return;
    entry->longest_ns = layer->ns;
    if (layer->meaning == RR_MEANS_LOCK || layer->meaning == RR_MEANS_POOL)
        entry->aside = holder_of(account->scene, span);
    rr_bytes error = rr_why_argument(span->details, "error");
    if (layer->meaning == RR_MEANS_HTTP)
        entry->aside = error.size ? rr_scene_prefixed(account->scene, "ending in ", error) : 0;
}

/* The one that a thread which was sampled as it woke had been in. */
static const rr_wait *sampled_wait(const rr_account *account) {
    const rr_wait *found = NULL;
    for (size_t at = 0; at < account->waits.count; at++) {
        const rr_wait *wait = &account->waits.items[at];
        if (wait->fresh && (!found || !is_short(wait) || (is_short(found) && wait->ns > found->ns)))
            found = wait;
    }
    return found;
}

static void place_waits(rr_account *account, const rr_position *position, const rr_sample *sample) {
    const rr_wait *sampled = sample->suspended || position->waits ? sampled_wait(account) : NULL;
    uint32_t call = sampled ? sampled->call : 0;
    size_t kept = 0;
    for (size_t at = 0; at < account->waits.count; at++) {
        rr_wait *wait = &account->waits.items[at];
        bool placed = sampled && (wait == sampled || (is_short(wait) && wait->call == call));
        wait->fresh = false;
        if (placed) {
            wait->position = *position;
            wait->site = position->own;
        }
        if (!placed && wait->inferred && !wait->call &&
            (is_short(wait) || sample->start <= wait->start + LONG_WAIT_NS))
            enter_running(account, position, position->own, wait->ns, &wait->periods);
        else if (placed || !is_short(wait))
            enter_wait(account, wait);
        else
            account->waits.items[kept++] = *wait;
    }
    account->waits.count = kept;
}

/* On Ruby 3.1, a thread that blocks in no system call seems to run until its sample says otherwise. */
static bool was_blocked(const rr_account *account, const rr_debt *debt, const rr_position *position,
                        const rr_sample *sample) {
    return debt->reason == RR_REASON_CPU && debt->ns >= LONG_WAIT_NS &&
           account->scene->activities.processes[account->process].inferred && position->waits &&
           (sample->suspended || position->waits != RR_WAITS_IO);
}

void rr_account_sample(rr_account *account, uint32_t thread, const rr_sample *sample) {
    rr_scene *scene = account->scene;
    rr_position position =
        within_unit(rr_position_of_stack(&scene->positions, sample->stack), account->outer_frame);
    size_t kept = 0;
    for (size_t at = 0; at < account->debts.count; at++) {
        rr_debt debt = account->debts.items[at];
        if (debt.thread != thread) {
            account->debts.items[kept++] = debt;
        } else if (was_blocked(account, &debt, &position, sample)) {
            enter_wait(account, &(rr_wait){position, position.own, .inferred = true, .ns = debt.ns,
                                           .count = 1, .periods = debt.periods});
        } else {
            debt.site = position.own;
            settle(account, &debt, &position);
        }
    }
    account->debts.count = kept;
    if (thread != account->thread) return;
    end_wait(account);
    place_waits(account, &position, sample);
    rr_layer *owner = rr_scene_owner(scene, track_of(account));
    if (owner && owner->meaning == RR_MEANS_INITIALIZER && !sample->suspended)
        vote(owner, position.own, RR_MIN(sample->end - sample->start, LONGEST_VOTE_NS));
}

void rr_account_allocation(rr_account *account, uint32_t site, uint64_t weight) {
    rr_map_set(&account->allocated, site, rr_map_get(&account->allocated, site) + weight);
}

/* Without `lock` spans, a trace does not say which lock a call takes. */
void rr_account_unlock(rr_account *account, uint32_t thread, const rr_span *call) {
    rr_scene *scene = account->scene;
    uint32_t track = track_of(account);
    const rr_layer *layer = rr_scene_top(scene, track);
    if (thread == account->thread || scene->sampled || layer->position.waits != RR_WAITS_LOCK) return;
    const rr_span *waiter = rr_activities_call(&scene->activities, scene->activities.tops[track]);
    if (!rr_activities_locking(&scene->activities, waiter) ||
        (scene->activities.roles[call->name] == RR_ROLE_SYNCHRONIZE && call->start > waiter->start))
        return;
    uint32_t holder = held_by(scene, "probably held", rr_scene_mention(scene, thread),
                              rr_scene_top(scene, call->track)->site);
    uint32_t subject = rr_vocabulary_name(&scene->words, layer->position.top);
    rr_ledger_entry *entry = rr_ledger_at(&account->ledger, RR_REASON_LOCK, subject, layer->site);
    if (account->since - waiter->start <= entry->longest_ns * 2) return;
    entry->longest_ns = account->since - waiter->start;
    entry->aside = holder;
}

void rr_account_close(rr_account *account) {
    settle_all(account);
    enter_all_waits(account);
    free(account->debts.items);
    free(account->waits.items);
    rr_map_free(&account->allocated);
}
