/* What every thread is in the middle of at one moment of a walk, in the terms that findings use. */
#ifndef RR_WHY_SCENE_H
#define RR_WHY_SCENE_H

#include "analysis/activity.h"
#include "why/ledger.h"
#include "why/position.h"

/* What a span's name means to this analysis. */
typedef enum {
    RR_MEANS_NOTHING = 1,
    RR_MEANS_CALL,
    RR_MEANS_QUERY,
    RR_MEANS_HTTP,
    RR_MEANS_POOL,
    RR_MEANS_LOCK,
    RR_MEANS_LOAD,
    RR_MEANS_INITIALIZER,
    RR_MEANS_RENDER,
    RR_MEANS_ACTION,
    RR_MEANS_SYSCALL,
    RR_MEANS_GC,
    RR_MEANS_STATE,
    RR_MEANS_STALL,
} rr_meaning;

/* One for each open span of a fiber. */
typedef struct {
    rr_position position; /* by the traced calls alone */
    uint32_t site;
    uint32_t owner; /* the layer, counted from 1, of the query or the like that gets the time here; or 0 */
    uint32_t initializer; /* the name of the one that is running, as a text */
    uint8_t meaning;

    /* For an owner: its time so far, and the site that has had most of it, by a running vote. */
    uint32_t leading_site;
    uint32_t outer_site; /* an initializer began under this one, which only starts the application */
    int64_t ns, lead_ns;
} rr_layer;

typedef struct {
    uint32_t unit;    /* the name of the unit that it works on, counted from 1 */
    uint32_t mention; /* a text, once it has been needed */
    uint32_t subject; /* what its system call is about, as a text */
    uint32_t sampled_site;
    bool in_syscall;
    bool awaits_child; /* Ruby 3.1 asks whether a child has ended, and then sleeps until a signal comes */
    int64_t woken_at;
} rr_scene_thread;

typedef struct {
    uint32_t runner; /* the last thread to do what needs the GVL, or RR_NOBODY */
    int64_t ran_at;
    uint32_t host, host_thread; /* of the last lookup */
    int64_t host_at;
} rr_scene_process;

typedef RR_ARRAY(rr_layer) rr_layers;

typedef struct {
    const rr_trace *trace;
    rr_vocabulary words;
    rr_positions positions;
    rr_activities activities;
    rr_scene_thread *threads;
    rr_scene_process *processes;
    bool sampled, sees_syscalls, keeps_periods;

    uint8_t *meanings; /* the rest is private */
    rr_layers *layers;
    rr_map descriptors, origins;
} rr_scene;

void rr_scene_init(rr_scene *scene, const rr_trace *trace, const char *own_glob);
void rr_scene_free(rr_scene *scene);

static inline rr_meaning rr_scene_meaning(const rr_scene *scene, const rr_span *span) {
    return scene->meanings[span->name];
}

/* The layer of a track's innermost span, or an empty one. `track` may be RR_NOBODY. */
const rr_layer *rr_scene_top(const rr_scene *scene, uint32_t track);

const rr_layer *rr_scene_below_top(const rr_scene *scene, uint32_t track);

/* The owner of the top layer, or NULL. */
rr_layer *rr_scene_owner(const rr_scene *scene, uint32_t track);

/* The layer that a span will have, for rr_scene_enter. */
rr_layer rr_scene_layer_for(rr_scene *scene, const rr_span *span);

/* Neither takes a thread's state. */
void rr_scene_enter(rr_scene *scene, const rr_span *span, const rr_layer *layer);
void rr_scene_leave(rr_scene *scene, const rr_span *span);

/* The stack in the detail with this label, or 0. */
uint32_t rr_scene_stack(const rr_span *span, const char *label);

/* These give texts. `GET /a on thread "x"`: */
uint32_t rr_scene_mention(rr_scene *scene, uint32_t thread);
/* "the gem rack", or the short path of any other file: */
uint32_t rr_scene_origin(rr_scene *scene, const char *path);

uint32_t rr_scene_prefixed(rr_scene *scene, const char *prefix, rr_bytes text);

/* Whether the system call that a thread is in is about a file. */
bool rr_scene_is_at_file(const rr_scene *scene, uint32_t thread);

/* The file that a `load` span is for. */
const char *rr_scene_loaded_file(const rr_scene *scene, const rr_span *span);

/* Whether any process was recording this item of --events. */
bool rr_was_recording(const rr_trace *trace, const char *event);

/* A save or an attach samples the other threads once, even if nothing else is sampled. */
bool rr_is_sampled_throughout(const rr_trace *trace);

#endif
