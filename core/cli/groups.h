/* Prints the groups of a tally the way that raises, callers and defines all do: a count in the margin, a
 * heading beside it, and the usual chains of callers below. */
#ifndef RR_GROUPS_H
#define RR_GROUPS_H

#include "cli/inquiry.h"
#include "cli/tally.h"

#define RR_GROUP_INDENT "           "

/* The facet for chains; commands number their others from 1. */
enum { RR_FACET_CHAINS = 0, RR_GROUP_VARIANTS_MOST = 3, RR_GROUPS_DEFAULT = 50 };

#define RR_LIMIT_OPTION(found)                                                                               \
    { "-n, --limit", "N", "show the first N groups (default 50; 0 for all)", (found) }

/* What RR_LIMIT_OPTION found, as a number. */
size_t rr_groups_limit(const rr_command *command, const char *value);

/* Begins a group's first line. */
void rr_groups_add_count(rr_inquiry *inquiry, uint64_t count);

/* Begins a line below it, with how many of the group's events it is about unless that is all of them. */
void rr_groups_add_share(rr_inquiry *inquiry, uint64_t share, uint64_t of);

void rr_groups_add_chains(rr_inquiry *inquiry, rr_tally *tally, uint32_t group);

/* Says how many groups were left out, if any. */
void rr_groups_add_rest(rr_inquiry *inquiry, size_t count, size_t limit);

#endif
