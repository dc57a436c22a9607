/* Groups a lookup's events the way that raises, callers and defines all do: a count in the margin, a
 * heading beside it, and the usual chains of callers below. */
#ifndef RR_CLI_GROUPS_H
#define RR_CLI_GROUPS_H

#include "cli/lookup.h"

#define RR_GROUP_INDENT "           "

/* The facet for chains; commands number their others from 1. */
enum { RR_FACET_CHAINS = 0, RR_GROUP_VARIANTS_MOST = 3, RR_GROUPS_DEFAULT = 50 };

#define RR_LIMIT_OPTION(found)                                                                               \
    { "-n, --limit", "N", "show the first N groups (default 50; 0 for all)", (found) }

/* What RR_LIMIT_OPTION found, as a number. */
size_t rr_groups_limit(const rr_command *command, const char *value);

/* The group's name, as in the trace. */
uint32_t rr_groups_name(const rr_lookup *lookup, uint32_t group);

/* Counts an instant under its name, its place and the method that it is in, and gives that group. */
uint32_t rr_groups_count_site(rr_lookup *lookup, uint32_t parent, uint32_t facet, const rr_span *span);

/* Begins a group's first line, with the count alone or with the group's name too. */
void rr_groups_add_count(rr_lookup *lookup, uint32_t group);
void rr_groups_add_heading(rr_lookup *lookup, uint32_t group);

/* Begins a line below it, with how many of the group's events it is about. */
void rr_groups_add_share(rr_lookup *lookup, uint32_t entry);

/* A line for an entry of rr_groups_count_site: "`verb` at path:line in method". */
void rr_groups_add_site(rr_lookup *lookup, uint32_t entry, uint32_t group, const char *verb);

void rr_groups_add_chains(rr_lookup *lookup, uint32_t group);

/* A line on the events of a facet whose variants were too many to count, if there are any. */
void rr_groups_add_uncounted(rr_lookup *lookup, uint32_t group, uint32_t facet, const char *variants);

/* Says how many groups were left out, if any. */
void rr_groups_add_rest(rr_lookup *lookup, size_t count, size_t limit);

#endif
