/* Adds objects' sites up by line, class, method or gem. */
#ifndef RR_ANALYSIS_OBJECT_GROUPS_H
#define RR_ANALYSIS_OBJECT_GROUPS_H

#include "analysis/objects.h"
#include "analysis/own_code.h"

typedef enum {
    RR_OBJECTS_BY_LINE, /* and class */
    RR_OBJECTS_BY_CLASS,
    RR_OBJECTS_BY_METHOD,
    RR_OBJECTS_BY_GEM,
    RR_OBJECT_GROUPINGS
} rr_object_grouping;

/* Its text is the trace's, and is that of the group's first site. */
typedef struct {
    const char *class_name;
    rr_name line; /* the text is its method */
    rr_bytes gem; /* whose code made the objects, whoever called it */
    uint64_t objects, bytes;
    uint64_t recorded; /* how many of the objects; the rest are estimated */
    uint32_t id;       /* its place before sorting */
} rr_object_group;

/* Set the first three and zero the rest. */
typedef struct {
    const rr_trace *trace;
    rr_own_code *own; /* folds gems into the user's line that called them, unless it is NULL */
    rr_object_grouping by;

    RR_ARRAY(rr_object_group) groups;
    rr_interner keys;
    rr_buffer key;
} rr_object_groups;

/* The site's group, which is made if it is new. Valid until the next call. */
rr_object_group *rr_object_group_of(rr_object_groups *groups, const rr_object_site *site);

void rr_object_groups_add(rr_object_groups *groups, const rr_object_sites *sites);

/* Most bytes first, and without the empty ones. No site can be added afterwards. */
void rr_object_groups_sort(rr_object_groups *groups);

void rr_object_groups_free(rr_object_groups *groups);

#endif
