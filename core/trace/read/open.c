#include "trace/read/open.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "platform/claim.h"
#include "platform/clock.h"
#include "trace/format/column.h"
#include "trace/format/file.h"
#include "trace/read/catalog.h"
#include "wire/limits.h"

enum { HEAD_SIZE = sizeof(rr_block_header) + RR_MAX_META };
static const uint64_t MAX_CATALOG_BYTES = 2 * (uint64_t)RR_MAX_NAME_BYTES;

/* What one pass over the file's new blocks needs. */
typedef struct {
    rr_trace *trace;
    uint64_t file_size;
    rr_packer packer;
    rr_buffer body, unpacked;
    rr_error *error;
    bool refused;
} scan;

static bool read_start(const rr_trace *trace, rr_file_start *start) {
    *start = (rr_file_start){0};
    return pread(trace->fd, start, sizeof *start, 0) == sizeof *start;
}

static bool check_header(rr_trace *trace, rr_error *error) {
    rr_file_start start;
    errno = 0;
    bool whole = read_start(trace, &start);
    if (!whole && errno) return rr_fail_errno(error, "cannot read %s", trace->path);
    if (!whole && trace->recording) return true;
    if (memcmp(start.header.magic, RR_FILE_MAGIC, sizeof start.header.magic) != 0)
        return rr_fail(error, "%s is not an rrtrace file", trace->path);
    if (!whole) return rr_fail(error, "%s is cut short inside its header", trace->path);
    if (start.header.version > RR_FILE_LATEST_VERSION)
        return rr_fail(error,
                       "%s has format version %" PRIu32
                       ", and this rrtrace reads up to %d: upgrade to a newer rrtrace",
                       trace->path, start.header.version, RR_FILE_LATEST_VERSION);
    if (rr_file_part_intact(&start.header, sizeof start.header))
        trace->wall_origin = RR_MAX(0, RR_MIN(start.header.wall_origin, INT64_MAX - RR_MAX_TIME));
    else
        rr_warn(&trace->warnings, "The file's header is damaged, so the time of day is unknown.");
    trace->scanned = sizeof start;
    return true;
}

static void refuse(scan *scan, const char *why) {
    rr_fail(scan->error, "%s %s", scan->trace->path, why);
    scan->refused = true;
}

static bool take_catalog(scan *scan, rr_bytes meta, const rr_block *block) {
    rr_trace *trace = scan->trace;
    rr_column column;
    if (meta.size < sizeof column) return false;
    memcpy(&column, meta.data, sizeof column);
    trace->catalog_bytes += column.size;
    if (trace->catalog_bytes > MAX_CATALOG_BYTES)
        refuse(scan, "holds more than 512 MiB of names, which is the limit");
    if (scan->refused || !rr_block_read(trace->fd, block, &scan->body)) return false;
    rr_cursor stored = rr_cursor_over(rr_buffer_bytes(&scan->body));
    rr_bytes entries = rr_column_unpack(&scan->packer, column, &stored, &scan->unpacked);
    return !stored.failed && rr_catalog_read(trace, entries);
}

static bool take_chunk(scan *scan, rr_bytes meta, const rr_block *block) {
    static const uint64_t MAX_RECORDS = (uint64_t)1 << 48;
    rr_trace *trace = scan->trace;
    rr_chunk chunk = {.block = *block};
    if (meta.size < sizeof chunk.meta) return false;
    memcpy(&chunk.meta, meta.data, sizeof chunk.meta);
    if (!rr_catalog_reach(trace, RR_ENTRY_PROCESS, chunk.meta.process)) return false;

    rr_process *process = &trace->processes.items[chunk.meta.process];
    if (chunk.meta.begin < process->end || chunk.meta.end < chunk.meta.begin ||
        chunk.meta.end >= RR_MAX_TIME || chunk.meta.records > MAX_RECORDS || chunk.meta.dropped > MAX_RECORDS)
        return false;
    if (chunk.meta.sequence == 0) process->begin = chunk.meta.begin;
    process->end = chunk.meta.end;
    trace->duration = RR_MAX(trace->duration, process->end);
    trace->records += chunk.meta.records;
    trace->dropped += chunk.meta.dropped;
    *RR_PUSH(trace->chunks) = chunk;
    return true;
}

