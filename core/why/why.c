#include "why/why.h"

#include "analysis/describe.h"
#include "why/account.h"
#include "why/notes.h"
#include "why/verdict.h"

enum { MOST_FINDINGS = 12 };

typedef struct {
    rr_account account;
    rr_why_unit unit;
    uint32_t name;   /* of its span */
    uint32_t action; /* "Controller#action", as a text */
    uint64_t gaps_before;
    bool ended; /* but its body may follow */
} open_unit;

typedef struct {
    open_unit *unit;
    uint32_t unit_depth; /* of the outermost unit's span, wanted or not, plus one */
} track_units;

typedef struct {
    const rr_trace *trace;
    const rr_why_options *options;
    rr_scene scene;
    track_units *tracks;
    RR_ARRAY(open_unit *) active; /* those whose fibers are not switched out */
    open_unit *whole;
    uint32_t saved_track; /* the only one whose units are wanted, or RR_NOBODY */
    bool has_bodies;
    uint64_t gaps;
    rr_why result;
} analysis;

static const char BODY[] = " (body)";

static uint32_t thread_of(const analysis *all, uint32_t track) {
    return all->trace->tracks.items[track].thread;
}

static void advance(analysis *all, uint32_t track, int64_t time, bool runs) {
    uint32_t thread = thread_of(all, track), process = all->trace->threads.items[thread].process;
    for (size_t at = 0; at < all->active.count; at++) {
        rr_account *account = &all->active.items[at]->account;
        if (account->process == process) rr_account_advance(account, time, thread, runs);
    }
    if (!runs) return;
    all->scene.processes[process].runner = thread;
    all->scene.processes[process].ran_at = time;
}

static void deactivate(analysis *all, const open_unit *open) {
    for (size_t at = 0; at < all->active.count; at++)
        if (all->active.items[at] == open) all->active.items[at] = all->active.items[--all->active.count];
}

static open_unit *open_on(const analysis *all, uint32_t track) {
    if (all->whole) return all->whole->account.thread == thread_of(all, track) ? all->whole : NULL;
    open_unit *open = all->tracks[track].unit;
    return open && !open->ended ? open : NULL;
}

static open_unit *begin(analysis *all, const char *kind, uint32_t track, int64_t start) {
    const rr_thread *thread = rr_trace_thread_of(all->trace, track);
    open_unit *open = *RR_PUSH(all->active) = rr_alloc(sizeof *open);
    open->account = (rr_account){&all->scene, thread_of(all, track), thread->process, track, .since = start};
    open->unit = (rr_why_unit){kind,
                               .track = track,
                               .pid = all->trace->processes.items[thread->process].pid,
                               .thread = thread->number,
                               .start = start,
                               .wall_start = (int64_t)((uint64_t)all->trace->wall_origin + (uint64_t)start)};
    open->gaps_before = all->gaps;
    return open;
}

