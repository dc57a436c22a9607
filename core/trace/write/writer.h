/* Writes a trace file from spans that are already nested: the reverse of a walker. The replay writes through
 * it, and so does anything that copies or makes up a trace. */
#ifndef RR_TRACE_WRITE_WRITER_H
#define RR_TRACE_WRITE_WRITER_H

#include "base/buffer.h"
#include "trace/format/format.h"
#include "wire/kind.h"

typedef struct rr_writer rr_writer;

/* Writes the file's header at the position of `fd`, which stays the caller's. */
rr_writer *rr_writer_new(int fd, int64_t wall_origin);

/* The errno of the first write that failed, or 0. Nothing is written after one. */
int rr_writer_failure(const rr_writer *writer);

/* How many bytes have been written. */
uint64_t rr_writer_size(const rr_writer *writer);

/* Writes what the catalog still holds back. End every stream first. Returns rr_writer_failure. */
int rr_writer_close(rr_writer *writer);

/* Equal names get one id. Past RR_MAX_NAMES, new ones share an id whose text says so. */
uint32_t rr_writer_name(rr_writer *writer, rr_kind kind, rr_bytes text, rr_bytes path, uint32_t line);
rr_kind rr_writer_kind(const rr_writer *writer, uint32_t name);

/* The number of the stack that has the name `frame` on top of the stack `caller`. The empty stack is 0. Equal
 * stacks get one number, and none may have more than RR_MAX_STACK_FRAMES. */
uint32_t rr_writer_stack(rr_writer *writer, uint32_t caller, uint32_t frame);

/* These three return RR_WRITER_FULL at their limit (wire/limits.h). */
#define RR_WRITER_FULL UINT32_MAX
uint32_t rr_writer_process(rr_writer *writer, uint32_t pid, rr_bytes details);
uint32_t rr_writer_thread(rr_writer *writer, uint32_t process, uint32_t number);
uint32_t rr_writer_track(rr_writer *writer, uint32_t thread, bool states, uint32_t fiber);

void rr_writer_thread_name(rr_writer *writer, uint32_t thread, rr_bytes name);

/* `code` is a word such as "too_deep", by which programs know the note whatever its wording. */
void rr_writer_note(rr_writer *writer, uint32_t process, const char *code, rr_bytes text);

/* For trace/write/stream.c. */
void rr_writer_chunk(rr_writer *writer, rr_chunk_meta *meta, const rr_bytes columns[RR_COLUMNS]);
void rr_writer_process_end(rr_writer *writer, uint32_t process, int64_t time);

#endif
