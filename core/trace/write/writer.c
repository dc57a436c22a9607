#include "trace/write/writer.h"

#include <errno.h>

#include "base/map.h"
#include "base/text.h"
#include "trace/format/column.h"
#include "trace/format/file.h"
#include "trace/write/stack_table.h"
#include "trace/write/summary.h"
#include "wire/limits.h"

struct rr_writer {
    int fd, failure;
    uint64_t size;
    rr_interner names; /* each is the fields of its catalog entry */
    rr_buffer kinds;   /* by name */
    rr_stack_table stacks;
    int64_t wall_origin;
    uint32_t processes, threads, tracks;
    rr_buffer fields, catalog, block;
    rr_packer packer;
    rr_summarizer *summarizer;
};

static void write_out(rr_writer *writer, rr_bytes bytes) {
    if (writer->failure) return;
    if (rr_file_write(writer->fd, bytes))
        writer->size += bytes.size;
    else
        writer->failure = errno;
}

/* `meta` holds `described`, which is filled in here. */
static void write_block(rr_writer *writer, rr_block_type type, const void *meta, size_t meta_size,
                        const rr_bytes *columns, rr_column *described, size_t count) {
    if (writer->failure) return;
    rr_buffer *block = &writer->block;
    block->size = 0;
    rr_buffer_reserve(block, sizeof(rr_block_header) + meta_size);
    block->size = sizeof(rr_block_header) + meta_size;
    for (size_t at = 0; at < count; at++)
        described[at] = rr_column_pack(&writer->packer, columns[at], at == RR_COLUMN_TIMES, block);
    memcpy(block->data + sizeof(rr_block_header), meta, meta_size);
    rr_block_seal(block, type, meta_size);
    write_out(writer, rr_buffer_bytes(block));
}

static void write_catalog(rr_writer *writer) {
    if (writer->catalog.size == 0) return;
    rr_bytes entries = rr_buffer_bytes(&writer->catalog);
    rr_column meta = {0};
    write_block(writer, RR_BLOCK_CATALOG, &meta, sizeof meta, &entries, &meta, 1);
    writer->catalog.size = 0;
}

static rr_buffer *begin_fields(rr_writer *writer) {
    writer->fields.size = 0;
    return &writer->fields;
}

static uint32_t add_entry(rr_writer *writer, rr_entry_type type, uint32_t id) {
    enum { CATALOG_BLOCK = (1 << 20) - 4 * RR_MAX_TEXT }; /* the last entry does not double the buffer */
    rr_buffer_varint(&writer->catalog, type);
    rr_buffer_varint(&writer->catalog, id);
    rr_buffer_sized(&writer->catalog, rr_buffer_bytes(&writer->fields));
    if (writer->catalog.size >= CATALOG_BLOCK) write_catalog(writer);
    return id;
}

static void add_text(rr_buffer *fields, rr_bytes text) {
    rr_buffer_sized(fields, rr_utf8_prefix(text, RR_MAX_TEXT));
}

rr_writer *rr_writer_new(int fd, int64_t wall_origin) {
    rr_writer *writer = rr_alloc(sizeof *writer);
    writer->fd = fd;
    writer->summarizer = rr_summarizer_new();
    writer->wall_origin = wall_origin;
    rr_file_start start = rr_file_start_new(wall_origin);
    write_out(writer, (rr_bytes){(const uint8_t *)&start, sizeof start});
    return writer;
}

int rr_writer_failure(const rr_writer *writer) {
    return writer->failure;
}

uint64_t rr_writer_size(const rr_writer *writer) {
    return writer->size;
}

int rr_writer_close(rr_writer *writer) {
    write_catalog(writer);
    int failure = writer->failure;
    rr_interner_free(&writer->names);
    rr_buffer_free(&writer->kinds);
    rr_stack_table_free(&writer->stacks);
    rr_buffer_free(&writer->fields);
    rr_buffer_free(&writer->catalog);
    rr_buffer_free(&writer->block);
    rr_packer_free(&writer->packer);
    rr_summarizer_free(writer->summarizer);
    free(writer);
    return failure;
}

static rr_bytes name_fields(rr_writer *writer, rr_kind kind, rr_bytes text, rr_bytes path, uint32_t line) {
    rr_buffer *fields = begin_fields(writer);
    rr_buffer_varint(fields, kind);
    rr_buffer_varint(fields, line);
    add_text(fields, text);
    add_text(fields, path);
    return rr_buffer_bytes(fields);
}

