/* Adds slices up by their stacks, for the formats that have no time axis. Their readers sum equal stacks, so
 * a tree that has grown large is written out and begun again. */
#ifndef RR_EXPORT_CALL_TREE_H
#define RR_EXPORT_CALL_TREE_H

#include "analysis/sampled.h"
#include "export/requests.h"

/* These formats repeat the whole stack in every sample, so their size grows with the square of its depth.
 * Below this many frames, a call stands directly under the job's `deeper_name`. */
enum { RR_TREE_DEPTH = 1000 };

/* Where samples come from: a thread, or one request on it. */
typedef struct {
    uint32_t track;
    uint32_t name; /* of the request's span */
    rr_bytes args; /* empty outside a request */
} rr_tree_origin;

typedef struct {
    const uint32_t *names; /* innermost first */
    size_t depth;
    uint64_t calls;
    int64_t self_ns;
    const rr_tree_origin *origin;
    rr_sampled_time sampled; /* a stack has this, or else the exact calls and time */
} rr_tree_stack;

typedef struct {
    uint32_t parent, name, origin;
    uint64_t calls;
    int64_t self_ns;
} rr_call_tree_node;

typedef struct {
    uint32_t stack, origin;
    rr_sampled_time time;
} rr_sampled_stack;

/* Set the first two and zero the rest. */
typedef struct {
    void (*write)(rr_job *job, const rr_tree_stack *sample);
    const rr_requests *requests; /* if NULL, all threads and requests are summed */

    RR_ARRAY(rr_call_tree_node) nodes;
    RR_ARRAY(rr_tree_origin) origins;
    RR_ARRAY(rr_sampled_stack) sampled;
    rr_map children, sampled_places;
    uint32_t generation;
    bool too_deep;
} rr_call_tree;

/* Call at `leave`. States, and the time for which a fiber was switched out, are left out. */
void rr_call_tree_add(rr_call_tree *tree, rr_job *job, rr_slice *slice);

/* Call at `sample`. Its stack stays apart from the exact ones, and takes only its origin from them. */
void rr_call_tree_sample(rr_call_tree *tree, rr_job *job, uint32_t track, rr_slice *inside,
                         const rr_sample *sample);

/* Writes the remaining samples and frees the tree. */
void rr_call_tree_finish(rr_call_tree *tree, rr_job *job);

#endif
