#include "wire/side_ring.h"

enum { PREFETCHED = 64, LINE = 4 }; /* records */

static inline rr_record *slot(const rr_region *region, uint64_t position) {
    return &region->side[position & (region->sizes.side - 1)];
}

static inline uint32_t lap_of(const rr_region *region, uint64_t position) {
    return (uint32_t)(position >> __builtin_ctzll(region->sizes.side)) & 0xff;
}

/* The low byte of each record of a message but its first. */
static inline uint8_t data_mark(uint32_t lap) {
    return (uint8_t)(0x80 | lap);
}

/* An attach may meet a process of an older rrtrace, which marks no lap. */
static inline bool has_mark(rr_record record, uint8_t mark) {
    return (uint8_t)record.word == mark || (uint8_t)record.word == RR_RECORD_DATA;
}

static inline void store(rr_record *to, rr_record record) {
    __atomic_store_n(&to->ticks, record.ticks, __ATOMIC_RELAXED);
    __atomic_store_n(&to->word, record.word, __ATOMIC_RELEASE);
}

static inline rr_record load(const rr_record *from) {
    uint64_t word = __atomic_load_n(&from->word, __ATOMIC_ACQUIRE);
    return (rr_record){__atomic_load_n(&from->ticks, __ATOMIC_RELAXED), word};
}

static bool reserve(const rr_region *region, uint64_t count, uint64_t *position) {
    rr_region_header *header = region->header;
    bool overwrites = header->overwrites;
    *position = atomic_load_explicit(&header->side_head, memory_order_relaxed);
    do {
        uint64_t tail = atomic_load_explicit(&header->side_tail, memory_order_acquire);
        if (!overwrites && *position + count > tail + region->sizes.side) return false;
    } while (!atomic_compare_exchange_weak(&header->side_head, position, *position + count));
    atomic_thread_fence(memory_order_release); /* for rr_side_oldest */
    return true;
}

/* Takes up to 15 bytes. */
static inline rr_record data_record(const uint8_t *bytes, size_t left, uint8_t mark) {
    uint64_t low = 0, high = 0;
    if (RR_LIKELY(left > 15)) {
        memcpy(&low, bytes, sizeof low);
        memcpy(&high, bytes + sizeof low, sizeof high);
    } else {
        for (size_t at = 0; at < left && at < 8; at++) low |= (uint64_t)bytes[at] << 8 * at;
        for (size_t at = 8; at < left; at++) high |= (uint64_t)bytes[at] << 8 * (at - 8);
    }
    return (rr_record){low, high << 8 | mark};
}

bool rr_side_put(const rr_region *shared, const rr_message *message) {
    const rr_region copy = *shared, *region = &copy; /* or each store would have it read again */
    uint64_t after = atomic_load_explicit(&region->header->call_head, memory_order_acquire);
    rr_bytes details = message->details;
    uint64_t position, count = rr_message_records(details.size);
    if (!reserve(region, count, &position)) return false;
    /* A writer's next atomic operation waits for its stores, so they had better not miss the cache. */
    for (uint64_t at = 0; at < count; at += LINE)
        __builtin_prefetch(slot(region, position + PREFETCHED + at), 1);

    uint8_t mark = data_mark(lap_of(region, position));
    store(slot(region, position + 1),
          (rr_record){(uint64_t)message->fiber << 32 | message->thread, after << 8 | mark});
    for (uint64_t at = 0, next = position + 2; at < details.size; at += 15, next++)
        store(slot(region, next), data_record(details.data + at, details.size - at, mark));
    uint32_t middle = (uint32_t)details.size << 8 | lap_of(region, position);
    store(slot(region, position),
          (rr_record){message->ticks, rr_record_word(message->type, middle, message->name)});
    return true;
}

uint64_t rr_side_get(const rr_region *shared, uint64_t position, rr_message *message,
                     uint8_t room[RR_MAX_DETAILS + 15]) {
    const rr_region copy = *shared, *region = &copy;
    rr_record first = load(slot(region, position));
    uint8_t type = (uint8_t)first.word;
    size_t size = (first.word >> 16) & 0xffff;
    if (type < RR_RECORD_ENTER || type >= RR_RECORD_DATA ||
        (uint8_t)(first.word >> 8) != lap_of(region, position) || size > RR_MAX_DETAILS)
        return 0;

    rr_record second = load(slot(region, position + 1));
    uint8_t mark = data_mark(lap_of(region, position));
    if (!has_mark(second, mark)) return 0;
    for (uint64_t at = 0, next = position + 2; at < size; at += 15, next++) {
        rr_record piece = load(slot(region, next));
        if (!has_mark(piece, mark)) return 0;
        uint64_t rest = piece.word >> 8;
        memcpy(room + at, &piece.ticks, 8);
        memcpy(room + at + 8, &rest, 8);
    }
    *message = (rr_message){.ticks = first.ticks,
                            .after = second.word >> 8,
                            .type = type,
                            .name = (uint32_t)(first.word >> 32),
                            .thread = (uint32_t)second.ticks,
                            .fiber = (uint32_t)(second.ticks >> 32),
                            .details = {room, size}};
    return rr_message_records(size);
}

uint64_t rr_side_oldest(const rr_region *region) {
    atomic_thread_fence(memory_order_acquire);
    uint64_t head = atomic_load_explicit(&region->header->side_head, memory_order_relaxed);
    return head > region->sizes.side ? head - region->sizes.side : 0;
}

/* In rising order, so that a message whose first record arrives finished has all the rest too. */
void rr_side_copy(const rr_region *to, const rr_region *from, uint64_t begin, uint64_t end) {
    for (; begin < end; begin++) *slot(to, begin) = load(slot(from, begin));
}
