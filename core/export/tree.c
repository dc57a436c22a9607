#include "export/tree.h"

#include "wire/details.h"

enum { MOST_NODES = 1 << 19, MOST_ARGS_SIZE = 8 << 20 };

/* A root stands for a thread, and is no frame. */
#define ROOT UINT32_MAX

/* A request is a user's span with a method and a path, as the Rack middleware makes. */
static bool request_args(const rr_job *job, const rr_slice *slice, rr_bytes *args) {
    rr_detail group, member;
    if (rr_job_name(job, slice->name)->kind != RR_KIND_SPAN) return false;
    for (rr_cursor cursor = rr_cursor_over(slice->details); rr_details_next(&cursor, &group);) {
        if (group.type != RR_DETAIL_GROUP ||
            !rr_details_find(group.bytes, "method", RR_DETAIL_TEXT, &member) ||
            !rr_details_find(group.bytes, "path", RR_DETAIL_TEXT, &member))
            continue;
        *args = group.bytes;
        return true;
    }
    return false;
}

static void set_args(rr_tree *tree, rr_origin *origin, rr_bytes args) {
    origin->args.size = 0;
    rr_buffer_append(&origin->args, args.data, args.size);
    tree->args_size += origin->args.capacity;
}

static uint32_t add_node(rr_tree *tree, uint32_t parent, uint32_t name, size_t origin) {
    *RR_PUSH(tree->nodes) = (rr_tree_node){.parent = parent, .name = name, .origin = (uint32_t)origin};
    return (uint32_t)tree->nodes.count - 1;
}

static uint32_t child_of(rr_tree *tree, uint32_t parent, uint32_t name, size_t origin) {
    uint64_t key = (uint64_t)parent << 32 | name, found = rr_map_get(&tree->children, key);
    if (found) return (uint32_t)found - 1;
    uint32_t node = add_node(tree, parent, name, origin);
    rr_map_set(&tree->children, key, (uint64_t)node + 1);
    return node;
}

static uint32_t root_of(rr_tree *tree, const rr_job *job, uint32_t track) {
    size_t known = tree->nodes.count;
    uint32_t root = child_of(tree, ROOT, tree->by_origin ? job->trace->tracks.items[track].thread : 0,
                             tree->origins.count);
    if (root == known) *RR_PUSH(tree->origins) = (rr_origin){.track = track};
    return root;
}

static uint32_t plain_child(rr_tree *tree, uint32_t parent, uint32_t name) {
    return child_of(tree, parent, name, tree->nodes.items[parent].origin);
}

static uint32_t node_below(rr_tree *tree, const rr_job *job, uint32_t parent, const rr_slice *slice) {
    rr_bytes args;
    if (!tree->by_origin || !request_args(job, slice, &args)) return plain_child(tree, parent, slice->name);
    rr_origin *origin = RR_PUSH(tree->origins);
    *origin = (rr_origin){.track = slice->track, .is_request = true, .name = slice->name};
    set_args(tree, origin, args);
    return add_node(tree, parent, slice->name, tree->origins.count - 1);
}

/* An open slice remembers its node, along with the generation of the tree that the node is in. */
static bool has_node(const rr_tree *tree, const rr_slice *slice) {
    return slice->user >> 32 == (uint64_t)tree->generation + 1;
}

static uint32_t node_of(rr_tree *tree, const rr_job *job, rr_slice *slice) {
    rr_slice *at = slice;
    while (at->depth && !has_node(tree, at)) at--;
    for (; at <= slice; at++) {
        if (has_node(tree, at)) continue;
        uint32_t parent = at->depth ? (uint32_t)at[-1].user : root_of(tree, job, at->track);
        at->user = ((uint64_t)tree->generation + 1) << 32 | node_below(tree, job, parent, at);
    }
    return (uint32_t)slice->user;
}

static void write_out(rr_tree *tree, rr_job *job) {
    uint32_t names[RR_TREE_DEPTH + 2];
    const rr_tree_node *nodes = tree->nodes.items;
    for (size_t at = 0; at < tree->nodes.count && !job->out.failure; at++) {
        if (!nodes[at].calls) continue;
        rr_sample sample = {names, 0, nodes[at].calls, nodes[at].self_ns,
                            &tree->origins.items[nodes[at].origin]};
        for (const rr_tree_node *node = &nodes[at]; node->parent != ROOT; node = &nodes[node->parent])
            names[sample.depth++] = node->name;
        tree->write(job, &sample);
        rr_output_pass(&job->out);
    }
    for (size_t at = 0; at < tree->origins.count; at++) rr_buffer_free(&tree->origins.items[at].args);
    tree->nodes.count = tree->origins.count = tree->args_size = 0;
    rr_map_free(&tree->children);
    tree->generation++;
}

void rr_tree_add(rr_tree *tree, rr_job *job, rr_slice *slice) {
    if (slice->name == job->away_name || job->trace->tracks.items[slice->track].states) return;
    uint32_t index;
    rr_bytes args;
    if (slice->depth < RR_TREE_DEPTH) {
        index = node_of(tree, job, slice);
        rr_origin *origin = &tree->origins.items[tree->nodes.items[index].origin];
        /* A request's status is known only now. */
        if (origin->is_request && origin->name == slice->name && request_args(job, slice, &args))
            set_args(tree, origin, args);
    } else {
        uint32_t last_shown = node_of(tree, job, slice - (slice->depth - (RR_TREE_DEPTH - 1)));
        index = plain_child(tree, plain_child(tree, last_shown, job->deeper_name), slice->name);
        tree->too_deep = true;
    }
    rr_tree_node *node = &tree->nodes.items[index];
    node->calls++;
    /* Only a forged file can make the sum wrap. */
    node->self_ns =
        (int64_t)((uint64_t)node->self_ns + (uint64_t)(slice->end - slice->start - slice->nested_ns));
    if (tree->nodes.count >= MOST_NODES || tree->args_size >= MOST_ARGS_SIZE) write_out(tree, job);
}

void rr_tree_finish(rr_tree *tree, rr_job *job) {
    write_out(tree, job);
    free(tree->nodes.items);
    free(tree->origins.items);
    if (tree->too_deep)
        rr_trace_warn(job->trace, "Calls more than %d frames deep are exported directly under \"%s\".",
                      RR_TREE_DEPTH, rr_job_name(job, job->deeper_name)->text);
}
