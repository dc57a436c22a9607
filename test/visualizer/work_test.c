/* Measuring, saving, searching and inspecting, against the spans that a trace was made from. */
/* sources: visualizer/timeline/[a-z]*.c visualizer/work/[a-z]*.c test/visualizer/support/made_up.c */
#include <unistd.h>

#include "platform/clock.h"
#include "support/made_up.h"
#include "support/traces.h"
#include "trace/read/open.h"
#include "wire/details.h"
#include "work/explain.h"
#include "work/inspect.h"
#include "work/range_profile.h"
#include "work/save.h"
#include "work/search.h"

static made_up made;
static rr_trace *trace;
static rr_timeline *timeline;

static void set_up(unsigned fibers) {
    made = made_up_trace((made_up_plan){
        .processes = 2, .threads = 3, .fibers = fibers, .events = 120000, .depth = 9, .flush_every = 700});
    trace = made_up_open(&made);
    timeline = rr_timeline_new(trace, wake_nobody);
    rr_timeline_update(timeline, INT64_MAX);
}

static void tear_down(void) {
    rr_timeline_free(timeline);
    rr_trace_close(trace);
    made_up_free(&made);
}

static void *finished(void *task) {
    while (!rr_task_done(task)) rr_clock_sleep(RR_MS);
    return task;
}

static void pick_range(int64_t *from, int64_t *to) {
    size_t first = random_below(made.spans.count - 5000);
    *from = made.spans.items[first].start;
    *to = made.spans.items[first + 1 + random_below(4999)].start;
}

TEST(a_range_counts_each_span_that_touches_it_and_only_its_time_inside) {
    set_up(1);
    for (int round = 0; round < 20; round++) {
        int64_t from, to, outermost = 0, self[16] = {0};
        uint64_t calls[16] = {0};
        pick_range(&from, &to);
        for (const true_span *span = made.spans.items; span < made.spans.items + made.spans.count; span++) {
            if (span->instant || span->end < from || span->start > to) continue;
            int64_t inside = RR_MIN(span->end, to) - RR_MAX(span->start, from);
            calls[span->name]++;
            self[span->name] += inside;
            if (span->parent >= 0) self[made.spans.items[span->parent].name] -= inside;
            if (span->depth == 0 && !trace->tracks.items[span->track].states) outermost += inside;
        }
        rr_range_profile *profile = finished(
            rr_range_profile_start(timeline, from, to, (rr_profile_options){.paths = true}, wake_nobody));
        rr_range_profile_sort(profile, RR_BY_SELF, false);
        CHECK(profile->methods.count > 0);
        for (size_t i = 0; i < profile->methods.count; i++) {
            uint32_t name = profile->methods.items[i];
            CHECK_EQ(rr_range_profile_figure(profile, name, RR_BY_CALLS), (int64_t)calls[name]);
            CHECK_EQ(rr_range_profile_figure(profile, name, RR_BY_SELF), self[name]);
            CHECK(i == 0 || self[profile->methods.items[i - 1]] >= self[name]);
        }
        CHECK_EQ(profile->paths.items[0].total, outermost);
        rr_task_free(profile);
    }
    tear_down();
}

TEST(a_range_has_its_sleeping_threads_while_the_timeline_is_still_being_read) {
    set_up(2);
    for (int round = 0; round < 30; round++) {
        int64_t from, to;
        pick_range(&from, &to);
        rr_timeline_update(timeline, INT64_MAX);
        rr_range whole = rr_range_of(timeline, from, to);
        rr_timeline_fold(timeline, 0);
        rr_range early = rr_range_of(timeline, from, to);
        CHECK_EQ(early.open_tracks.count, whole.open_tracks.count);
        free(whole.open_tracks.items);
        free(early.open_tracks.items);
    }
    tear_down();
}

TEST(a_damaged_chunk_makes_no_time_count_twice) {
    set_up(1);
    trace->chunks.items[trace->chunks.count / 2].block.body_checksum++;
    rr_range_profile *profile =
        finished(rr_range_profile_start(timeline, 0, trace->duration, (rr_profile_options){0}, wake_nobody));
    rr_save *save = finished(rr_save_start(timeline, 0, trace->duration, "/tmp", wake_nobody));
    rr_trace *copy = rr_trace_open(save->path, &save->error);
    unlink(save->path);
    rr_stats reported = {0};
    collect_stats(&reported, trace);
    for (size_t i = 0; i < profile->methods.count; i++) {
        uint32_t name = profile->methods.items[i];
        CHECK_EQ(rr_range_profile_figure(profile, name, RR_BY_TOTAL), reported.names.items[name].total_ns);
    }
    CHECK(profile->task.problem.message[0] && warnings_of(copy) == 0 && copy->notes.count > 0);
    rr_stats_free(&reported);
    rr_trace_close(copy);
    rr_task_free(save);
    rr_task_free(profile);
    tear_down();
}

static void check_details(void *context, rr_span *span) {
    const rr_trace *copy = context;
    rr_detail detail;
    if (strcmp(copy->names.items[span->name].text, "read") != 0 || span->flags) return;
    CHECK(rr_details_find(span->details, "result", RR_DETAIL_INT, &detail) && detail.number == 7);
    CHECK(rr_details_find(span->details, "method", RR_DETAIL_NAME, &detail));
    CHECK(strcmp(copy->names.items[detail.number].text, "Report#rare") == 0);
}

