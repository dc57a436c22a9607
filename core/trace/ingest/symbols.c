#include "trace/ingest/symbols.h"

#include "wire/details.h"
#include "wire/limits.h"

enum { ROOM = 2 * RR_MAX_DETAILS, MOST_FRAMES = 1024 };

void rr_symbols_define(rr_symbols *symbols, uint32_t id, rr_bytes fields) {
    /* Ids come in order. One that leaps ahead is corrupt, and would cost memory. */
    if (id > symbols->defined.count + 1 || id >= RR_MAX_NAMES) return;
    size_t offset =
        symbols->lasting.data ? (size_t)(fields.data - symbols->lasting.data) : symbols->fields.size;
    if (!fields.size || offset + fields.size > UINT32_MAX) return;
    *RR_AT(symbols->defined, id) = (rr_definition){(uint32_t)offset, (uint32_t)fields.size};
    if (!symbols->lasting.data) rr_buffer_append(&symbols->fields, fields.data, fields.size);
}

static rr_bytes fields_of(const rr_symbols *symbols, uint32_t id) {
    rr_definition place = id < symbols->defined.count ? symbols->defined.items[id] : (rr_definition){0};
    const uint8_t *all = symbols->lasting.data ? symbols->lasting.data : symbols->fields.data;
    return (rr_bytes){place.size ? all + place.offset : NULL, place.size};
}

/* `kind` takes the place of the name's own, unless it is RR_KIND_UNKNOWN. */
static uint32_t write_name(rr_symbols *symbols, uint32_t id, rr_kind kind) {
    rr_cursor fields = rr_cursor_over(fields_of(symbols, id));
    if (!rr_cursor_more(&fields))
        return rr_writer_name(symbols->writer, RR_KIND_CALL, rr_bytes_of(RR_TOO_MANY_NAMES), (rr_bytes){0},
                              0);
    rr_kind own = rr_cursor_below(&fields, RR_KIND_COUNT);
    uint32_t line = rr_cursor_below(&fields, UINT32_MAX);
    rr_bytes text = rr_cursor_sized(&fields);
    return rr_writer_name(symbols->writer, kind ? kind : own, text, rr_cursor_sized(&fields), line);
}

uint32_t rr_symbols_add(rr_symbols *symbols, uint32_t id) {
    uint32_t name = write_name(symbols, id, RR_KIND_UNKNOWN);
    if (fields_of(symbols, id).size) *RR_AT(symbols->known, id) = name + 1;
    return name;
}

static rr_bytes translate_frames(rr_symbols *symbols, rr_bytes frames, uint8_t *room) {
    uint8_t *to = room;
    rr_cursor cursor = rr_cursor_over(frames);
    for (int count = 0; count < MOST_FRAMES && rr_cursor_more(&cursor); count++)
        to = rr_varint_put(to, rr_symbols_name(symbols, rr_cursor_below(&cursor, UINT32_MAX)));
    return (rr_bytes){room, (size_t)(to - room)};
}

/* How many bytes of whole frames it shares with the last stack. */
static size_t shared_start(const rr_symbols *symbols, rr_bytes frames) {
    size_t size = 0, most = RR_MIN(frames.size, symbols->last_frames.size);
    while (size + 8 <= most && memcmp(frames.data + size, symbols->last_frames.data + size, 8) == 0)
        size += 8;
    while (size < most && frames.data[size] == symbols->last_frames.data[size]) size++;
    while (size && frames.data[size - 1] >= 0x80) size--;
    return size;
}

/* Looking a frame up misses the processor's caches, and most of a stack is as it was the last time. */
static rr_bytes translate_stack(rr_symbols *symbols, rr_bytes frames, uint8_t *room) {
    size_t done = shared_start(symbols, frames);
    RR_RESERVE(symbols->last_stacks, frames.size + 1);
    rr_stack_so_far *after = symbols->last_stacks.items, so_far = after[done];
    rr_cursor cursor = rr_cursor_over(frames);
    rr_cursor_take(&cursor, done);
    while (so_far.depth < RR_MAX_STACK_FRAMES && rr_cursor_more(&cursor)) {
        uint32_t name = rr_symbols_name(symbols, rr_cursor_below(&cursor, UINT32_MAX));
        so_far = (rr_stack_so_far){rr_writer_stack(symbols->writer, so_far.stack, name), so_far.depth + 1};
        if (!cursor.failed) after[done = (size_t)(cursor.at - frames.data)] = so_far;
    }
    symbols->last_frames.size = 0;
    rr_buffer_append(&symbols->last_frames, frames.data, done);
    return (rr_bytes){room, (size_t)(rr_varint_put(room, so_far.stack) - room)};
}

uint32_t rr_symbols_translate(rr_symbols *symbols, uint32_t id, rr_bytes *details) {
    uint32_t name = rr_symbols_name(symbols, id);
    if (details->size == 0) return name;
    if (!symbols->room) symbols->room = rr_alloc(ROOM);
    rr_details out = {symbols->room, 0, ROOM};
    uint8_t frames[MOST_FRAMES * 5];
    rr_cursor cursor = rr_cursor_over(*details);
    rr_detail detail;
    for (bool first = true; rr_details_next(&cursor, &detail); first = false) {
        if (first && detail.type == RR_DETAIL_TEXT && rr_bytes_equal(detail.label, rr_bytes_of("name"))) {
            name = rr_writer_name(symbols->writer, rr_writer_kind(symbols->writer, name), detail.bytes,
                                  (rr_bytes){0}, 0);
            continue;
        }
        if (first && detail.type == RR_DETAIL_NAME && rr_bytes_equal(detail.label, rr_bytes_of("name"))) {
            name = write_name(symbols, (uint32_t)detail.number, rr_writer_kind(symbols->writer, name));
            continue;
        }
        if (detail.type == RR_DETAIL_NAME) detail.number = rr_symbols_name(symbols, (uint32_t)detail.number);
        if (detail.type == RR_DETAIL_FRAMES) detail.bytes = translate_frames(symbols, detail.bytes, frames);
        if (detail.type == RR_DETAIL_STACK) detail.bytes = translate_stack(symbols, detail.bytes, frames);
        rr_details_add(&out, &detail);
    }
    *details = rr_details_bytes(&out);
    return name;
}

void rr_symbols_free(rr_symbols *symbols) {
    free(symbols->known.items);
    free(symbols->defined.items);
    rr_buffer_free(&symbols->fields);
    free(symbols->room);
    rr_buffer_free(&symbols->last_frames);
    free(symbols->last_stacks.items);
}
