/* Whose code a source file is. Only the path is looked at, because a trace is often read on another machine
 * than the one that recorded it. */
#ifndef RR_ANALYSIS_ORIGIN_H
#define RR_ANALYSIS_ORIGIN_H

#include "base/buffer.h"

typedef enum {
    RR_ORIGIN_APPLICATION,
    RR_ORIGIN_GEM,
    RR_ORIGIN_STANDARD_LIBRARY,
    RR_ORIGIN_CORE, /* built into Ruby, or with no path at all, as any method written in C */
} rr_origin_kind;

typedef struct {
    rr_origin_kind kind;
    /* The gem's name without its version, or "(application)", "(standard library)" or "(core and C)". */
    rr_bytes name;
    /* The end of the path that stays the same wherever the gem or Ruby is installed: "lib/rack/utils.rb". For
     * the application and the core it is the whole path. */
    const char *within;
} rr_origin;

/* The result points into `path`. */
rr_origin rr_origin_of(const char *path);

/* Appends the path as short as it stays clear: "rack/lib/rack/utils.rb" for a gem, and for the application
 * without `directory`, which may be empty. Not escaped. */
void rr_origin_short_path(rr_buffer *out, const char *path, rr_bytes directory);

/* Whether `glob` matches the path, or its short form. No glob matches an empty path. */
bool rr_origin_matches(const char *glob, const char *path, rr_bytes directory);

#endif