TEST(a_saved_range_is_a_whole_trace_with_the_same_figures) {
    set_up(3);
    for (int round = 0; round < 8; round++) {
        int64_t from = 0, to = trace->duration;
        if (round > 0) pick_range(&from, &to);
        rr_range_profile *profile =
            finished(rr_range_profile_start(timeline, from, to, (rr_profile_options){0}, wake_nobody));
        rr_save *save = finished(rr_save_start(timeline, from, to, "/tmp", wake_nobody));
        CHECK(save->saved);
        rr_trace *copy = rr_trace_open(save->path, &save->error);
        unlink(save->path);
        rr_stats stats = {0};
        collect_stats(&stats, copy);
        walk_trace(copy, &(rr_visitor){.leave = check_details}, copy);
        CHECK(warnings_of(copy) == 0 && copy->duration == to - from);
        CHECK(round > 0 || copy->records == trace->records);
        for (size_t i = 0; i < profile->methods.count; i++) {
            const rr_name_stats *expected = &profile->stats.names.items[profile->methods.items[i]];
            size_t name = 0;
            while (strcmp(copy->names.items[name].text, trace->names.items[profile->methods.items[i]].text) !=
                   0)
                name++;
            CHECK_EQ(stats.names.items[name].durations.count, expected->durations.count);
            CHECK_EQ(stats.names.items[name].total_ns, expected->total_ns);
            CHECK_EQ(stats.names.items[name].durations.max, expected->durations.max);
        }
        rr_stats_free(&stats);
        rr_trace_close(copy);
        rr_task_free(save);
        rr_task_free(profile);
    }
    rr_save *refused = finished(rr_save_start(timeline, 0, trace->duration, "/no/such/folder", wake_nobody));
    CHECK(!refused->saved && strstr(refused->error.message, "/no/such/folder/rrtrace-"));
    rr_task_free(refused);
    tear_down();
}

TEST(a_running_program_that_is_silent_stays_in_its_open_calls) {
    set_up(1);
    /* As a live file is, before its last chunks come. */
    trace->chunks.count /= 2;
    trace->recording = true;
    for (size_t i = 0; i < trace->chunks.count; i++) {
        const rr_chunk_meta *meta = &trace->chunks.items[i].meta;
        trace->processes.items[meta->process].ended = false;
        trace->processes.items[meta->process].end = meta->end;
    }
    rr_timeline_fold(timeline, 0);
    int64_t from = trace->duration + RR_MS, to = from + RR_MS;
    rr_range_profile *profile = finished(
        rr_range_profile_start(timeline, from, to, (rr_profile_options){.paths = true}, wake_nobody));
    CHECK(profile->paths.count > 1 && profile->paths.items[0].total > 0);
    CHECK_EQ(profile->paths.items[0].total % RR_MS, 0);
    rr_save *save = finished(rr_save_start(timeline, from, to, "/tmp", wake_nobody));
    rr_trace *copy = rr_trace_open(save->path, &save->error);
    unlink(save->path);
    CHECK(warnings_of(copy) == 0 && copy->duration == RR_MS && copy->names.count > 0);
    rr_trace_close(copy);
    rr_task_free(save);
    rr_task_free(profile);

    trace->recording = false;
    save = finished(rr_save_start(timeline, from, to, "/tmp", wake_nobody));
    CHECK(!save->saved && strstr(save->error.message, "nothing to save"));
    rr_task_free(save);
    tear_down();
}

TEST(a_search_steps_through_every_match_in_order_and_goes_round) {
    set_up(2);
    CHECK(rr_search_matches("app/rep", &trace->names.items[5]) &&
          !rr_search_matches("RARE", &trace->names.items[5]));
    CHECK(rr_search_matches("GC", &trace->names.items[7]) &&
          rr_search_matches("gc min", &trace->names.items[7]));
    rr_search *search = finished(rr_search_start(trace, "report#", wake_nobody));
    rr_match match = {.start = -1};
    uint64_t count = 0;
    int64_t last = 0;
    for (const true_span *span = made.spans.items; span < made.spans.items + made.spans.count; span++) {
        if (span->name != 5) continue;
        count++;
        CHECK_EQ(rr_search_step(search, &match, true), count);
        CHECK(match.start == span->start && match.track == span->track);
        last = span->start;
    }
    CHECK(count > 5 && count == search->count);
    CHECK_EQ(rr_search_step(search, &match, true), 1);
    CHECK_EQ(rr_search_step(search, &match, false), count);
    CHECK_EQ(match.start, last);
    CHECK_EQ(rr_search_step(search, &match, false), count - 1);
    rr_task_free(search);
    tear_down();
}

TEST(an_explanation_counts_its_progress_through_both_walks) {
    set_up(1);
    const true_span *call = made.spans.items;
    while (call->name != 5) call++;
    rr_place place = {.bar = {.start = call->start, .end = call->end, .name = 5}, .track = call->track};
    rr_explain_task *explain = finished(rr_explain_start(trace, &place, wake_nobody));
    CHECK(strstr(rr_buffer_terminated(&explain->text), "Report#rare: this "));
    CHECK(explain->task.progress > 0.5 && explain->task.progress <= 1);
    rr_task_free(explain);
    tear_down();
}

TEST(an_inspection_finds_callers_and_details) {
    set_up(2);
    for (const true_span *span = made.spans.items; span < made.spans.items + made.spans.count; span++) {
        rr_place place;
        rr_detail detail;
        if (span->name < 5 || span->name > 10) continue;
        CHECK(rr_locate(timeline, span->track, span->start, span->name, &place));
        rr_inspection *found = finished(rr_inspect_start(trace, &place, wake_nobody));
        CHECK(found->found && found->span.end == span->end && found->callers.count == span->depth);
        CHECK(span->parent < 0 || found->callers.items[0] == made.spans.items[span->parent].name);
        CHECK(rr_details_find(found->span.details, "method", RR_DETAIL_NAME, &detail));
        rr_task_free(found);
    }
    tear_down();
}
