#include "trace/ingest/collector.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "platform/channel.h"
#include "platform/claim.h"
#include "platform/mappings.h"
#include "platform/process.h"
#include "trace/format/file.h"
#include "trace/ingest/drain.h"

/* A connection outlives its process while a forked child, which will connect for itself, still holds it. */
typedef struct {
    int channel; /* -1 once it has closed while its process goes on */
    rr_shared memory;
    uint64_t inode;        /* the memory's */
    rr_drain *drain;       /* NULL before the rings have come and after they are finished */
    uint64_t prefaulted;   /* call records */
    uint64_t first_record; /* of those produced: a flight recorder had made some before it was shared */
} connection;

typedef struct {
    rr_collector_options options;
    int anchor_watch;
    rr_writer *writer; /* NULL until a process connects, so that a run that never starts spoils no file */
    int64_t origin;
    RR_ARRAY(connection) connections;
    RR_ARRAY(struct pollfd) polled;
} collector;

/* Whoever reads the command's stderr would otherwise wait for the collector's end too. */
static void release_stderr(collector *collector) {
    if (collector->options.anchor_stderr >= 0) close(collector->options.anchor_stderr);
    collector->options.anchor_stderr = -1;
}

static void begin_file(collector *collector, int64_t origin, int64_t wall_origin) {
    release_stderr(collector);
    rr_file_empty(collector->options.output);
    collector->origin = origin;
    collector->writer = rr_writer_new(collector->options.output, wall_origin);
    rr_file_set_status(collector->options.output, 0, RR_STATUS_UNFINISHED);
}

static void take_rings(collector *collector, connection *connection) {
    rr_region region;
    struct stat file;
    connection->inode = fstat(connection->memory.fd, &file) == 0 ? file.st_ino : 0;
    if (rr_shared_map(&connection->memory) &&
        rr_region_open(&region, connection->memory.base, connection->memory.size)) {
        if (!collector->writer) begin_file(collector, region.header->origin.ns, region.header->wall_origin);
        connection->drain = rr_drain_new(&region, collector->writer, collector->origin);
    }
    if (!connection->drain) {
        rr_shared_unmap(&connection->memory);
        return;
    }
    connection->first_record = connection->drain->calls + connection->drain->side;
    connection->drain->region.header->collector = RR_COLLECTOR_READING;
}

/* Once the file cannot be written, the rings are still drained, so that the program never waits, and what
 * they held is counted in the one place that needs no new space. */
static void account(collector *collector, connection *connection, uint64_t taken) {
    rr_region_header *header = connection->drain->region.header;
    rr_stream *stream = &connection->drain->replay.stream;
    int failure = rr_writer_failure(collector->writer);
    if (failure && taken > stream->records_written) {
        rr_file_add_loss(collector->options.output, taken - stream->records_written, (uint32_t)failure);
        stream->records_written = taken;
        header->failure = (uint32_t)failure;
    }
    header->saved = connection->first_record + stream->records_written;
}

static uint64_t taken_by(const connection *connection) {
    const rr_drain *drain = connection->drain;
    return drain->calls + drain->side + drain->side_dropped + drain->replay.calls_dropped -
           connection->first_record;
}

static void finish(collector *collector, connection *connection) {
    if (!connection->drain) return;
    rr_drain_step(connection->drain, true);
    rr_stream_flush(&connection->drain->replay.stream);
    account(collector, connection, taken_by(connection));
    rr_region_header *header = connection->drain->region.header;
    rr_drain_end(connection->drain);
    if (header->collector == RR_COLLECTOR_DISMISSED) header->collector = RR_COLLECTOR_FINISHED;
    connection->drain = NULL;
    rr_shared_unmap(&connection->memory);
}

/* A daemon closes all the descriptors that it inherited, ours among them, and goes on writing its rings. */
static bool goes_on(const connection *connection) {
    if (!connection->drain) return false;
    const rr_region_header *header = connection->drain->region.header;
    return header->collector != RR_COLLECTOR_DISMISSED && rr_process_maps(header->pid, connection->inode);
}

/* False once the process is done with. */
static bool listen_to(collector *collector, connection *connection) {
    for (;;) {
        rr_shared memory;
        rr_channel_event event =
            connection->channel < 0 ? RR_CHANNEL_CLOSED : rr_channel_receive(connection->channel, 0, &memory);
        if (event == RR_CHANNEL_CLOSED && connection->channel >= 0) {
            close(connection->channel);
            connection->channel = -1;
        }
        if (event == RR_CHANNEL_NOTHING || (event == RR_CHANNEL_CLOSED && goes_on(connection))) return true;
        finish(collector, connection);
        if (event == RR_CHANNEL_CLOSED) return false;
        if (event == RR_CHANNEL_DONE) {
            release_stderr(
                collector); /* with no rings before it, this means that the command could not be run */
            rr_channel_send_done(connection->channel);
        } else {
            connection->memory = memory;
            take_rings(collector, connection);
        }
    }
}

static void accept_all(collector *collector) {
    for (int channel; (channel = rr_channel_accept(collector->options.listener)) >= 0;)
        *RR_PUSH(collector->connections) = (connection){.channel = channel};
}

/* A page's first use takes microseconds. Once a program proves busy, that is paid here, ahead of its writer.
 */
