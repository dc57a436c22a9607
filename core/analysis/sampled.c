#include "analysis/sampled.h"

#include "analysis/stats.h"

/* The stacks as a tree, whose root is the empty one. */
typedef struct {
    rr_sampled_time total;
    uint32_t caller, first_callee, next;
} node;

static void add_estimate(rr_estimate *sum, rr_estimate more) {
    sum->samples += more.samples;
    rr_stats_add(&sum->ns, more.ns);
}

static void add_time(rr_sampled_time *sum, const rr_sampled_time *more) {
    add_estimate(&sum->running, more->running);
    add_estimate(&sum->suspended, more->suspended);
}

rr_estimate rr_sampled_whole(const rr_sampled_time *time) {
    rr_estimate whole = time->running;
    add_estimate(&whole, time->suspended);
    return whole;
}

void rr_sampled_time_add(rr_sampled_time *time, const rr_sample *sample) {
    add_estimate(sample->suspended ? &time->suspended : &time->running,
                 (rr_estimate){1, sample->end - sample->start});
}

void rr_sampled_add(rr_sampled *sampled, const rr_trace *trace, const rr_span *instant) {
    rr_sample sample;
    if (!rr_sample_read(trace, instant, &sample)) return;
    rr_sampled_time_add(&sampled->all, &sample);
    rr_sampled_time_add(RR_AT(sampled->stacks, sample.stack), &sample);
}

/* A caller has a lower number, so one pass from the end sums every branch. */
static node *tree_of(const rr_sampled *sampled, const rr_trace *trace) {
    node *nodes = rr_alloc((sampled->stacks.count + 1) * sizeof *nodes);
    for (uint32_t stack = (uint32_t)sampled->stacks.count; stack--;) {
        const rr_stack_entry *top = rr_trace_stack(trace, stack);
        if (!top) continue;
        node *own = &nodes[stack];
        add_time(&own->total, &sampled->stacks.items[stack]);
        own->caller = rr_trace_stack(trace, top->caller) ? top->caller : 0;
        own->next = nodes[own->caller].first_callee;
        nodes[own->caller].first_callee = stack;
        add_time(&nodes[own->caller].total, &own->total);
    }
    return nodes;
}

/* Goes through the tree depth first, and adds a branch to a group only where that group is not open yet. */
rr_sampled_row *rr_sampled_groups(const rr_sampled *sampled, const rr_trace *trace, const uint32_t *groups) {
    rr_sampled_row *rows = rr_alloc(trace->names.count * sizeof *rows);
    uint32_t *open = rr_alloc(trace->names.count * sizeof *open);
    node *nodes = tree_of(sampled, trace);
    for (uint32_t stack = nodes[0].first_callee; stack;) {
        uint32_t group = groups[rr_trace_stack(trace, stack)->name];
        if (group != RR_NO_FRAME) {
            add_time(&rows[group].self, &sampled->stacks.items[stack]);
            if (open[group]++ == 0) add_time(&rows[group].total, &nodes[stack].total);
        }
        uint32_t next = nodes[stack].first_callee;
        for (; !next && stack; stack = nodes[stack].caller) {
            group = groups[rr_trace_stack(trace, stack)->name];
            if (group != RR_NO_FRAME) open[group]--;
            next = nodes[stack].next;
        }
        stack = next;
    }
    free(nodes);
    free(open);
    return rows;
}

rr_sampled_row *rr_sampled_methods(const rr_sampled *sampled, const rr_frames *frames) {
    const rr_trace *trace = frames->trace;
    uint32_t *alone = rr_alloc(trace->names.count * sizeof *alone);
    rr_sampled_row *rows = rr_sampled_groups(sampled, trace, frames->methods);
    for (uint32_t at = 0; at < trace->names.count; at++) alone[at] = rows[at].busiest = at;
    rr_sampled_row *lines = rr_sampled_groups(sampled, trace, alone);
    for (uint32_t at = 0; at < trace->names.count; at++) {
        if (frames->methods[at] == RR_NO_FRAME) continue;
        uint32_t *busiest = &rows[frames->methods[at]].busiest;
        if (rr_sampled_whole(&lines[at].total).ns > rr_sampled_whole(&lines[*busiest].total).ns)
            *busiest = at;
    }
    free(lines);
    free(alone);
    return rows;
}

void rr_sampled_free(rr_sampled *sampled) {
    free(sampled->stacks.items);
}
