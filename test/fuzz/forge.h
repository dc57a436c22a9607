/* A libFuzzer mutator whose results are trace files with right checksums, since the reader looks no further
 * into anything else. It makes its own first examples, so no corpus is kept in the repository. */
#ifndef RR_FORGE_H
#define RR_FORGE_H

#include <unistd.h>

#include "support/traces.h"
#include "trace/format/file.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

/* The writer summarizes only long chunks, so the last chunk is repeated as a summary of itself. */
static inline void forge_summary(rr_buffer *file) {
    rr_trace *trace = open_bytes(rr_buffer_bytes(file), &(rr_error){0});
    const rr_chunk *chunk = &trace->chunks.items[trace->chunks.count - 1];
    rr_summary_meta meta = {chunk->meta.process, chunk->meta.sequence,
                            .grain = 1 + (uint32_t)random_below(20), .has_samples = random_one_in(2)};
    memcpy(meta.columns, chunk->meta.columns, sizeof meta.columns);
    rr_buffer block = {0};
    rr_buffer_append(&block, &(rr_block_header){0}, sizeof(rr_block_header));
    rr_buffer_append(&block, &meta, sizeof meta);
    rr_buffer_append(&block, file->data + chunk->block.body_offset, chunk->block.body_size);
    rr_block_seal(&block, RR_BLOCK_SUMMARY, sizeof meta);
    rr_buffer_append(file, block.data, block.size);
    rr_buffer_free(&block);
    rr_trace_close(trace);
}

/* Short columns are stored unpacked, which keeps them open to mutation. */
static inline size_t forge_example(uint8_t *data, size_t room) {
    int fd = scratch_file();
    write_random_trace(fd, (trace_shape){1 + random_below(2), 1 + random_below(3), random_below(60), 12},
                       NULL);
    rr_buffer file = {0};
    read_file(fd, &file);
    close(fd);
    if (random_one_in(2)) forge_summary(&file);
    size_t size = RR_MIN(file.size, room);
    memcpy(data, file.data, size);
    rr_buffer_free(&file);
    return size;
}

static inline void forge_checksums(uint8_t *data, size_t size) {
    rr_block_header header;
    for (size_t at = sizeof(rr_file_start); at + sizeof header <= size;) {
        memcpy(&header, data + at, sizeof header);
        rr_buffer block = {data + at, sizeof header + header.meta_size + header.body_size, 0};
        bool plausible = header.magic == RR_BLOCK_MAGIC && block.size <= size - at;
        if (plausible) rr_block_seal(&block, header.type, header.meta_size);
        at += plausible ? block.size : 1;
    }
}

static inline size_t forge_trace(uint8_t *data, size_t size, size_t room, unsigned seed) {
    random_seed(seed);
    if (size <= sizeof(rr_file_start) || random_one_in(500)) return forge_example(data, room);
    if (random_one_in(4)) {
        size = LLVMFuzzerMutate(data, size, room);
    } else {
        /* A change within a short stretch leaves every size in the file true. */
        size_t at = random_below(size), stretch = RR_MIN(size - at, 8);
        LLVMFuzzerMutate(data + at, stretch, stretch);
    }
    if (!random_one_in(20)) forge_checksums(data, size);
    return size;
}

#endif
