/* The layout of a trace file, which docs/file-format.md describes. Every released version must open in all
 * later ones. A reader skips the types of block, entry and detail that it does not know, and any fields
 * after those that it knows. A new kind of event needs no new op: its name carries its kind.
 *
 *   file  = rr_file_header, rr_file_status, rr_file_loss, block...
 *   block = rr_block_header, meta, body
 *
 * Opening a file reads each block's header and meta; a chunk's body is read when it is walked. */
#ifndef RR_TRACE_FORMAT_FORMAT_H
#define RR_TRACE_FORMAT_FORMAT_H

#include <stdint.h>

#define RR_FILE_MAGIC "\x89RRTRACE"
#define RR_BLOCK_MAGIC 0x4b4c42f2U

/* A file has the lowest version that can say what it holds, so that older releases read all that they can. */
enum { RR_FILE_FIRST_VERSION = 1, RR_FILE_VERSION_WITH_STACKS = 2, RR_FILE_LATEST_VERSION = 2 };

enum {
    RR_CHUNK_EVENTS = 1 << 16,
    RR_MAX_META = 256,
    RR_MAX_COLUMN = 64 << 20, /* bytes in a column, stored or unpacked */
};

/* Times stay below this (36 years), so that sums and differences of a few cannot overflow. */
#define RR_MAX_TIME ((int64_t)1 << 60)

/* Each of the three fixed parts ends in a CRC-32 of what precedes it. */
typedef struct {
    char magic[8];
    int64_t wall_origin; /* time 0 of the trace, in ns since 1970 */
    uint32_t version;
    uint32_t checksum;
} rr_file_header;

enum { RR_STATUS_UNFINISHED = 1 }; /* set until the collector closes the file */

/* Rewritten in place while recording. */
typedef struct {
    int64_t complete_at; /* CLOCK_MONOTONIC ns: all that happened before this is in the file */
    uint32_t flags;
    uint32_t checksum;
} rr_file_status;

/* Rewritten in place by a traced process whose collector died or could not write. It has a fixed place so
 * that it needs no new space on a full disk. */
typedef struct {
    uint64_t records;
    uint32_t cause; /* an errno, or 0 if the collector died */
    uint32_t checksum;
} rr_file_loss;

typedef struct {
    rr_file_header header;
    rr_file_status status;
    rr_file_loss loss;
} rr_file_start;

typedef enum {
    RR_BLOCK_CATALOG = 1, /* meta: one rr_column; body: rr_entry_type entries */
    RR_BLOCK_CHUNK = 2,   /* meta: rr_chunk_meta; body: its columns */
    RR_BLOCK_SUMMARY = 3, /* a coarse picture of the chunk before it */
} rr_block_type;

typedef struct {
    uint32_t magic;
    uint16_t type;
    uint16_t meta_size;
    uint32_t body_size;
    uint32_t body_checksum;
    uint32_t checksum; /* of the fields above and the meta */
} rr_block_header;

/* A run of bytes in a body: one zstd frame, or the plain bytes if the sizes are equal. */
typedef struct {
    uint32_t stored_size, size;
} rr_column;

/* Each entry is its type, its id and its size as varints, then the fields named here. Ids are dense. */
typedef enum {
    RR_ENTRY_NAME = 1,    /* kind, line, sized text, sized path */
    RR_ENTRY_PROCESS,     /* pid, sized details */
    RR_ENTRY_THREAD,      /* process, number */
    RR_ENTRY_TRACK,       /* thread, 1 for a track of states or else 0, fiber number */
    RR_ENTRY_THREAD_NAME, /* the id is the thread's; sized text */
    RR_ENTRY_NOTE,        /* the id is the process's; sized text, sized code */
    RR_ENTRY_PROCESS_END, /* the id is the process's; time */
    RR_ENTRY_STACK, /* the id is its number less one; its caller's number or 0, its innermost frame's name */
} rr_entry_type;

enum { RR_COLUMN_OPS, RR_COLUMN_TIMES, RR_COLUMN_EXTRAS, RR_COLUMNS };

typedef struct {
    uint32_t process;
    uint32_t sequence; /* counts the chunks of the process from 0 */
    int64_t begin, end;
    uint64_t records; /* ring records that went into the chunk */
    uint64_t dropped; /* ring records that its gaps stand for */
    rr_column columns[RR_COLUMNS];
} rr_chunk_meta;

/* The meta of an RR_BLOCK_SUMMARY. */
typedef struct {
    uint32_t process, sequence; /* of the chunk before it */
    uint32_t grain;             /* from 1 to RR_MAX_GRAIN */
    rr_column columns[RR_COLUMNS];
    uint32_t has_samples; /* 1 if it holds its chunk's samples and values. A meta may end before this field */
} rr_summary_meta;

enum { RR_MAX_GRAIN = 60 };

_Static_assert(sizeof(rr_summary_meta) == 40, "the file format is fixed");

/* A chunk is a run of ops in time order. Each but the two TRACK ops takes a varint from the times column:
 * the ns since the op before it. Operands are varints in the extras column. */
typedef enum {
    RR_OP_LEAVE,
    RR_OP_LEAVE_WITH, /* flags, sized details */
    RR_OP_ENTER_WITH, /* name, flags, sized details */
    RR_OP_INSTANT,    /* name, flags, sized details */
    RR_OP_PAUSE,      /* the track's fiber was switched out */
    RR_OP_RESUME,
    RR_OP_TRACK,       /* track: later ops belong to it */
    RR_OP_TRACK_FIRST, /* its first use in the chunk: track, paused, depth, and for each open span its name,
                          flags, ns from its start to the op before this one, and sized details */
    RR_OP_ENTER,       /* plus the name's id */
} rr_op;

/* Flags of a span. All but CARRIED are stored. */
enum {
    RR_SPAN_OPEN = 1,    /* still running when its process, thread or fiber was last seen */
    RR_SPAN_CUT = 2,     /* its end was not recorded, and is placed where the loss showed */
    RR_SPAN_CLIPPED = 4, /* began before the trace did, or before a gap in it */
    RR_SPAN_CARRIED = 8, /* began in a chunk that this walk did not read */
    RR_SPAN_STORED_FLAGS = 7,
};

_Static_assert(sizeof(rr_file_start) == 56, "the file format is fixed");
_Static_assert(sizeof(rr_block_header) == 20, "the file format is fixed");
_Static_assert(sizeof(rr_chunk_meta) == 64, "the file format is fixed");

#endif
