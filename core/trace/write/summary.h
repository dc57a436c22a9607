/* A summary is a chunk again, with only a few hundred of its spans, so that the window can show a long trace
 * without unpacking it. It is in the chunk's own encoding, less most details, and a walker reads it as one.
 *
 * Lay a grid of 2^grain ns over the chunk. A summary has every span that crosses a grid line or an end of the
 * chunk, the first stack that a track reaches after lying quiet for a cell, and each track's first GC, raise,
 * gap and other instant in every cell. It also has every value, and every sample with the spans that it was
 * taken in. docs/file-format.md describes the block. */
#ifndef RR_TRACE_WRITE_SUMMARY_H
#define RR_TRACE_WRITE_SUMMARY_H

#include "base/buffer.h"
#include "trace/format/format.h"

typedef struct rr_summarizer rr_summarizer;

rr_summarizer *rr_summarizer_new(void);

/* Summarizes columns that a stream made. `kinds` has the rr_kind of each name. Returns the grain and sets
 * `summary`, which is valid until the next call; or returns 0 if a summary would save a reader little. */
uint32_t rr_summarize(rr_summarizer *summarizer, const uint8_t *kinds, const rr_chunk_meta *meta,
                      const rr_bytes columns[RR_COLUMNS], rr_bytes summary[RR_COLUMNS]);

void rr_summarizer_free(rr_summarizer *summarizer);

#endif
