/* A save copies the recorder's digest, brings the copy up to the start of the period, writes what it holds,
 * and replays the records from there on. If the writers overtake it, it begins again from a later place. */
#include "trace/flight/flight.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "trace/flight/past.h"
#include "trace/flight/sample_weight.h"
#include "wire/details.h"

enum {
    BATCH = 4 << 10,
    /* Writers can go round rings this small before a save has begun, and a copy of them takes no time. */
    SMALL_RINGS = (1 << 20) / sizeof(rr_record),
    MOST_ATTEMPTS = 32,
    OVERTAKEN = EAGAIN,
};

/* How far a save with no start goes back before its exact part. */
static const uint64_t LONGEST_PAST = 60000 * RR_MS;

struct rr_flight {
    rr_recorder *recorder;
    rr_flight_moment start, end;
    rr_clock_anchor now;
    int64_t wall_now;

    /* For one attempt. */
    rr_digest *digest; /* its place and its time go on with the replay */
    rr_period period;
    rr_replay replay;
    rr_buffer details;
    rr_record calls[BATCH];
};

rr_flight *rr_flight_new(rr_recorder *recorder, rr_flight_moment start, rr_flight_moment end,
                         rr_error *error) {
    const rr_region *region = &recorder->region;
    rr_flight *flight = calloc(1, sizeof *flight);
    if (flight)
        flight->recorder = region->sizes.calls + region->sizes.side <= SMALL_RINGS
                               ? rr_recorder_snapshot(recorder, start, end)
                               : rr_recorder_hold(recorder);
    if (!flight || !flight->recorder) {
        rr_fail(error, "%s", strerror(errno));
        free(flight);
        return NULL;
    }
    flight->start = start;
    flight->end = end;
    flight->now = rr_clock_anchor_now(region->header->clock);
    flight->wall_now = rr_clock_wall_ns();
    return flight;
}

void rr_flight_free(rr_flight *flight) {
    rr_digest_free(flight->digest);
    rr_recorder_release(flight->recorder);
    rr_buffer_free(&flight->details);
    free(flight);
}

static uint64_t distance(uint64_t from, uint64_t to) {
    return to > from ? to - from : 0;
}

/* False if the writers overtook it. The last attempt puts up with that. */
static bool digest_until(rr_flight *flight, rr_place goal, int attempt) {
    rr_digest *digest = flight->digest;
    for (bool reached = false; !reached && (!digest->overruns || attempt == MOST_ATTEMPTS);)
        reached = rr_digest_until(digest, &flight->recorder->region, goal, 16 * BATCH, flight->end.ticks);
    return !digest->overruns || attempt == MOST_ATTEMPTS;
}

/* Each attempt leaves a quarter as many records to be replayed as the one before. */
static rr_place head_start(const rr_flight *flight, int attempt) {
    rr_place place = flight->digest->place, end = {flight->end.calls, flight->end.side};
    unsigned shift = (unsigned)RR_MIN(2 * attempt, 63);
    return (rr_place){end.calls - (distance(place.calls, end.calls) >> shift),
                      end.side - (distance(place.side, end.side) >> shift)};
}

static uint64_t steady_time_of(const rr_digest *digest, rr_flight_moment moment) {
    rr_steady_reading reading = rr_flight_moment_reading(moment);
    rr_steady time = digest->time;
    return rr_flight_moment_is_passed(moment, digest->place) ? rr_steady_earlier(&time, reading)
                                                             : rr_steady_take_sure(&time, reading);
}

static rr_period period_of(const rr_flight *flight) {
    const rr_digest *digest = flight->digest;
    const rr_region_header *header = flight->recorder->region.header;
    rr_flight_moment start = flight->start;
    uint64_t rate = rr_clock_rate(digest->clock, header->origin, flight->now);
    rr_period period = {header->origin.ticks, steady_time_of(digest, flight->end), start.thread,
                        .fiber = start.fiber};
    uint64_t exact_from = RR_MIN(rr_steady_now(&digest->time), period.end);
    if (start.ticks)
        period.start = steady_time_of(digest, start);
    else
        period.start = RR_MAX(period.start, distance(rr_clock_ticks_of(LONGEST_PAST, rate), exact_from));
    /* A timescale counts back, so it is given a moment that is years ahead. */
    uint64_t ahead = rr_clock_ticks_of(RR_MAX_TIME / 4, rate);
    period.scale = (rr_timescale){period.start + ahead, (int64_t)rr_clock_ns_of(ahead, rate), rate};
    return period;
}

