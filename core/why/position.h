/* What a stack says about where a thread is: the nearest frame of the user's own, and what the frames above
 * it are there for. It is built a frame at a time, from a sample's frames and from traced calls alike. */
#ifndef RR_WHY_POSITION_H
#define RR_WHY_POSITION_H

#include "analysis/own_code.h"

/* What a thread waits for if this method is its innermost. */
typedef enum {
    RR_WAITS_NOT,
    RR_WAITS_SLEEP,
    RR_WAITS_LOCK,
    RR_WAITS_THREAD,
    RR_WAITS_CHILD,
    RR_WAITS_IO,
} rr_waits_for;

typedef enum { RR_LIBRARY_OTHER, RR_LIBRARY_DATABASE, RR_LIBRARY_HTTP, RR_LIBRARY_POOL } rr_library_use;

/* Names are counted from 1 here, and 0 is none. A zeroed one is that of an empty stack. */
typedef struct {
    uint32_t own;
    uint32_t callee;        /* what `own` called */
    uint32_t top;           /* the innermost frame */
    uint32_t library;       /* the innermost one that has a file */
    uint32_t loading;       /* the top level of the file that is being loaded */
    uint32_t require_depth; /* of the innermost `require` that no method of the user's runs under, or 0 */
    uint8_t waits;          /* rr_waits_for */
    uint8_t use;            /* rr_library_use, of the innermost library above `own` that has one */
    bool with_child;        /* inside IO.popen or Open3 */
} rr_position;

/* Start with rr_positions_init. All of it is private but `own`. */
typedef struct {
    const rr_trace *trace;
    rr_own_code *own;
    uint16_t *traits;
    RR_ARRAY(rr_position) of_stacks;
    RR_ARRAY(uint32_t) unknown;
} rr_positions;

void rr_positions_init(rr_positions *all, const rr_trace *trace, const char *own_glob);
void rr_positions_free(rr_positions *all);

/* `depth` counts from 1. */
void rr_position_call(rr_positions *all, rr_position *position, uint32_t name, uint32_t depth);

/* Takes any number. */
rr_position rr_position_of_stack(rr_positions *all, uint32_t stack);

/* "Foo#bar" for "block in Foo#bar", and any other name as it is. */
const char *rr_method_around(const char *name);

/* Whether loading this file is the running of a whole program, as with `bundle exec` or `bin/rails`. */
bool rr_is_program_file(const char *path);

#endif
