/* The time of one unit, by reason, subject and site, as it is gathered; and the findings that it makes. */
#ifndef RR_WHY_LEDGER_H
#define RR_WHY_LEDGER_H

#include "base/map.h"
#include "trace/read/trace.h"
#include "why/finding.h"

/* A file that stands in for a line where no stack gives one: a template, or a file that is being loaded. */
typedef struct {
    uint32_t path;  /* a text, or 0 if the file turned out not to be the user's */
    uint32_t outer; /* the site to take then */
} rr_file_site;

/* Texts are counted from 1, and 0 is the empty one. A site is 0 for none, a name counted from 1, or past
 * those one of `files`. Start with {.trace = ...}. */
typedef struct {
    const rr_trace *trace;
    rr_interner texts;
    RR_ARRAY(uint32_t) of_names;
    RR_ARRAY(rr_file_site) files;
} rr_vocabulary;

uint32_t rr_vocabulary_text(rr_vocabulary *words, rr_bytes text);
/* Takes the buffer's contents, and frees it. */
uint32_t rr_vocabulary_take(rr_vocabulary *words, rr_buffer *text);
/* The text of a name that is counted from 1. */
uint32_t rr_vocabulary_name(rr_vocabulary *words, uint32_t name);
/* Valid until the next text is added. */
const char *rr_vocabulary_string(const rr_vocabulary *words, uint32_t text);
uint32_t rr_vocabulary_new_file(rr_vocabulary *words, rr_file_site file);
rr_file_site *rr_vocabulary_file(rr_vocabulary *words, uint32_t site);
void rr_vocabulary_free(rr_vocabulary *words);

/* All queries are entered as RR_REASON_QUERIES, and all GC as RR_REASON_GC. For those of the GVL and of GC,
 * the subject is the other thread and the site is where that was. For RR_REASON_GC_ALLOCATED, `count` is how
 * much the site allocated, and there is no time. */
typedef struct {
    rr_reason reason;
    uint32_t subject, site, aside;
    int64_t ns, longest_ns;
    int64_t database_ns; /* of RR_REASON_CPU: the part that ran in a database library */
    uint64_t count;
    rr_why_periods periods;
} rr_ledger_entry;

/* A zeroed one is empty. */
typedef struct {
    RR_ARRAY(rr_ledger_entry) entries;
    rr_map index[RR_REASONS];
    rr_map wrappers; /* sites that the whole unit runs under, such as a middleware's, which explain nothing */
} rr_ledger;

/* Valid until the next one is asked for. */
rr_ledger_entry *rr_ledger_at(rr_ledger *ledger, rr_reason reason, uint32_t subject, uint32_t site);

void rr_ledger_free(rr_ledger *ledger);

#endif
