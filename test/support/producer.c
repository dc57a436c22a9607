#include "producer.h"

static rr_kind kind_of(uint8_t letter) {
    switch (letter) {
    case 'C': return RR_KIND_C_CALL;
    case 'G': return RR_KIND_GC;
    case 'M': return RR_KIND_MARK;
    case 'N': return RR_KIND_COUNTER;
    case 'P': return RR_KIND_SAMPLE;
    case 'S': return RR_KIND_SYSCALL;
    case 'U': return RR_KIND_SPAN;
    default: return RR_KIND_CALL;
    }
}

static producer *create(rr_region_sizes sizes) {
    void *memory = aligned_alloc(4096, rr_region_size(sizes));
    CHECK(memory);
    memset(memory, 0, rr_region_size(sizes));
    producer *producer = rr_alloc(sizeof *producer);
    producer->region = rr_region_init(memory, sizes, RR_CLOCK_MONOTONIC);
    producer->region.header->collector = RR_COLLECTOR_READING;
    producer->fd = scratch_file();
    producer->writer = rr_writer_new(producer->fd, 0);
    for (uint8_t letter = 1; letter <= 'z'; letter++) {
        const uint8_t fields[] = {kind_of(letter), 0, 1, letter, 0};
        CHECK(rr_region_log(&producer->region, RR_LOG_NAME, letter, (rr_bytes){fields, sizeof fields}));
    }
    producer_context(producer, 1, 1);
    return producer;
}

producer *producer_new(void) {
    return create((rr_region_sizes){(uint64_t)4 * RR_CALL_BLOCK, RR_MIN_SIDE_RECORDS, 4096});
}

producer *producer_flying(uint64_t calls, uint64_t side) {
    producer *producer = create((rr_region_sizes){calls, side, 4096});
    producer->region.header->overwrites = true;
    producer->recorder = rr_recorder_new(&producer->region, (rr_shared){0});
    CHECK(producer->recorder);
    return producer;
}

static uint64_t now_of(const producer *producer) {
    return producer->ticks ? producer->ticks : producer_ticks();
}

rr_flight_moment producer_moment(const producer *producer) {
    const rr_region_header *header = producer->region.header;
    return (rr_flight_moment){
        .calls = header->call_head, .side = header->side_head, .ticks = now_of(producer)};
}

rr_trace *producer_write(rr_flight *flight) {
    int fd = scratch_file();
    CHECK(flight);
    CHECK_EQ(rr_flight_write(flight, fd), 0);
    rr_flight_free(flight);
    return open_trace(fd);
}

rr_trace *producer_save(producer *producer, rr_flight_moment start) {
    rr_error error;
    return producer_write(rr_flight_new(producer->recorder, start, producer_moment(producer), &error));
}

uint64_t producer_ticks(void) {
    return rr_clock_ticks(RR_CLOCK_MONOTONIC);
}

static void store(producer *producer, rr_record record) {
    const rr_region *region = &producer->region;
    uint64_t head = atomic_load_explicit(&region->header->call_head, memory_order_relaxed);
    rr_record *to = &region->calls[head % region->sizes.calls];
    if (head % RR_CALL_BLOCK == 0 && producer->recorder)
        rr_recorder_make_room(producer->recorder, 0, now_of(producer), true);
    if (head % RR_CALL_BLOCK == 0) atomic_thread_fence(memory_order_release);
    __atomic_store_n(&to->ticks, record.ticks, __ATOMIC_RELAXED);
    __atomic_store_n(&to->word, record.word, __ATOMIC_RELAXED);
    atomic_store_explicit(&region->header->call_head, head + 1, memory_order_release);
}

static void store_context(producer *producer) {
    store(producer, (rr_record){producer->thread, rr_record_word(RR_RECORD_CONTEXT, 0, producer->fiber)});
}

void producer_record(producer *producer, rr_record_type type, uint32_t level, uint32_t name) {
    if (producer->region.header->call_head % RR_CALL_BLOCK == 0) store_context(producer);
    store(producer, (rr_record){now_of(producer), rr_record_word(type, level, name)});
}

void producer_context(producer *producer, uint32_t thread, uint32_t fiber) {
    producer->thread = thread;
    producer->fiber = fiber;
    store_context(producer);
}

bool producer_send(producer *producer, const rr_message *message) {
    uint64_t records = rr_message_records(message->details.size);
    if (producer->recorder && rr_recorder_is_due(producer->recorder, records))
        rr_recorder_make_room(producer->recorder, records, message->ticks, true);
    if (rr_side_put(&producer->region, message)) return true;
    producer->region.header->side_dropped += records;
    return false;
}

static void send(producer *producer, rr_record_type type, uint32_t name, uint32_t fiber) {
    producer_send(producer, &(rr_message){.ticks = now_of(producer),
                                          .type = type,
                                          .name = name,
                                          .thread = producer->thread,
                                          .fiber = fiber});
}

static uint32_t number_at(const char *text) {
    return (uint32_t)strtoul(text, NULL, 10);
}

/* 0 if the word has no such sign. */
static uint32_t number_after(const char *word, char sign) {
    const char *found = memchr(word, sign, strcspn(word, " "));
    return found ? number_at(found + 1) : 0;
}

static void play_word(producer *producer, const char *word) {
    uint32_t name = (uint8_t)word[1];
    switch (word[0]) {
    case '>':
        producer_record(producer, RR_RECORD_CALL | number_after(word, ',') << RR_SILENT_SHIFT,
                        number_at(word + 2), name);
        break;
    case '<': producer_record(producer, RR_RECORD_RETURN, number_at(word + 2), name); break;
    case '+': producer_record(producer, RR_RECORD_ENTER, 0, name); break;
    case '-': producer_record(producer, RR_RECORD_LEAVE, 0, name); break;
    case '!': producer_record(producer, RR_RECORD_GAP, number_at(word + 1), 0); break;
    case '@': producer_context(producer, number_at(word + 1), number_after(word, '.')); break;
    case '[': send(producer, RR_RECORD_ENTER, name, 0); break;
    case ']': send(producer, RR_RECORD_LEAVE, name, 0); break;
    case '*': send(producer, RR_RECORD_INSTANT, name, 0); break;
    case '=': send(producer, RR_RECORD_STATE, number_at(word + 1), 0); break;
    case '~': send(producer, RR_RECORD_FIBER_END, 0, number_at(word + 1)); break;
    case '/': producer_drain(producer); break;
    default: check_fail(__FILE__, __LINE__, "no such word: %s", word);
    }
}

void producer_play(producer *producer, const char *script) {
    for (; *script; script += strspn(script, " ")) {
        play_word(producer, script);
        script += strcspn(script, " ");
    }
}

static rr_drain *drain_of(producer *producer) {
    if (!producer->drain)
        producer->drain =
            rr_drain_new(&producer->region, producer->writer, producer->region.header->origin.ns);
    return producer->drain;
}

uint64_t producer_drain(producer *producer) {
    return rr_drain_step(drain_of(producer), false);
}

rr_trace *producer_finish(producer *producer) {
    rr_drain_step(drain_of(producer), true);
    rr_drain_end(producer->drain);
    CHECK_EQ(rr_writer_close(producer->writer), 0);
    rr_trace *trace = open_trace(producer->fd);
    rr_recorder_release(producer->recorder);
    free(producer->region.header);
    free(producer);
    return trace;
}
