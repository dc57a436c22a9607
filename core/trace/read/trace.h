/* An open trace file: its names, processes, threads and tracks, and the index of its chunks. The events stay
 * on disk until a walker (trace/read/walker.h) reads them.
 *
 * A damaged or cut file opens with all its whole chunks, and `warnings` says what is missing. Every id that
 * a table or a walker hands out is a valid index, and all text is valid UTF-8 that lives until
 * rr_trace_close. Times are ns since the trace began.
 *
 * Reading never changes it, so several walkers may read it at once, but not during rr_trace_refresh, which
 * moves the arrays. */
#ifndef RR_TRACE_READ_TRACE_H
#define RR_TRACE_READ_TRACE_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/memory.h"
#include "trace/format/file.h"
#include "wire/kind.h"

typedef struct {
    rr_kind kind;
    uint32_t line;    /* 0 if unknown */
    const char *text; /* "Foo#bar" */
    const char *path; /* "" if unknown */
} rr_name;

typedef struct {
    uint32_t pid;
    /* Such as "directory", "ruby" and "service": docs/file-format.md lists them. */
    rr_bytes details;
    bool ended; /* the collector saw it end; otherwise it is still running, or the file was cut */
    int64_t begin, end;
} rr_process;

typedef struct {
    uint32_t process;
    uint32_t number;  /* unique in its process */
    const char *name; /* the last that it had, or "" */
} rr_thread;

/* A stack of spans: one fiber's calls, or one thread's states, which never nest. */
typedef struct {
    uint32_t thread;
    uint32_t fiber; /* unique in its process; 0 for states, and for what ran on no known fiber */
    bool states;
} rr_track;

/* Something that the tracer could not see or do, in a sentence. */
typedef struct {
    uint32_t process;
    const char *code; /* a word that stays the same when the text changes */
    const char *text;
} rr_note;

/* A stack that many events may share: its innermost frame, and the stack below that. Stacks are numbered
 * from 1, and 0 is the empty one. */
typedef struct {
    uint32_t name;
    uint32_t caller; /* a lower number */
    uint32_t depth;  /* 0 if it was lost in a damaged part of the file */
} rr_stack_entry;

/* Sentences. Past the twentieth, one says that there are more. A zeroed list is empty. */
typedef RR_ARRAY(char *) rr_warnings;

void rr_warn(rr_warnings *warnings, const char *format, ...) RR_PRINTF(2, 3);
void rr_warnings_free(rr_warnings *warnings);

/* One process's events over a stretch of time. The chunks of a process are in time order. */
typedef struct {
    rr_chunk_meta meta;
    rr_block block;
    struct {
        uint32_t grain; /* 0 if the chunk has no summary (trace/write/summary.h) */
        bool has_samples;
        rr_column columns[RR_COLUMNS];
        rr_block block;
    } summary;
} rr_chunk;

/* A chunk's summary, for a walker to read in its place. */
static inline rr_chunk rr_chunk_summary(const rr_chunk *chunk) {
    rr_chunk summary = {.meta = chunk->meta, .block = chunk->summary.block};
    memcpy(summary.meta.columns, chunk->summary.columns, sizeof summary.meta.columns);
    return summary;
}

typedef struct rr_trace {
    RR_ARRAY(rr_name) names;
    RR_ARRAY(rr_process) processes;
    RR_ARRAY(rr_thread) threads;
    RR_ARRAY(rr_track) tracks;
    RR_ARRAY(rr_note) notes;
    RR_ARRAY(rr_stack_entry) stacks;
    RR_ARRAY(rr_chunk) chunks;
    rr_warnings warnings; /* what opening found wrong with the file */

    int64_t wall_origin; /* time 0, in ns since 1970 */
    int64_t duration;
    uint64_t records;
    uint64_t dropped; /* includes `lost` */

    /* When the collector died or could not write, or the file was cut, the trace ends in a gap. */
    bool ends_in_gap;
    uint32_t gap_name; /* its name */
    uint64_t lost;     /* the records that it stands for; 0 if nobody could count them */

    bool recording;     /* a collector still has the file open */
    uint64_t forgotten; /* chunks that rr_trace_forget took out of `chunks` */

    /* The rest is private to trace/. */
    int fd;
    char *path;
    uint64_t scanned, damaged_bytes, catalog_bytes;
    bool settled;
    uint32_t damage_name;
    RR_ARRAY(void *) owned;
} rr_trace;

/* Takes the first `count` chunks out of the index, so that following a file for ever needs bounded memory. */
void rr_trace_forget(rr_trace *trace, size_t count);

void rr_trace_close(rr_trace *trace);

static inline bool rr_still_running(const rr_trace *trace, uint32_t process) {
    return trace->recording && !trace->processes.items[process].ended;
}

/* NULL for the empty stack and for one that was lost. Takes any number. */
static inline const rr_stack_entry *rr_trace_stack(const rr_trace *trace, uint32_t stack) {
    return stack && stack <= trace->stacks.count && trace->stacks.items[stack - 1].depth
               ? &trace->stacks.items[stack - 1]
               : NULL;
}

static inline const rr_thread *rr_trace_thread_of(const rr_trace *trace, uint32_t track) {
    return &trace->threads.items[trace->tracks.items[track].thread];
}

static inline const rr_process *rr_trace_process_of(const rr_trace *trace, uint32_t track) {
    return &trace->processes.items[rr_trace_thread_of(trace, track)->process];
}

#endif
