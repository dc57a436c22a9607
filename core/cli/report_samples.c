#include "cli/report_samples.h"

#include "analysis/describe.h"
#include "analysis/origin.h"
#include "base/map.h"

bool rr_report_wants(const rr_trace *trace, const rr_name *name, const char *glob) {
    return !glob || rr_origin_matches(glob, name->path, rr_describe_directory(trace));
}

/* Samples know no single calls, so their number stands in for calls, and the total for the longest. */
static void add_row(rr_estimate_list *list, rr_name name, const rr_sampled_row *time,
                    const rr_report_choice *choice) {
    rr_estimate self = choice->waits_apart ? time->self.running : rr_sampled_whole(&time->self);
    rr_estimate total = choice->waits_apart ? time->total.running : rr_sampled_whole(&time->total);
    const int64_t ranks[] = {self.ns, total.ns, (int64_t)total.samples, total.ns};
    if (total.samples)
        *RR_PUSH(list->rows) = (rr_estimate_row){name, *time, ranks[choice->order],
                                                 choice->order == RR_BY_SELF ? total.ns : self.ns};
}

static int compare_rows(const void *left, const void *right) {
    const rr_estimate_row *a = left, *b = right;
    if (a->rank != b->rank) return a->rank > b->rank ? -1 : 1;
    if (a->next_rank != b->next_rank) return a->next_rank > b->next_rank ? -1 : 1;
    int by_name = strcmp(a->name.text, b->name.text);
    return by_name ? by_name : strcmp(a->name.path, b->name.path);
}

static size_t limited(size_t count, size_t limit) {
    return limit ? RR_MIN(count, limit) : count;
}

static void rank(rr_estimate_list *list, size_t limit) {
    if (list->rows.count) qsort(list->rows.items, list->rows.count, sizeof *list->rows.items, compare_rows);
    list->shown = limited(list->rows.count, limit);
}

static void choose_methods(rr_report_samples *samples, const rr_frames *frames, const rr_sampled *sampled,
                           const rr_report_choice *choice) {
    const rr_trace *trace = frames->trace;
    rr_sampled_row *rows = rr_sampled_methods(sampled, frames);
    for (size_t at = 0; at < trace->names.count; at++)
        if (frames->methods[at] == at && rr_report_wants(trace, &trace->names.items[at], choice->glob))
            add_row(&samples->methods, trace->names.items[rows[at].busiest], &rows[at], choice);
    rank(&samples->methods, choice->limit);
    free(rows);
}

static void choose_gems(rr_report_samples *samples, const rr_frames *frames, const rr_sampled *sampled,
                        const rr_report_choice *choice) {
    const rr_trace *trace = frames->trace;
    uint32_t *gems = rr_alloc(trace->names.count * sizeof *gems);
    rr_interner seen = {0};
    for (size_t at = 0; at < trace->names.count; at++) {
        const rr_name *name = &trace->names.items[at];
        gems[at] = RR_NO_FRAME;
        if (frames->methods[at] == RR_NO_FRAME || !rr_report_wants(trace, name, choice->glob)) continue;
        rr_bytes gem = rr_origin_of(name->path).name;
        gems[at] = rr_intern(&seen, gem);
        if (gems[at] == samples->gem_names.count) *RR_PUSH(samples->gem_names) = rr_copy(gem.data, gem.size);
    }
    rr_sampled_row *rows = rr_sampled_groups(sampled, trace, gems);
    for (size_t at = 0; at < samples->gem_names.count; at++)
        add_row(&samples->gems, (rr_name){.text = samples->gem_names.items[at], .path = ""}, &rows[at],
                choice);
    rank(&samples->gems, choice->limit);
    rr_interner_free(&seen);
    free(rows);
    free(gems);
}

/* A stack with none of the user's lines is left out, and so are idle threads such as a pool's reaper. */
static rr_line_list choose_lines(const rr_frames *frames, const rr_sampled *sampled, bool suspended,
                                 size_t limit) {
    rr_stack_times times = {0};
    for (uint32_t stack = 1; stack < sampled->stacks.count; stack++) {
        const rr_sampled_time *both = &sampled->stacks.items[stack];
        rr_estimate time = suspended ? both->suspended : both->running;
        if (time.samples && rr_frames_own_part(frames, stack))
            *RR_PUSH(times) = (rr_stack_time){stack, time.samples, time.ns, 0};
    }
    rr_hotspots rows = rr_hotspots_of(frames, times.items, times.count);
    free(times.items);
    return (rr_line_list){rows, limited(rows.count, limit)};
}

void rr_report_samples_choose(rr_report_samples *samples, const rr_trace *trace, const rr_sampled *sampled,
                              const rr_report_choice *choice) {
    *samples = (rr_report_samples){0};
    if (sampled->stacks.count == 0) return;
    rr_frames frames = rr_frames_of(trace, choice->glob);
    choose_methods(samples, &frames, sampled, choice);
    if (choice->by_gem) choose_gems(samples, &frames, sampled, choice);
    samples->lines =
        choose_lines(&frames, sampled, false, choice->fold_gems ? choice->limit : choice->side_limit);
    samples->waits = choose_lines(&frames, sampled, true, choice->side_limit);
    rr_frames_free(&frames);
}

void rr_report_samples_free(rr_report_samples *samples) {
    for (size_t at = 0; at < samples->gem_names.count; at++) free(samples->gem_names.items[at]);
    free((void *)samples->gem_names.items);
    free(samples->methods.rows.items);
    free(samples->gems.rows.items);
    free(samples->lines.rows.items);
    free(samples->waits.rows.items);
}