/* One that does not fit the chunk before it is ignored: it holds nothing that the chunks do not. */
static void take_summary(rr_trace *trace, rr_bytes meta, const rr_block *block) {
    rr_summary_meta summary = {0};
    if (meta.size < offsetof(rr_summary_meta, has_samples) || trace->chunks.count == 0) return;
    memcpy(&summary, meta.data, RR_MIN(meta.size, sizeof summary));
    rr_chunk *chunk = &trace->chunks.items[trace->chunks.count - 1];
    if (summary.process != chunk->meta.process || summary.sequence != chunk->meta.sequence ||
        summary.grain > RR_MAX_GRAIN)
        return;
    chunk->summary.grain = summary.grain;
    chunk->summary.has_samples = summary.has_samples;
    chunk->summary.block = *block;
    memcpy(chunk->summary.columns, summary.columns, sizeof summary.columns);
}

static bool take_block(scan *scan, const rr_block_header *header, rr_bytes meta, const rr_block *block) {
    switch (header->type) {
    case RR_BLOCK_CATALOG: return take_catalog(scan, meta, block);
    case RR_BLOCK_CHUNK: return take_chunk(scan, meta, block);
    case RR_BLOCK_SUMMARY: take_summary(scan->trace, meta, block); return true;
    default: return true;
    }
}

/* The offset of the next whole header after `from`, or the end of the file. */
static uint64_t find_block(const scan *scan, uint64_t from) {
    enum { STEP = 16 << 10 };
    uint8_t window[STEP + HEAD_SIZE];
    for (; from < scan->file_size; from += STEP) {
        ssize_t size = pread(scan->trace->fd, window, sizeof window, (off_t)from);
        rr_block_header header;
        for (ssize_t at = 0; at < RR_MIN(size, STEP); at++)
            if (window[at] == (RR_BLOCK_MAGIC & 0xff) &&
                rr_block_intact((rr_bytes){window + at, (size_t)(size - at)}, &header))
                return from + (uint64_t)at;
    }
    return scan->file_size;
}

static void skip_damage(rr_trace *trace, uint64_t end) {
    rr_warn(&trace->warnings,
            "Bytes %" PRIu64 " to %" PRIu64 " of the file are damaged; what they held is missing.",
            trace->scanned, end);
    trace->damaged_bytes += end - trace->scanned;
}

/* Stops at a block that is not all there. */
static void scan_blocks(scan *scan) {
    rr_trace *trace = scan->trace;
    while (trace->scanned < scan->file_size && !scan->refused) {
        uint8_t head[HEAD_SIZE];
        ssize_t size = pread(trace->fd, head, sizeof head, (off_t)trace->scanned);
        rr_block_header header;
        uint64_t end;
        if (size > 0 && rr_block_intact((rr_bytes){head, (size_t)size}, &header)) {
            rr_block block = {trace->scanned + sizeof header + header.meta_size, header.body_size,
                              header.body_checksum};
            end = block.body_offset + block.body_size;
            if (end > scan->file_size) return;
            if (!take_block(scan, &header, (rr_bytes){head + sizeof header, header.meta_size}, &block))
                skip_damage(trace, end);
        } else {
            end = find_block(scan, trace->scanned + 1);
            if (end >= scan->file_size) return;
            skip_damage(trace, end);
        }
        trace->scanned = end;
    }
}

