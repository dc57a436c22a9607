/* A cut or damaged file gives all its whole chunks and a warning. */
#include <unistd.h>

#include "support/traces.h"
#include "trace/format/file.h"

typedef struct {
    uint64_t begin, end; /* of its block */
    uint64_t print;
} chunk_record;

typedef struct {
    rr_buffer file;
    RR_ARRAY(chunk_record) chunks;
} original;

static void add_to_print(void *context, rr_span *span) {
    int64_t fields[] = {*(int64_t *)context, span->start, span->end, span->name, span->track, span->depth};
    *(uint64_t *)context = rr_bytes_hash((rr_bytes){(const uint8_t *)fields, sizeof fields});
}

/* A fingerprint of a chunk's events, or 0 if it cannot be read. */
static uint64_t print_of(const rr_trace *trace, size_t chunk) {
    uint64_t print = 1;
    rr_error error;
    rr_walker *walker =
        rr_walker_new(trace, &(rr_visitor){.leave = add_to_print, .instant = add_to_print}, &print);
    if (rr_walker_chunk(walker, chunk, &error) == RR_WALK_OK)
        rr_walker_finish(walker);
    else
        print = 0;
    rr_walker_free(walker);
    return print;
}

static original make_original(void) {
    original made = {0};
    int fd = scratch_file();
    write_random_trace(fd, (trace_shape){2, 3, 120, 20}, NULL);
    read_file(fd, &made.file);
    rr_trace *trace = open_trace(fd);
    for (size_t at = 0; at < trace->chunks.count; at++) {
        rr_block block = trace->chunks.items[at].block;
        *RR_PUSH(made.chunks) =
            (chunk_record){block.body_offset - sizeof(rr_block_header) - sizeof(rr_chunk_meta),
                           block.body_offset + block.body_size, print_of(trace, at)};
    }
    rr_trace_close(trace);
    return made;
}

static void free_original(original *original) {
    rr_buffer_free(&original->file);
    free(original->chunks.items);
}

/* Fails unless exactly the chunks outside the spoilt bytes read as before. Returns how many were lost. */
static size_t check_survivors(const original *original, const rr_trace *trace, uint64_t from, uint64_t to) {
    size_t lost = 0;
    for (size_t at = 0; at < original->chunks.count; at++) {
        const chunk_record *chunk = &original->chunks.items[at];
        uint64_t print = 0;
        for (size_t found = 0; found < trace->chunks.count; found++) {
            rr_block block = trace->chunks.items[found].block;
            if (block.body_offset + block.body_size == chunk->end) print = print_of(trace, found);
        }
        bool whole = chunk->end <= from || chunk->begin >= to;
        CHECK_EQ(print, whole ? chunk->print : 0);
        lost += !whole;
    }
    return lost;
}

TEST(a_file_cut_anywhere) {
    original original = make_original();
    for (size_t size = 0; size < original.file.size; size++) {
        check_note("cut to %zu bytes", size);
        rr_error error;
        rr_trace *trace = open_bytes((rr_bytes){original.file.data, size}, &error);
        CHECK_EQ(trace != NULL, size >= sizeof(rr_file_start));
        if (!trace) continue;
        check_survivors(&original, trace, size, original.file.size);
        CHECK(warnings_of(trace) && trace->ends_in_gap);
        if (size % 16 == 0) audit(trace);
        rr_trace_close(trace);
    }
    free_original(&original);
}

static void count_gaps(void *context, rr_span *span) {
    uint32_t *name_and_count = context;
    name_and_count[1] += span->name == name_and_count[0];
}

static void check_spoilt(original *original, size_t from, size_t size, const char *intact) {
    check_note("%zu bytes spoilt at %zu", size, from);
    rr_buffer spoilt = {0};
    rr_buffer_append(&spoilt, original->file.data, original->file.size);
    for (size_t at = from; at < from + size; at++) spoilt.data[at] ^= (uint8_t)(1 + random_below(255));
    rr_error error;
    rr_trace *trace = open_bytes(rr_buffer_bytes(&spoilt), &error);
    CHECK(trace);
    size_t lost = check_survivors(original, trace, from, from + size);
    if (strcmp(outline(trace), intact) != 0) CHECK(warnings_of(trace));

    uint32_t gaps[] = {trace->damage_name, 0};
    walk_trace(trace, &(rr_visitor){.instant = count_gaps}, gaps);
    if (lost) CHECK(warnings_of(trace) && (gaps[1] || trace->ends_in_gap));
    if (from % 16 == 0) audit(trace);
    rr_trace_close(trace);
    rr_buffer_free(&spoilt);
}

TEST(a_file_damaged_anywhere) {
    original original = make_original();
    rr_error error;
    rr_trace *trace = open_bytes(rr_buffer_bytes(&original.file), &error);
    char *intact = strdup(outline(trace));
    rr_trace_close(trace);
    for (size_t at = sizeof(rr_file_header); at < original.file.size; at += 1 + random_below(4)) {
        size_t size = random_one_in(4) ? 1 + random_below(300) : 1;
        check_spoilt(&original, at, RR_MIN(size, original.file.size - at), intact);
    }
    free(intact);
    free_original(&original);
}

TEST(other_files_are_refused_by_name) {
    rr_error error;
    CHECK(
        !open_bytes(rr_bytes_of("puts 'This is a Ruby script, and long enough to fill a header.'"), &error));
    CHECK_TEXT(error.message, "the trace is not an rrtrace file");
    rr_file_start start = rr_file_start_new(0);
    start.header.version = RR_FILE_LATEST_VERSION + 1;
    CHECK(!open_bytes((rr_bytes){(const uint8_t *)&start, sizeof start}, &error));
    CHECK(strstr(error.message, "newer"));
}

TEST(a_block_of_an_unknown_type_is_passed_over) {
    original original = make_original();
    rr_buffer block = {0};
    rr_buffer_printf(&block, "%*s", 60, "from a later version");
    rr_block_seal(&block, (rr_block_type)99, 8);
    rr_buffer_append(&original.file, block.data, block.size);
    rr_error error;
    rr_trace *trace = open_bytes(rr_buffer_bytes(&original.file), &error);
    CHECK_EQ(check_survivors(&original, trace, 0, 0), 0);
    CHECK_EQ(warnings_of(trace), 0);
    rr_trace_close(trace);
    rr_buffer_free(&block);
    free_original(&original);
}
