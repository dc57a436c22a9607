/* What a name can stand for. The numbers are stored in trace files: add at the end, never reorder. */
#ifndef RR_KIND_H
#define RR_KIND_H

#include <stdbool.h>

typedef enum {
    RR_KIND_UNKNOWN, /* its definition was in a damaged part of the file */
    RR_KIND_CALL,
    RR_KIND_C_CALL,
    RR_KIND_BLOCK,
    RR_KIND_SPAN,
    RR_KIND_SYSCALL,
    RR_KIND_GC,    /* "minor" or "major" */
    RR_KIND_STATE, /* "running", "ready" or "suspended" */
    RR_KIND_STALL, /* the program waited for room in a ring */
    RR_KIND_MARK,
    RR_KIND_THREAD, /* "start" or "exit" */
    RR_KIND_RAISE,
    RR_KIND_RESCUE,
    RR_KIND_DEFINE,
    RR_KIND_ASSIGN,
    RR_KIND_GAP,   /* records were lost; the name says why */
    RR_KIND_FRAME, /* a place in the source that a detail refers to, such as a caller */
    RR_KIND_COUNT
} rr_kind;

/* The word that `rrtrace dump` prints. */
const char *rr_kind_label(rr_kind kind);

static inline bool rr_kind_is_call(rr_kind kind) {
    return kind >= RR_KIND_CALL && kind <= RR_KIND_BLOCK;
}

/* No Ruby code runs inside these. */
static inline bool rr_kind_is_leaf(rr_kind kind) {
    return kind == RR_KIND_SYSCALL || kind == RR_KIND_GC || kind == RR_KIND_STALL;
}

#endif
