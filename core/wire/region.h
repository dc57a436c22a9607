/* The memory that one traced process shares with its collector:
 *
 *   header | call ring | side ring | log
 *
 * The call ring has one writer at a time and the side ring (wire/side_ring.h) has many. Heads and tails count
 * records and never wrap. The log only grows, and holds what must outlive the rings' contents: names,
 * threads' names and notes.
 *
 * A flight recorder's rings overwrite their oldest records, whether or not a collector follows them. Whoever
 * reads such a ring copies the records first, and then asks whether they were still there. */
#ifndef RR_WIRE_REGION_H
#define RR_WIRE_REGION_H

#include <stdalign.h>

#include "base/buffer.h"
#include "platform/clock.h"
#include "wire/record.h"

enum {
    RR_REGION_VERSION = 1,
    /* Each run of this many call records starts with a CONTEXT, so a wrapped ring can be read from there. */
    RR_CALL_BLOCK = 1024,
    RR_MIN_SIDE_RECORDS = 4096,
};

typedef enum {
    RR_COLLECTOR_NONE,     /* the flight recorder */
    RR_COLLECTOR_EXPECTED, /* it has been sent the region */
    RR_COLLECTOR_READING,
    RR_COLLECTOR_LEFT, /* the window has gone, and nothing more is wanted */
    /* For a process that has closed its own socket: it has stopped, and then the collector has written all.
     */
    RR_COLLECTOR_DISMISSED,
    RR_COLLECTOR_FINISHED,
} rr_collector_state;

/* What became of a window's trace if the collector left without the user having closed the window. */
typedef enum { RR_WINDOW_NOT_LOST, RR_WINDOW_LOST_SAVED, RR_WINDOW_LOST_UNSAVED } rr_window_loss;

/* Each entry is its type, an id and a size as varints, then these fields. */
typedef enum {
    RR_LOG_NAME = 1,    /* kind, line, sized text, sized path */
    RR_LOG_THREAD_NAME, /* the id is the thread's number; the text */
    RR_LOG_NOTE,        /* the code, a NUL, the text */
} rr_log_type;

typedef struct {
    uint64_t calls; /* records: a multiple of RR_CALL_BLOCK */
    uint64_t side;  /* records: a power of two */
    uint64_t log;   /* bytes */
} rr_region_sizes;

/* Counters that different cores write lie on cache lines of their own. */
typedef struct {
    uint32_t version, clock, pid, process_size;
    rr_region_sizes sizes;
    rr_clock_anchor origin;
    int64_t wall_origin;
    uint32_t overwrites; /* the flight recorder's do, and its writers never look at the tails */

    alignas(128) _Atomic uint64_t call_head;
    alignas(128) _Atomic uint64_t side_head;
    alignas(128) _Atomic uint64_t log_size, calls_dropped, side_dropped;

    /* The collector writes these. */
    alignas(128) _Atomic uint64_t call_tail, side_tail;
    _Atomic uint64_t heartbeat;
    _Atomic uint64_t saved;       /* records that the file holds or counts as lost */
    _Atomic uint32_t collector;   /* rr_collector_state */
    _Atomic uint32_t failure;     /* the errno with which writing the file failed */
    _Atomic uint32_t window_loss; /* rr_window_loss */

    alignas(128) uint8_t process[3072]; /* details */
} rr_region_header;

_Static_assert(sizeof(rr_region_header) == 4096, "the region's layout is fixed");

/* One side's own view, which the other cannot change. */
typedef struct rr_region {
    rr_region_header *header;
    rr_record *calls, *side;
    uint8_t *log;
    rr_region_sizes sizes;
} rr_region;

size_t rr_region_size(rr_region_sizes sizes);

/* Lays a new region out in zeroed memory. */
rr_region rr_region_init(void *memory, rr_region_sizes sizes, rr_clock clock);

/* Checks a region that another process made. */
bool rr_region_open(rr_region *region, void *memory, size_t size);

/* One writer at a time. False if it is full. */
bool rr_region_log(const rr_region *region, rr_log_type type, uint32_t id, rr_bytes fields);

typedef struct {
    uint64_t type; /* an rr_log_type */
    uint32_t id;
    rr_bytes fields;
} rr_log_entry;

/* Reads the log. False at its end, and at malformed bytes. */
bool rr_region_next_entry(rr_cursor *log, rr_log_entry *entry);

/* The oldest call record that its writer cannot have begun to overwrite. A block starts there. Records from
 * there on that were read before this call were read whole. */
uint64_t rr_region_oldest_call(const rr_region *region);

/* Reads a call record that its writer may be overwriting. */
RR_INLINE rr_record rr_region_peek_call(const rr_record *record) {
    return (rr_record){__atomic_load_n(&record->ticks, __ATOMIC_RELAXED),
                       __atomic_load_n(&record->word, __ATOMIC_RELAXED)};
}

/* Copies call records that do not go round the ring's end. False if some were overwritten meanwhile. */
bool rr_region_copy_calls(const rr_region *region, uint64_t from, size_t count, rr_record *to);

/* All records that were written or dropped. */
uint64_t rr_region_produced(const rr_region *region);

#endif
