/* Counts things that fall under other things: the raises of one site, and under each its messages and its
 * chains of callers. A zeroed one is empty. */
#ifndef RR_CLI_COUNT_TREE_H
#define RR_CLI_COUNT_TREE_H

#include "base/map.h"

/* Entries are numbered from 1, and 0 is the root. */
enum { RR_COUNT_TREE_ROOT = 0 };

typedef struct {
    uint64_t count;
    uint32_t parent, facet;
} rr_count_tree_entry;

typedef struct {
    rr_interner keys;
    RR_ARRAY(rr_count_tree_entry) entries;
    rr_map late_keys;
    rr_buffer scratch;
    uint32_t *order;
} rr_count_tree;

/* Counts one more `name` with `text` among the `facet` of `parent`, and gives its number. These stand for
 * places in the program, so there are only so many. */
uint32_t rr_count_tree_add(rr_count_tree *counts, uint32_t parent, uint32_t facet, uint32_t name,
                           rr_bytes text);
uint32_t rr_count_tree_name(const rr_count_tree *counts, uint32_t entry, rr_bytes *text);

/* Counts something that may differ every time, such as a message. Once the tree is large, new ones are only
 * added to the facet's uncounted. */
void rr_count_tree_add_variant(rr_count_tree *counts, uint32_t parent, uint32_t facet, rr_bytes variant);
rr_bytes rr_count_tree_variant(const rr_count_tree *counts, uint32_t entry);
uint64_t rr_count_tree_uncounted(const rr_count_tree *counts, uint32_t parent, uint32_t facet);

/* The entries of one facet, the most frequent first and otherwise the earliest. Add nothing afterwards. */
const uint32_t *rr_count_tree_ranked(rr_count_tree *counts, uint32_t parent, uint32_t facet, size_t *count);

static inline uint64_t rr_count_tree_count(const rr_count_tree *counts, uint32_t entry) {
    return counts->entries.items[entry].count;
}

void rr_count_tree_free(rr_count_tree *counts);

#endif
