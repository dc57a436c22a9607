/* Reads catalog entries (trace/format/format.h) into a trace's tables. Private to trace/. */
#ifndef RR_TRACE_READ_CATALOG_H
#define RR_TRACE_READ_CATALOG_H

#include "trace/read/trace.h"

/* False at an entry that is malformed or past a limit; those before it are kept. */
bool rr_catalog_read(rr_trace *trace, rr_bytes entries);

/* Whether `id` is a valid id for entries of `type`. Ids whose entries may have been in a damaged part of the
 * file are made valid, with placeholders. */
bool rr_catalog_reach(rr_trace *trace, rr_entry_type type, uint64_t id);

/* After damage, adds placeholders for the names and tracks that whole chunks use and the catalog has lost. */
void rr_catalog_cover_damage(rr_trace *trace);

/* Adds a name, and a track if there is none, for an event that the file itself does not hold. */
uint32_t rr_catalog_invent(rr_trace *trace, rr_kind kind, const char *text);

#endif
