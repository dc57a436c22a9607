/* The kinds of event. kind.c describes each in one row, which the collector, the commands, the exports and
 * the window all consult. Code elsewhere names a kind only for what is particular to it. */
#ifndef RR_WIRE_KIND_H
#define RR_WIRE_KIND_H

#include <stdbool.h>
#include <stdint.h>

#include "base/compiler.h"

/* The numbers are stored in trace files: add at the end, never reorder. */
typedef enum {
    RR_KIND_UNKNOWN, /* a later rrtrace wrote it, or its name was in a damaged part of the file */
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
    RR_KIND_COUNTER,
    RR_KIND_SAMPLE, /* a thread's stack, which stands for the `weight_ns` before it; named by its innermost
                       frame */
    RR_KIND_LOCK,   /* a wait for a "Mutex" or a "Monitor" */
    RR_KIND_LOAD,   /* named by its file */
    RR_KIND_ALLOCATION, /* a new object of `bytes`, which stands for `weight` of them; named by its class */
    RR_KIND_GROWTH,     /* such an object was found to hold `bytes` more than before */
    RR_KIND_CENSUS,   /* the recorded objects that are alive were counted, in so many `sites`, which follow */
    RR_KIND_RETAINED, /* one of those: the `objects` of one class that one stack made, and their `bytes` */
    RR_KIND_COUNT
} rr_kind;

/* The name of a census that counts no garbage. */
#define RR_CENSUS_AFTER_MAJOR_GC "after a major GC"

typedef enum {
    RR_SHAPE_NONE, /* no event has such a name */
    RR_SHAPE_SPAN,
    RR_SHAPE_INSTANT,
    RR_SHAPE_VALUE, /* an instant whose detail "value" holds until the next of the same name */
} rr_shape;

typedef enum {
    RR_TRAIT_CALL = 1 << 0,         /* of a method or a block */
    RR_TRAIT_USER = 1 << 1,         /* the user named it, and may give it "args" */
    RR_TRAIT_LEAF = 1 << 2,         /* no Ruby code runs inside it */
    RR_TRAIT_AT_LINE = 1 << 3,      /* its path and line say where it happened, not where it was defined */
    RR_TRAIT_PROCESS_WIDE = 1 << 4, /* it belongs to no fiber */
    RR_TRAIT_ASKED = 1 << 5,        /* Rrtrace.ask returns it */
    RR_TRAIT_SUMMED = 1 << 6,       /* one means little, so a timeline leaves it out */
} rr_trait;

/* The window's themes give each of these a colour. */
typedef enum {
    RR_COLOR_ACCENT,
    RR_COLOR_LIBRARY, /* that of the gem or application that its path lies in */
    RR_COLOR_NATIVE,
    RR_COLOR_SYSCALL,
    RR_COLOR_USER_SPAN,
    RR_COLOR_GC,
    RR_COLOR_ALARM,
    RR_COLOR_MARK,
    RR_COLOR_STATE, /* one for each state of a thread */
} rr_kind_color;

/* How the window draws a span, and an instant. */
typedef enum { RR_FILL_SOLID, RR_FILL_HOLLOW, RR_FILL_HATCHED, RR_FILL_FAINT } rr_kind_fill;
typedef enum { RR_ICON_DOT, RR_ICON_UP, RR_ICON_DIAMOND } rr_kind_icon;

/* The strip of the window that shows it at every zoom. Summaries keep the first of each strip in a cell. */
typedef enum {
    RR_STRIP_NONE,
    RR_STRIP_MARKS,
    RR_STRIP_RAISES,
    RR_STRIP_GAPS,
    RR_STRIP_GC,
    RR_STRIPS
} rr_kind_strip;

/* For the exports whose viewers colour by category. */
typedef enum {
    RR_CATEGORY_OTHER,
    RR_CATEGORY_RUBY,
    RR_CATEGORY_NATIVE,
    RR_CATEGORY_SPAN,
    RR_CATEGORY_SYSTEM,
    RR_CATEGORY_GC,
    RR_CATEGORY_STATE,
    RR_CATEGORY_LOSS,
    RR_CATEGORY_SAMPLED,
} rr_kind_category;

typedef struct {
    const char *label; /* the word that `dump` prints */
    rr_shape shape;
    unsigned traits;
    const char *details; /* the labels that its events may have, with spaces between */
    const char *meaning; /* for the window's tooltip: NULL shows the label, and "" nothing */
    rr_kind_color color;
    rr_kind_fill fill;
    rr_kind_icon icon;
    rr_kind_strip strip;
    const char *export_prefix; /* viewers show a name alone, and "minor" or "KeyError" says too little */
    rr_kind_category export_category;
} rr_kind_info;

extern RR_HIDDEN const rr_kind_info rr_kinds[RR_KIND_COUNT];

static inline const char *rr_kind_label(rr_kind kind) {
    return rr_kinds[kind].label;
}

/* Whether it has any of the traits. */
static inline bool rr_kind_has(rr_kind kind, unsigned traits) {
    return rr_kinds[kind].traits & traits;
}

static inline bool rr_kind_is_call(rr_kind kind) {
    return rr_kind_has(kind, RR_TRAIT_CALL);
}

static inline bool rr_kind_is_leaf(rr_kind kind) {
    return rr_kind_has(kind, RR_TRAIT_LEAF);
}

/* A call or a user's span: the program's own work, which has a duration that can be explained. */
static inline bool rr_kind_is_work(rr_kind kind) {
    return rr_kinds[kind].shape == RR_SHAPE_SPAN && rr_kind_has(kind, RR_TRAIT_CALL | RR_TRAIT_USER);
}

#endif