static int64_t time_of(const rr_flight *flight, uint64_t steady_ticks) {
    return rr_timescale_time(flight->period.scale, steady_ticks);
}

static void note(rr_flight *flight, const char *code, const char *text) {
    rr_stream *stream = &flight->replay.stream;
    rr_writer_note(stream->writer, stream->meta.process, code, rr_bytes_of(text));
}

static void tell_of_wrapping(rr_flight *flight, uint64_t missing) {
    const rr_digest *digest = flight->digest;
    const rr_period *period = &flight->period;
    int64_t complete_at = time_of(flight, RR_MIN(rr_steady_now(&digest->time), period->end));
    uint64_t shortest = rr_long_spans_complete_from(&digest->spans, period->start);
    const char *samples = digest->samples.left_out_until > period->start ? ", and some of the samples"
                          : digest->samples.store.size ? ", and fewer samples, which stand for all"
                                                       : "";
    char text[256];
    snprintf(
        text, sizeof text,
        "The buffer wrapped, so this trace is complete only from %s on. Before that, it has only the long "
        "spans (all of %s or more)%s.",
        rr_text_duration(complete_at).text,
        rr_text_duration((int64_t)RR_MIN(rr_clock_ns_of(shortest, period->scale.ns_per_tick), RR_MAX_TIME))
            .text,
        samples);
    note(flight, "wrapped", text);
    rr_replay_gap(&flight->replay, complete_at, "the buffer wrapped", missing);
}

static uint64_t take_time(rr_digest *digest, uint64_t ticks, uint64_t ahead) {
    return rr_steady_take(&digest->time,
                          (rr_steady_reading){ticks, digest->place.calls + digest->place.side + ahead});
}

static void replay_message(rr_flight *flight, rr_message message, int64_t time) {
    uint64_t records = rr_message_records(message.details.size);
    if (rr_digest_is_posthumous(flight->digest, &message)) {
        flight->replay.stream.meta.records += records;
        return;
    }
    if (message.type == RR_RECORD_INSTANT && rr_digest_kind(flight->digest, message.name) == RR_KIND_SAMPLE &&
        rr_sample_weight_of(message.details).ns > (uint64_t)time)
        message.details = rr_sample_with_weight(message.details, (uint64_t)time, &flight->details);
    rr_replay_message(&flight->replay, &message, time);
    /* It has counted the shorter message. */
    flight->replay.stream.meta.records += records - rr_message_records(message.details.size);
}

/* These two return false if the writers overtook them. */
static bool replay_calls(rr_flight *flight, uint64_t end) {
    const rr_region *region = &flight->recorder->region;
    rr_digest *digest = flight->digest;
    for (uint64_t count; digest->place.calls < end; digest->place.calls += count) {
        uint64_t at = digest->place.calls;
        count = RR_MIN(RR_MIN(end - at, region->sizes.calls - at % region->sizes.calls), BATCH);
        if (!rr_region_copy_calls(region, at, count, flight->calls)) return false;
        for (size_t index = 0; index < count; index++) {
            rr_record *record = &flight->calls[index];
            if ((uint8_t)record->word != RR_RECORD_CONTEXT)
                record->ticks = take_time(digest, record->ticks, index);
        }
        rr_replay_calls(&flight->replay, flight->calls, count, flight->period.scale);
    }
    return true;
}