uint32_t rr_writer_name(rr_writer *writer, rr_kind kind, rr_bytes text, rr_bytes path, uint32_t line) {
    rr_bytes fields = name_fields(writer, kind, text, path, line);
    size_t known = writer->names.ends.count;
    uint32_t id;
    if (known >= RR_MAX_NAMES - RR_KIND_COUNT || writer->names.bytes.size >= RR_MAX_NAME_BYTES) {
        if (rr_interner_find(&writer->names, fields, &id)) return id;
        fields = name_fields(writer, kind, rr_bytes_of(RR_TOO_MANY_NAMES), (rr_bytes){0}, 0);
    }
    id = rr_intern(&writer->names, fields);
    if (id != known) return id;
    rr_buffer_byte(&writer->kinds, (uint8_t)kind);
    return add_entry(writer, RR_ENTRY_NAME, id);
}

rr_kind rr_writer_kind(const rr_writer *writer, uint32_t name) {
    return writer->kinds.data[name];
}

uint32_t rr_writer_stack(rr_writer *writer, uint32_t caller, uint32_t frame) {
    uint32_t known = rr_stack_table_find(&writer->stacks, caller, frame);
    uint32_t count = (uint32_t)writer->stacks.keys.count;
    if (known) return known;
    if (count == RR_MAX_STACKS) return caller;
    if (count == 0) rr_file_set_version(writer->fd, writer->wall_origin, RR_FILE_VERSION_WITH_STACKS);
    if (count == RR_MAX_STACKS - 1)
        rr_writer_note(
            writer, 0, "stacks_full",
            rr_bytes_of("The limit on stacks was reached; later ones lack their innermost frames."));
    rr_stack_table_add(&writer->stacks, caller, frame);
    rr_buffer_varint(begin_fields(writer), caller);
    rr_buffer_varint(&writer->fields, frame);
    return add_entry(writer, RR_ENTRY_STACK, count) + 1;
}

uint32_t rr_writer_process(rr_writer *writer, uint32_t pid, rr_bytes details) {
    if (writer->processes == RR_MAX_PROCESSES) return RR_WRITER_FULL;
    rr_buffer_varint(begin_fields(writer), pid);
    rr_buffer_sized(&writer->fields, details);
    return add_entry(writer, RR_ENTRY_PROCESS, writer->processes++);
}

uint32_t rr_writer_thread(rr_writer *writer, uint32_t process, uint32_t number) {
    if (writer->threads == RR_MAX_THREADS) return RR_WRITER_FULL;
    rr_buffer_varint(begin_fields(writer), process);
    rr_buffer_varint(&writer->fields, number);
    return add_entry(writer, RR_ENTRY_THREAD, writer->threads++);
}

uint32_t rr_writer_track(rr_writer *writer, uint32_t thread, bool states, uint32_t fiber) {
    if (writer->tracks == RR_MAX_TRACKS) return RR_WRITER_FULL;
    rr_buffer_varint(begin_fields(writer), thread);
    rr_buffer_varint(&writer->fields, states);
    rr_buffer_varint(&writer->fields, fiber);
    return add_entry(writer, RR_ENTRY_TRACK, writer->tracks++);
}

void rr_writer_thread_name(rr_writer *writer, uint32_t thread, rr_bytes name) {
    add_text(begin_fields(writer), name);
    add_entry(writer, RR_ENTRY_THREAD_NAME, thread);
}

void rr_writer_note(rr_writer *writer, uint32_t process, const char *code, rr_bytes text) {
    add_text(begin_fields(writer), text);
    add_text(&writer->fields, rr_bytes_of(code));
    add_entry(writer, RR_ENTRY_NOTE, process);
}

void rr_writer_chunk(rr_writer *writer, rr_chunk_meta *meta, const rr_bytes columns[RR_COLUMNS]) {
    write_catalog(writer);
    write_block(writer, RR_BLOCK_CHUNK, meta, sizeof *meta, columns, meta->columns, RR_COLUMNS);
    rr_summary_meta summary = {.process = meta->process, .sequence = meta->sequence, .has_samples = 1};
    rr_bytes fewer[RR_COLUMNS];
    summary.grain = rr_summarize(writer->summarizer, writer->kinds.data, meta, columns, fewer);
    if (summary.grain)
        write_block(writer, RR_BLOCK_SUMMARY, &summary, sizeof summary, fewer, summary.columns, RR_COLUMNS);
}

void rr_writer_process_end(rr_writer *writer, uint32_t process, int64_t time) {
    rr_buffer_varint(begin_fields(writer), (uint64_t)time);
    add_entry(writer, RR_ENTRY_PROCESS_END, process);
    write_catalog(writer);
}