/* Once nothing more can come, says what is missing at the end. */
static void settle(rr_trace *trace, uint64_t file_size) {
    trace->settled = true;
    rr_catalog_cover_damage(trace);
    bool empty = trace->processes.count == 0;
    trace->damage_name = rr_catalog_invent(trace, RR_KIND_GAP, "the file is damaged");
    rr_file_start start;
    if (!read_start(trace, &start) || !rr_file_part_intact(&start.loss, sizeof start.loss)) {
        rr_warn(&trace->warnings, "The file's count of lost records is damaged.");
        start.loss = (rr_file_loss){0};
    }
    bool whole = trace->scanned >= file_size && !empty && !start.loss.records && !start.loss.cause;
    for (size_t at = 0; at < trace->processes.count; at++) whole &= trace->processes.items[at].ended;
    if (whole) return;

    char why[200] = "the file is cut short";
    if (start.loss.cause)
        snprintf(why, sizeof why, "the file could not be written: %s", strerror((int)start.loss.cause));
    else if (start.loss.records)
        snprintf(why, sizeof why, "the collector died");
    else if (rr_file_part_intact(&start.status, sizeof start.status) &&
             (start.status.flags & RR_STATUS_UNFINISHED))
        snprintf(why, sizeof why,
                 "the collector never finished, as when PID 1 ends and takes its container with it");
    trace->ends_in_gap = true;
    trace->gap_name = rr_catalog_invent(trace, RR_KIND_GAP, why);
    trace->lost = start.loss.records & (((uint64_t)1 << 56) - 1);
    trace->dropped += trace->lost;
    rr_warn(&trace->warnings, "The end of the trace is missing: %s.", why);
}

static bool update(rr_trace *trace, rr_error *error) {
    /* The lock is looked at first: if it is free, the size that follows is final. */
    trace->recording = rr_is_claimed(trace->fd);
    if (trace->scanned == 0 && !check_header(trace, error)) return false;
    if (trace->scanned == 0) return true;
    struct stat file;
    if (fstat(trace->fd, &file) != 0) return rr_fail_errno(error, "cannot read %s", trace->path);

    scan scan = {.trace = trace, .file_size = (uint64_t)file.st_size, .error = error};
    scan_blocks(&scan);
    rr_packer_free(&scan.packer);
    rr_buffer_free(&scan.body);
    rr_buffer_free(&scan.unpacked);
    if (!trace->recording && !scan.refused) settle(trace, scan.file_size);
    return !scan.refused;
}

bool rr_trace_refresh(rr_trace *trace) {
    if (trace->settled) return false;
    uint64_t scanned = trace->scanned;
    rr_error error;
    if (!update(trace, &error)) {
        rr_warn(&trace->warnings, "%s", error.message);
        trace->settled = true;
    }
    return trace->settled || trace->scanned != scanned;
}

rr_trace *rr_trace_expect(int fd, const char *path) {
    rr_trace *trace = rr_alloc(sizeof *trace);
    trace->fd = fd;
    trace->path = rr_copy(path, strlen(path));
    trace->recording = true;
    return trace;
}

rr_trace *rr_trace_follow(int fd, const char *path, rr_error *error) {
    rr_trace *trace = rr_trace_expect(fd, path);
    if (update(trace, error)) return trace;
    rr_trace_close(trace);
    return NULL;
}

/* A program can end, or be killed, some time before its collector has emptied the rings. */
static void await_recorder(int fd) {
    int64_t asked_at = rr_clock_monotonic_ns();
    while (rr_is_claimed(fd) && rr_clock_monotonic_ns() - asked_at < 10000 * RR_MS) {
        rr_file_status status;
        if (pread(fd, &status, sizeof status, offsetof(rr_file_start, status)) == sizeof status &&
            rr_file_part_intact(&status, sizeof status) && status.complete_at > asked_at)
            return;
        rr_clock_sleep(RR_MS);
    }
}

rr_trace *rr_trace_open(const char *path, rr_error *error) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        rr_fail_errno(error, "cannot read %s", path);
        return NULL;
    }
    await_recorder(fd);
    return rr_trace_follow(fd, path, error);
}
