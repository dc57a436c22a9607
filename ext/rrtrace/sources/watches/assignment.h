/* Which variables are watched, how they are read, and the record of one assignment. For the main Ractor. */
#ifndef RR_SOURCES_WATCHES_ASSIGNMENT_H
#define RR_SOURCES_WATCHES_ASSIGNMENT_H

#include "capture/emit.h"
#include "methods/selectors.h"
#include "methods/site.h"

typedef struct {
    VALUE holder; /* the object, or the module that has the class variable */
    ID name;
} rr_variable;

extern rr_selectors rr_watches;

/* The variable of that name which `receiver` sees, if it is watched. For a class variable, `receiver` is the
 * module where the search begins. */
bool rr_variable_find(rr_variable *variable, VALUE receiver, ID name);

/* Qundef if it is not set. */
VALUE rr_variable_read(rr_variable variable);

typedef struct {
    rr_variable variable;
    VALUE value;         /* Qundef if it was overwritten before it could be read */
    VALUE owner, method; /* the method at the site if `via` is false, and otherwise the writer; or nil */
    bool via;
} rr_assignment;

void rr_assignment_record(const rr_assignment *assignment, const rr_site *site);

#endif
