#include "export/call_tree.h"

enum { MOST_NODES = 250000 };

/* A root stands for a thread, and is no frame. */
#define ROOT UINT32_MAX

static uint32_t add_node(rr_call_tree *tree, uint32_t parent, uint32_t name, size_t origin) {
    *RR_PUSH(tree->nodes) = (rr_call_tree_node){.parent = parent, .name = name, .origin = (uint32_t)origin};
    return (uint32_t)tree->nodes.count - 1;
}

static uint32_t child_of(rr_call_tree *tree, uint32_t parent, uint32_t name, size_t origin) {
    uint64_t key = (uint64_t)parent << 32 | name, found = rr_map_get(&tree->children, key);
    if (found) return (uint32_t)found - 1;
    uint32_t node = add_node(tree, parent, name, origin);
    rr_map_set(&tree->children, key, (uint64_t)node + 1);
    return node;
}

static uint32_t root_of(rr_call_tree *tree, const rr_job *job, uint32_t track) {
    size_t known = tree->nodes.count;
    uint32_t root = child_of(tree, ROOT, tree->requests ? job->trace->tracks.items[track].thread : 0,
                             tree->origins.count);
    if (root == known) *RR_PUSH(tree->origins) = (rr_tree_origin){.track = track};
    return root;
}

static uint32_t plain_child(rr_call_tree *tree, uint32_t parent, uint32_t name) {
    return child_of(tree, parent, name, tree->nodes.items[parent].origin);
}

static uint32_t node_below(rr_call_tree *tree, uint32_t parent, const rr_slice *slice) {
    rr_bytes args = tree->requests ? rr_requests_args(tree->requests, slice) : (rr_bytes){0};
    if (!args.size) return plain_child(tree, parent, slice->name);
    *RR_PUSH(tree->origins) = (rr_tree_origin){slice->track, slice->name, args};
    return add_node(tree, parent, slice->name, tree->origins.count - 1);
}

/* An open slice remembers its node, along with the generation of the tree that the node is in. */
static bool has_node(const rr_call_tree *tree, const rr_slice *slice) {
    return slice->user >> 32 == (uint64_t)tree->generation + 1;
}

static uint32_t node_of(rr_call_tree *tree, const rr_job *job, rr_slice *slice) {
    rr_slice *at = slice;
    while (at->depth && !has_node(tree, at)) at--;
    for (; at <= slice; at++) {
        if (has_node(tree, at)) continue;
        uint32_t parent = at->depth ? (uint32_t)at[-1].user : root_of(tree, job, at->track);
        at->user = ((uint64_t)tree->generation + 1) << 32 | node_below(tree, parent, at);
    }
    return (uint32_t)slice->user;
}

static void write_sampled(rr_call_tree *tree, rr_job *job) {
    uint32_t names[RR_TREE_DEPTH + 2];
    for (size_t at = 0; at < tree->sampled.count && !job->out.failure; at++) {
        const rr_sampled_stack *next = &tree->sampled.items[at];
        rr_tree_stack sample = {names, .origin = &tree->origins.items[next->origin], .sampled = next->time};
        for (const rr_stack_entry *top = rr_trace_stack(job->trace, next->stack); top;
             top = rr_trace_stack(job->trace, top->caller)) {
            if (sample.depth == 0 || top->depth <= RR_TREE_DEPTH)
                names[sample.depth++] = top->name;
            else if (sample.depth == 1)
                names[sample.depth++] = job->deeper_name;
            tree->too_deep |= top->depth > RR_TREE_DEPTH + 1;
        }
        tree->write(job, &sample);
        rr_output_pass(&job->out);
    }
    tree->sampled.count = 0;
    rr_map_free(&tree->sampled_places);
}

static void write_out(rr_call_tree *tree, rr_job *job) {
    uint32_t names[RR_TREE_DEPTH + 2];
    const rr_call_tree_node *nodes = tree->nodes.items;
    for (size_t at = 0; at < tree->nodes.count && !job->out.failure; at++) {
        if (!nodes[at].calls) continue;
        rr_tree_stack sample = {names, 0, nodes[at].calls, nodes[at].self_ns,
                                .origin = &tree->origins.items[nodes[at].origin]};
        for (const rr_call_tree_node *node = &nodes[at]; node->parent != ROOT; node = &nodes[node->parent])
            names[sample.depth++] = node->name;
        tree->write(job, &sample);
        rr_output_pass(&job->out);
    }
    write_sampled(tree, job);
    tree->nodes.count = tree->origins.count = 0;
    rr_map_free(&tree->children);
    tree->generation++;
}

void rr_call_tree_add(rr_call_tree *tree, rr_job *job, rr_slice *slice) {
    if (slice->name == job->away_name || job->trace->tracks.items[slice->track].states) return;
    uint32_t index;
    if (slice->depth < RR_TREE_DEPTH) {
        index = node_of(tree, job, slice);
    } else {
        uint32_t last_shown = node_of(tree, job, slice - (slice->depth - (RR_TREE_DEPTH - 1)));
        index = plain_child(tree, plain_child(tree, last_shown, job->deeper_name), slice->name);
        tree->too_deep = true;
    }
    rr_call_tree_node *node = &tree->nodes.items[index];
    node->calls++;
    /* Only a forged file can make the sum wrap. */
    node->self_ns =
        (int64_t)((uint64_t)node->self_ns + (uint64_t)(slice->end - slice->start - slice->nested_ns));
    if (tree->nodes.count >= MOST_NODES) write_out(tree, job);
}

void rr_call_tree_sample(rr_call_tree *tree, rr_job *job, uint32_t track, rr_slice *inside,
                         const rr_sample *sample) {
    if (inside && inside->depth >= RR_TREE_DEPTH) inside -= inside->depth - (RR_TREE_DEPTH - 1);
    uint32_t node = inside && tree->requests ? node_of(tree, job, inside) : root_of(tree, job, track);
    uint32_t origin = tree->nodes.items[node].origin;
    uint64_t key = (uint64_t)origin << 32 | sample->stack, place = rr_map_get(&tree->sampled_places, key);
    if (!place) {
        *RR_PUSH(tree->sampled) = (rr_sampled_stack){.stack = sample->stack, .origin = origin};
        rr_map_set(&tree->sampled_places, key, place = tree->sampled.count);
    }
    rr_sampled_time_add(&tree->sampled.items[place - 1].time, sample);
    if (tree->sampled.count >= MOST_NODES) write_out(tree, job);
}

void rr_call_tree_finish(rr_call_tree *tree, rr_job *job) {
    write_out(tree, job);
    free(tree->nodes.items);
    free(tree->origins.items);
    free(tree->sampled.items);
    if (tree->too_deep)
        rr_warn(&job->reading->warnings, "Calls more than %d frames deep are exported directly under \"%s\".",
                RR_TREE_DEPTH, rr_job_name(job, job->deeper_name)->text);
}