static bool replay_records(rr_flight *flight) {
    const rr_region *region = &flight->recorder->region;
    rr_digest *digest = flight->digest;
    rr_replay *replay = &flight->replay;
    for (uint64_t from; (from = digest->place.side) < flight->end.side;) {
        rr_message message;
        uint64_t at = from, size = 0;
        while (at < flight->end.side && !(size = rr_side_get(region, at, &message, digest->details))) at++;
        if (from < rr_side_oldest(region)) return false;
        if (at > from) rr_replay_gap(replay, replay->stream.time, "a record was left unfinished", at - from);
        if (!size) break;
        if (!replay_calls(flight, RR_MIN(message.after, flight->end.calls))) return false;
        replay_message(flight, message, time_of(flight, take_time(digest, message.ticks, 0)));
        digest->place.side = at + size;
    }
    return replay_calls(flight, flight->end.calls);
}

static void begin_file(rr_flight *flight, int fd) {
    const rr_region *region = &flight->recorder->region;
    const rr_region_header *header = region->header;
    rr_writer *writer = rr_writer_new(fd, flight->wall_now - time_of(flight, flight->period.end));
    uint8_t room[sizeof header->process + 64];
    rr_details details = {room, RR_MIN(header->process_size, sizeof header->process), sizeof room};
    memcpy(room, header->process, details.size);
    if (flight->start.thread) {
        rr_details_int(&details, "saved_thread", flight->start.thread);
        rr_details_int(&details, "saved_fiber", flight->start.fiber);
    }
    rr_replay_init(&flight->replay, writer,
                   rr_writer_process(writer, header->pid, rr_details_bytes(&details)), 0);
    rr_bytes log = {region->log, atomic_load_explicit(&header->log_size, memory_order_acquire)};
    log.size = RR_MIN(log.size, region->sizes.log);
    flight->replay.symbols.lasting = log;
    rr_replay_log(&flight->replay, log);
}

static int end_file(rr_flight *flight) {
    rr_digest *digest = flight->digest;
    rr_writer *writer = flight->replay.stream.writer;
    uint64_t end = steady_time_of(digest, flight->end);
    if (digest->time.reset.happened &&
        digest->time.reset.first.position > flight->start.calls + flight->start.side)
        note(
            flight, "clock_reset",
            "The processor's counter started again, as after a suspension. Spans that were open then are too "
            "short, and the time of day is not exact.");
    rr_replay_end(&flight->replay, time_of(flight, end));
    return rr_writer_close(writer);
}

static int attempt_save(rr_flight *flight, int fd, int attempt) {
    rr_flight_moment start = flight->start, end = flight->end;
    rr_digest_free(flight->digest);
    rr_digest *digest = flight->digest = rr_recorder_digest(flight->recorder, start, attempt > 0);
    if (!digest) return errno;
    if (!digest_until(flight, (rr_place){start.calls, start.side}, attempt) ||
        (attempt && !digest_until(flight, head_start(flight, attempt), attempt)))
        return OVERTAKEN;
    flight->period = period_of(flight);
    uint64_t missing = distance(start.calls, RR_MIN(digest->place.calls, end.calls)) +
                       distance(start.side, RR_MIN(digest->place.side, end.side));

    begin_file(flight, fd);
    rr_past_replay(digest, flight->period, &flight->replay);
    if (missing && digest->keeps) tell_of_wrapping(flight, missing);
    if (digest->damaged_until >= flight->period.start)
        note(
            flight, "old_spans_missing",
            "Some records were overwritten before their long spans could be kept. Those spans are missing, or "
            "end too late.");
    bool whole = replay_records(flight);
    int failure = end_file(flight);
    return failure || whole ? failure : OVERTAKEN;
}

int rr_flight_write(rr_flight *flight, int fd) {
    if (flight->recorder->pid != getpid()) return ESRCH; /* a forked child has not got the rings */
    int failure = attempt_save(flight, fd, 0);
    for (int attempt = 1; failure == OVERTAKEN && attempt <= MOST_ATTEMPTS; attempt++)
        failure =
            ftruncate(fd, 0) != 0 || lseek(fd, 0, SEEK_SET) != 0 ? errno : attempt_save(flight, fd, attempt);
    return failure;
}