static int earliest_first(const void *left, const void *right) {
    const rr_why_period *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static void add_sources(const analysis *all, rr_findings *findings) {
    for (size_t at = 0; all->options->sources && at < findings->count; at++) {
        rr_finding *finding = &findings->items[at];
        rr_bytes line = rr_line_texts_find(all->options->sources, all->trace, finding->path, finding->line);
        free(finding->source);
        finding->source = rr_copy(line.data, line.size);
    }
}

static void finish(analysis *all, open_unit *open) {
    rr_why_unit *unit = &open->unit;
    unit->end = open->account.since;
    rr_account_close(&open->account);
    unit->findings = rr_verdict(&open->account.ledger, &all->scene.words);
    rr_ledger_free(&open->account.ledger);
    if (all->options->lines) unit->lines = rr_verdict_lines(&unit->findings);
    rr_verdict_join_methods(&unit->findings);
    rr_findings_fold(&unit->findings, rr_why_duration(unit) / 100, MOST_FINDINGS);
    for (size_t at = 0; at < unit->findings.count; at++) {
        rr_why_periods *periods = &unit->findings.items[at].periods;
        if (periods->count) qsort(periods->items, periods->count, sizeof *periods->items, earliest_first);
    }
    add_sources(all, &unit->findings);
    add_sources(all, &unit->lines);
    rr_why_unit_conclude(unit);
    rr_why_add_notes(unit, &all->scene, all->gaps != open->gaps_before);
    *RR_PUSH(all->result.units) = *unit;
    if (open != all->whole) all->tracks[unit->track].unit = NULL;
    free(open);
}

/* The user's lines that a request or an action starts under are middleware. */
static void add_wrappers(analysis *all, open_unit *open, const rr_span *span) {
    rr_positions *positions = &all->scene.positions;
    const rr_stack_entry *entry;
    for (uint32_t stack = rr_scene_stack(span, "stack"), own;
         (own = rr_position_of_stack(positions, stack).own) && (entry = rr_trace_stack(all->trace, stack));
         stack = entry->caller)
        rr_map_set(&open->account.ledger.wrappers, own, true);
    uint32_t call = rr_scene_top(&all->scene, span->track)->position.own;
    if (call && strcmp(open->unit.kind, "request") == 0)
        rr_map_set(&open->account.ledger.wrappers, call, true);
}

static bool is_body_of(const char *name, const char *request) {
    size_t size = strlen(request);
    return strncmp(name, request, size) == 0 && strcmp(name + size, BODY) == 0;
}

static bool is_body(const char *name) {
    size_t size = strlen(name);
    return size > strlen(BODY) && strcmp(name + size - strlen(BODY), BODY) == 0;
}

static void set_unit_of_thread(analysis *all, uint32_t track, uint32_t name) {
    rr_scene_thread *thread = &all->scene.threads[thread_of(all, track)];
    thread->unit = name;
    thread->mention = 0;
}

static void enter_unit(analysis *all, const rr_span *span) {
    const rr_name *names = all->trace->names.items;
    track_units *track = &all->tracks[span->track];
    const char *kind = rr_why_unit_kind(&names[span->name], span->details);
    if (!kind) return;
    track->unit_depth = span->depth + 1;
    set_unit_of_thread(all, span->track, span->name + 1);
    if (track->unit && is_body_of(names[span->name].text, names[track->unit->name].text)) {
        track->unit->ended = track->unit->account.paused = false;
        *RR_PUSH(all->active) = track->unit;
        rr_account_advance(&track->unit->account, span->start, thread_of(all, span->track), true);
        return;
    }
    if (track->unit) finish(all, track->unit);
    if (all->whole || is_body(names[span->name].text) ||
        (all->saved_track != RR_NOBODY && all->saved_track != span->track))
        return;
    open_unit *open = track->unit = begin(all, kind, span->track, span->start);
    open->name = span->name;
    open->account.outer_call = rr_scene_top(&all->scene, span->track)->position.require_depth;
    open->account.outer_frame =
        rr_position_of_stack(&all->scene.positions, rr_scene_stack(span, "stack")).require_depth;
    if (span->flags & RR_SPAN_CLIPPED && all->gaps) open->gaps_before--;
    add_wrappers(all, open, span);
}

static void leave_unit(analysis *all, const rr_span *span) {
    open_unit *open = all->whole ? NULL : open_on(all, span->track);
    all->tracks[span->track].unit_depth = 0;
    set_unit_of_thread(all, span->track, 0);
    if (!open) return;
    deactivate(all, open);
    open->unit.flags |= span->flags & (RR_SPAN_OPEN | RR_SPAN_CUT | RR_SPAN_CLIPPED);
    open->ended = true;
    rr_detail cpu;
    open->unit.cpu_ns = rr_details_find(span->details, "cpu_ns", RR_DETAIL_INT, &cpu) ? cpu.number : 0;
    bool body = open->unit.name != NULL;
    if (!body)
        rr_why_unit_name(&open->unit, all->trace->names.items[span->name].text, span->details,
                         rr_bytes_of(rr_vocabulary_string(&all->scene.words, open->action)));
    if (body || !all->has_bodies) finish(all, open);
}

static bool runs_ruby(rr_meaning meaning) {
    return meaning != RR_MEANS_SYSCALL && meaning != RR_MEANS_STATE;
}

/* Most calls lie deep in a gem and change nothing that a finding would say. */
static bool changes_nothing(const analysis *all, const rr_span *span, const rr_layer *a, const rr_layer *b) {
    uint32_t thread = thread_of(all, span->track);
    if (rr_scene_meaning(&all->scene, span) != RR_MEANS_CALL ||
        !rr_activities_quiet(&all->scene.activities, span) ||
        all->scene.processes[all->trace->threads.items[thread].process].runner != thread ||
        a->owner != b->owner)
        return false;
    if (all->scene.sampled)
        return !all->scene.activities.processes[all->trace->threads.items[thread].process].inferred;
    return a->site == b->site && a->position.callee == b->position.callee &&
           a->position.use == b->position.use && a->position.require_depth == b->position.require_depth &&
           (a->site || (a->position.library ? a->position.library == b->position.library
                                            : a->position.top == b->position.top)) &&
           all->active.count == (open_on(all, span->track) != NULL);
}

static void on_enter(void *context, rr_span *span) {
    analysis *all = context;
    rr_meaning meaning = rr_scene_meaning(&all->scene, span);
    rr_activities_instant(&all->scene.activities, span); /* the walker may have moved the stack */
    if (meaning == RR_MEANS_STATE) {
        advance(all, span->track, span->start, false);
    } else {
        rr_layer layer = rr_scene_layer_for(&all->scene, span);
        if (!changes_nothing(all, span, &layer, rr_scene_top(&all->scene, span->track)))
            advance(all, span->track, span->start, runs_ruby(meaning) && !(span->flags & RR_SPAN_CLIPPED));
        if (meaning == RR_MEANS_NOTHING && !all->tracks[span->track].unit_depth) enter_unit(all, span);
        rr_scene_enter(&all->scene, span, &layer);
        open_unit *open = meaning == RR_MEANS_ACTION ? open_on(all, span->track) : NULL;
        if (open && strcmp(open->unit.kind, "request") == 0) add_wrappers(all, open, span);
    }
    rr_activities_enter(&all->scene.activities, span);
}

static void learn_action(analysis *all, open_unit *open, const rr_span *span) {
    rr_bytes controller = rr_why_argument(span->details, "controller"),
             action = rr_why_argument(span->details, "action");
    if (open->action || !controller.size || !action.size) return;
    rr_buffer text = {0};
    rr_buffer_append(&text, controller.data, controller.size);
    rr_buffer_byte(&text, '#');
    rr_buffer_append(&text, action.data, action.size);
    open->action = rr_vocabulary_text(&all->scene.words, rr_buffer_bytes(&text));
    rr_buffer_free(&text);
}

static void leave_span(analysis *all, const rr_span *span) {
    rr_meaning meaning = rr_scene_meaning(&all->scene, span);
    const rr_layer *layer = rr_scene_top(&all->scene, span->track);
    open_unit *open = open_on(all, span->track);
    if (!changes_nothing(all, span, layer, rr_scene_below_top(&all->scene, span->track))) {
        advance(all, span->track, span->end, runs_ruby(meaning) && !(span->flags & RR_SPAN_OPEN));
        if (open) rr_account_advance(&open->account, span->end, open->account.thread, true);
        if (open) rr_account_leave(&open->account, span);
    }
    if (open && meaning == RR_MEANS_ACTION) learn_action(all, open, span);
    rr_role role = all->scene.activities.roles[span->name];
    for (size_t at = 0; (role == RR_ROLE_SYNCHRONIZE || role == RR_ROLE_UNLOCK) && at < all->active.count;
         at++)
        rr_account_unlock(&all->active.items[at]->account, thread_of(all, span->track), span);
    if (all->tracks[span->track].unit_depth == span->depth + 1) leave_unit(all, span);
    rr_scene_leave(&all->scene, span);
}

static void on_leave(void *context, rr_span *span) {
    analysis *all = context;
    if (rr_scene_meaning(&all->scene, span) == RR_MEANS_STATE)
        advance(all, span->track, span->end, false);
    else
        leave_span(all, span);
    rr_activities_leave(&all->scene.activities, span);
}

static void see_allocation(analysis *all, const rr_span *span, uint32_t process) {
    enum { OBJECT_BYTES = 40, MOST = 1 << 30 };
    rr_detail weight = {.number = 1}, bytes = {.number = 0};
    if (!rr_details_find(span->details, "weight", RR_DETAIL_INT, &weight)) weight.number = 1;
    if (!rr_details_find(span->details, "bytes", RR_DETAIL_INT, &bytes)) bytes.number = 0;
    uint64_t size =
        RR_MIN((uint64_t)weight.number, MOST) * RR_MIN((uint64_t)RR_MAX(bytes.number, OBJECT_BYTES), MOST);
    uint32_t site = rr_position_of_stack(&all->scene.positions, rr_scene_stack(span, "stack")).own;
    for (size_t at = 0; at < all->active.count; at++)
        if (all->active.items[at]->account.process == process)
            rr_account_allocation(&all->active.items[at]->account, site, size);
}

static void on_instant(void *context, rr_span *span) {
    analysis *all = context;
    rr_kind kind = all->trace->names.items[span->name].kind;
    all->gaps += kind == RR_KIND_GAP;
    rr_activities_instant(&all->scene.activities, span);
    uint32_t thread = thread_of(all, span->track), process = all->trace->threads.items[thread].process;
    rr_sample sample;
    if (kind == RR_KIND_ALLOCATION) see_allocation(all, span, process);
    if (!rr_sample_read(all->trace, span, &sample)) return;
    advance(all, span->track, span->start, true);
    all->scene.threads[thread].sampled_site = rr_position_of_stack(&all->scene.positions, sample.stack).own;
    for (size_t at = 0; at < all->active.count; at++)
        if (all->active.items[at]->account.process == process)
            rr_account_sample(&all->active.items[at]->account, thread, &sample);
}

static void on_pause(void *context, uint32_t track, int64_t time, bool paused) {
    analysis *all = context;
    advance(all, track, time, true);
    open_unit *open = all->whole ? NULL : open_on(all, track);
    if (open && open->account.paused != paused) {
        rr_account_advance(&open->account, time, open->account.thread, true);
        open->account.paused = paused;
        if (paused)
            deactivate(all, open);
        else
            *RR_PUSH(all->active) = open;
    }
    rr_activities_pause(&all->scene.activities, track, time, paused);
}

static uint32_t saved_track_of(const rr_trace *trace) {
    rr_detail thread, fiber;
    rr_bytes facts = trace->processes.items[0].details;
    if (!rr_details_find(facts, "saved_thread", RR_DETAIL_INT, &thread) ||
        !rr_details_find(facts, "saved_fiber", RR_DETAIL_INT, &fiber))
        return RR_NOBODY;
    for (uint32_t at = 0; at < trace->tracks.count; at++)
        if (!trace->tracks.items[at].states && trace->tracks.items[at].fiber == fiber.number &&
            rr_trace_thread_of(trace, at)->number == thread.number)
            return at;
    return RR_NOBODY;
}

/* That of the main thread of the process that ran longest. */
static uint32_t main_track(const rr_trace *trace) {
    uint32_t best = 0;
    for (uint32_t at = 1; at < trace->tracks.count; at++) {
        const rr_process *process = rr_trace_process_of(trace, at),
                         *leader = rr_trace_process_of(trace, best);
        const rr_thread *thread = rr_trace_thread_of(trace, at), *first = rr_trace_thread_of(trace, best);
        if (process != leader ? process->end - process->begin > leader->end - leader->begin
            : thread != first ? thread->number < first->number
                              : trace->tracks.items[best].states)
            best = at;
    }
    return best;
}

static void begin_whole(analysis *all) {
    uint32_t track = all->saved_track != RR_NOBODY ? all->saved_track : main_track(all->trace);
    const rr_process *process = rr_trace_process_of(all->trace, track);
    all->whole = begin(all, "run", track, process->begin);
    all->whole->account.track = RR_NOBODY;
    rr_buffer name = {0};
    rr_bytes command = rr_describe_text(process->details, "command");
    for (size_t at = 0; at < command.size; at++) {
        if (command.data[at] == '/')
            name.size = 0;
        else
            rr_buffer_byte(&name, command.data[at]);
    }
    bool named = name.size && name.data[0] != '-' && all->saved_track == RR_NOBODY;
    rr_why_unit_name(&all->whole->unit, named ? rr_buffer_terminated(&name) : "The run", (rr_bytes){0},
                     (rr_bytes){0});
    rr_buffer_free(&name);
}

static bool has_span(const rr_trace *trace, bool (*test)(const char *name)) {
    for (size_t at = 0; at < trace->names.count; at++)
        if (trace->names.items[at].kind == RR_KIND_SPAN && (!test || test(trace->names.items[at].text)))
            return true;
    return false;
}

static rr_why walk(rr_reading *reading, const rr_why_options *options, bool whole) {
    static const rr_visitor visitor = {on_enter, on_leave, on_instant, on_pause, NULL};
    const rr_trace *trace = reading->trace;
    analysis all = {.trace = trace,
                    .options = options,
                    .tracks = rr_alloc(trace->tracks.count * sizeof *all.tracks),
                    .saved_track = options->all ? RR_NOBODY : saved_track_of(trace),
                    .has_bodies = has_span(trace, is_body)};
    rr_scene_init(&all.scene, trace, options->own);
    all.scene.keeps_periods = options->periods;
    if (whole) begin_whole(&all);
    rr_reading_walk(reading, &visitor, &all);
    if (whole) {
        rr_account *account = &all.whole->account;
        rr_account_advance(account, trace->processes.items[account->process].end, account->thread, true);
        if (rr_still_running(trace, account->process)) all.whole->unit.flags = RR_SPAN_OPEN;
        finish(&all, all.whole);
    }
    for (size_t at = 0; at < trace->tracks.count; at++)
        if (all.tracks[at].unit) finish(&all, all.tracks[at].unit);
    rr_scene_free(&all.scene);
    free(all.tracks);
    free((void *)all.active.items);
    return all.result;
}

/* An older save does not say which unit it is for. That is the one that it starts with, if it lasts. */
static void keep_saved_unit(rr_why *why, const rr_trace *trace) {
    enum { AT_ONCE_NS = 2000000 };
    rr_why_unit *saved = NULL;
    if (!rr_bytes_equal(rr_describe_text(trace->processes.items[0].details, "mode"), rr_bytes_of("flight")))
        return;
    for (rr_why_unit *unit = why->units.items; unit < why->units.items + why->units.count; unit++)
        if (!unit->flags && unit->start < AT_ONCE_NS && rr_why_duration(unit) > trace->duration / 2 &&
            (!saved || unit->start < saved->start))
            saved = unit;
    if (!saved) return;
    for (rr_why_unit *unit = why->units.items; unit < why->units.items + why->units.count; unit++)
        if (unit != saved) rr_why_unit_free(unit);
    why->units.items[0] = *saved;
    why->units.count = 1;
}

static int slowest_first(const void *left, const void *right) {
    const rr_why_unit *a = left, *b = right;
    int64_t longer = rr_why_duration(a) - rr_why_duration(b);
    return longer ? (longer < 0) - (longer > 0) : (a->start > b->start) - (a->start < b->start);
}

rr_why rr_why_collect(rr_reading *reading, const rr_why_options *options) {
    const rr_trace *trace = reading->trace;
    rr_why why = {0};
    if (trace->tracks.count == 0) return why;
    if (has_span(trace, NULL)) why = walk(reading, options, false);
    if (why.units.count == 0) return walk(reading, options, true);
    if (!options->all && saved_track_of(trace) == RR_NOBODY) keep_saved_unit(&why, trace);
    qsort(why.units.items, why.units.count, sizeof *why.units.items, slowest_first);
    return why;
}

void rr_why_free(rr_why *why) {
    for (size_t at = 0; at < why->units.count; at++) rr_why_unit_free(&why->units.items[at]);
    free(why->units.items);
    *why = (rr_why){0};
}