static void prefault(connection *connection) {
    enum { BUSY = 4 << 10, STEP = 128 << 10 };
    const rr_drain *drain = connection->drain;
    uint64_t size = RR_MIN(STEP, drain->region.sizes.calls - connection->prefaulted);
    if (size == 0 || drain->calls < BUSY || connection->prefaulted > drain->calls + 2 * (uint64_t)STEP)
        return;
    rr_shared_prefault(drain->region.calls + connection->prefaulted, size * sizeof(rr_record));
    connection->prefaulted += size;
}

/* Returns how many records it took. */
static uint64_t serve(collector *collector, int timeout_ms, bool flush) {
    size_t known = collector->connections.count;
    RR_RESERVE(collector->polled, known + 2);
    struct pollfd *polled = collector->polled.items;
    for (size_t at = 0; at < known; at++)
        polled[at] = (struct pollfd){collector->connections.items[at].channel, POLLIN, 0};
    polled[known] = (struct pollfd){collector->options.listener, POLLIN, 0};
    polled[known + 1] = (struct pollfd){collector->anchor_watch, POLLIN, 0};
    poll(polled, known + 2, timeout_ms);
    if (polled[known].revents) accept_all(collector);

    uint64_t records = 0;
    size_t kept = 0;
    for (size_t at = 0; at < collector->connections.count; at++) {
        connection connection = collector->connections.items[at];
        bool news = at >= known || polled[at].revents || (connection.channel < 0 && flush);
        if (news && !listen_to(collector, &connection)) continue;
        if (connection.drain) {
            connection.drain->region.header->heartbeat++;
            records += rr_drain_step(connection.drain, false);
            prefault(&connection);
            if (flush) rr_stream_flush(&connection.drain->replay.stream);
            account(collector, &connection, taken_by(&connection));
        }
        collector->connections.items[kept++] = connection;
    }
    collector->connections.count = kept;
    return records;
}

static bool expects_more(collector *collector) {
    if (collector->options.abandon && *collector->options.abandon) return false;
    if (collector->options.anchor && !rr_process_alive(collector->options.anchor, collector->anchor_watch)) {
        if (collector->anchor_watch >= 0) close(collector->anchor_watch);
        collector->anchor_watch = -1;
        collector->options.anchor = 0;
    }
    if (collector->connections.count == 0) accept_all(collector);
    return collector->options.anchor || collector->connections.count;
}

static void tell_wrote(const collector *collector) {
    if (collector->options.wrote) collector->options.wrote(collector->options.context);
}

/* Writers cannot afford to wake the collector, so it looks: often while records flow, seldom once they do
 * not.
 */
static void record(collector *collector) {
    enum { BUSY = 64 << 10 };
    int64_t flushed_at = rr_clock_monotonic_ns(), active_at = flushed_at;
    uint64_t size = 0;
    for (int timeout_ms = 0; expects_more(collector);) {
        int64_t now = rr_clock_monotonic_ns();
        bool flush = now - flushed_at >= collector->options.flush_ns;
        uint64_t records = serve(collector, timeout_ms, flush);
        if (records) active_at = now;
        timeout_ms = records > BUSY ? 0 : now - active_at < 100 * RR_MS ? 1 : 10;
        if (!flush) continue;
        flushed_at = now;
        if (!collector->writer) continue;
        rr_file_set_status(collector->options.output, now, RR_STATUS_UNFINISHED);
        if (size != rr_writer_size(collector->writer)) tell_wrote(collector);
        size = rr_writer_size(collector->writer);
    }
}

static void write_empty_trace(collector *collector) {
    begin_file(collector, 0, rr_clock_wall_ns());
    uint32_t process = rr_writer_process(collector->writer, 0, (rr_bytes){0});
    rr_writer_note(collector->writer, process, "no_ruby",
                   rr_bytes_of("The command started no Ruby that could be traced."));
    rr_writer_process_end(collector->writer, process, 0);
}

/* An older file stays. A new one must still be a trace, since a window or a script is about to read it. */
static void end_without_ruby(collector *collector) {
    struct stat file;
    bool empty = fstat(collector->options.output, &file) == 0 && file.st_size == 0;
    if (collector->options.anchor_stderr >= 0 && !collector->options.anchor)
        dprintf(collector->options.anchor_stderr,
                "rrtrace: the command started no Ruby that could be traced%s\n",
                empty ? "" : "; the output file is left as it was");
    release_stderr(collector);
    if (empty) write_empty_trace(collector);
}

bool rr_collector_run(const rr_collector_options *options) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    rr_process_allow_many_files();
    collector collector = {*options,
                           .anchor_watch = options->anchor ? rr_process_watch(options->anchor) : -1};
    if (!options->anchor) collector.options.anchor_stderr = -1;
    record(&collector);

    rr_channel_close_listener(options->listener);
    for (size_t at = 0; at < collector.connections.count; at++) {
        connection *connection = &collector.connections.items[at];
        if (connection->drain && options->window_loss)
            connection->drain->region.header->window_loss = *options->window_loss;
        if (connection->drain) connection->drain->region.header->collector = RR_COLLECTOR_LEFT;
        finish(&collector, connection);
        if (connection->channel >= 0) close(connection->channel);
    }
    if (!collector.writer) end_without_ruby(&collector);
    bool began = collector.writer != NULL, written = !began || rr_writer_close(collector.writer) == 0;
    if (began) rr_file_set_status(options->output, rr_clock_monotonic_ns(), 0);
    rr_claim_close(options->output);
    if (collector.anchor_watch >= 0) close(collector.anchor_watch);
    free(collector.connections.items);
    free(collector.polled.items);
    if (began) tell_wrote(&collector);
    return written;
}
