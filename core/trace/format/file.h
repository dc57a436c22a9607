/* The checksummed parts of a trace file (trace/format/format.h), and the lock that says it is being recorded.
 */
#ifndef RR_TRACE_FORMAT_FILE_H
#define RR_TRACE_FORMAT_FILE_H

#include "base/buffer.h"
#include "base/error.h"
#include "trace/format/format.h"

/* Where a block is. Its body has not been checked yet. */
typedef struct {
    uint64_t body_offset;
    uint32_t body_size, body_checksum;
} rr_block;

/* Writes all of `bytes`. False, with errno, on failure. */
bool rr_file_write(int fd, rr_bytes bytes);

/* Opens and locks the file that a collector will write, and changes nothing in it. -1 on failure, with
 * EWOULDBLOCK if it is claimed. */
int rr_file_claim(const char *path, rr_error *error);

/* Once there is a trace to write: empties the file, and makes it readable by this user alone. */
void rr_file_empty(int fd);

/* A file with no name, in TMPDIR. -1 with errno on failure. */
int rr_file_temporary(void);

rr_file_start rr_file_start_new(int64_t wall_origin);

/* Rewrites the header of a file that turns out to need a later version. */
void rr_file_set_version(int fd, int64_t wall_origin, uint32_t version);

/* Tells commands that wait to read the file how far it is complete. */
void rr_file_set_status(int fd, int64_t complete_at, uint32_t flags);

/* Adds to the records that the file says it lacks at its end. */
void rr_file_add_loss(int fd, uint64_t records, uint32_t cause);

/* Whether a header, status or loss is whole. */
bool rr_file_part_intact(const void *part, size_t size);

/* Fills in the rr_block_header for which `block` has left room at its start. The meta and body follow it. */
void rr_block_seal(rr_buffer *block, rr_block_type type, size_t meta_size);

/* Whether `bytes` starts with a whole header and meta, whose checksum is right. */
bool rr_block_intact(rr_bytes bytes, rr_block_header *header);

/* Replaces the contents of `body`. False if it cannot be read or its checksum is wrong. */
bool rr_block_read(int fd, const rr_block *block, rr_buffer *body);

#endif
