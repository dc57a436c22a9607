#include "trace/read/catalog.h"

#include "base/text.h"
#include "trace/read/walker.h"
#include "wire/limits.h"

/* zstd can squeeze an entry into about a byte, so damage hides at most a few ids for each byte of it. */
enum { IDS_PER_DAMAGED_BYTE = 4 };

/* Tiny entries that define no id would otherwise cost many times their size. Past these they are ignored. */
enum { MAX_NOTES = 1 << 20, MAX_TEXTS = 2 * RR_MAX_NAMES + RR_MAX_THREADS };

static const char LOST_THREAD[] = "(thread lost)";
static const char TOO_MANY_NOTES[] = "The file has more than 1,048,576 notes; the later ones are not shown.";

static void *keep(rr_trace *trace, rr_bytes bytes) {
    return *RR_PUSH(trace->owned) = rr_copy(bytes.data, bytes.size);
}

static const char *keep_text(rr_trace *trace, rr_bytes text) {
    if (text.size == 0) return "";
    rr_buffer valid = {0};
    rr_text_utf8(&valid, text);
    const char *kept = keep(trace, rr_buffer_bytes(&valid));
    rr_buffer_free(&valid);
    return kept;
}

static const char *read_text(rr_trace *trace, rr_cursor *fields) {
    rr_bytes text = rr_cursor_sized(fields);
    if (text.size > RR_MAX_TEXT) fields->failed = true;
    return fields->failed ? "" : keep_text(trace, text);
}

static size_t count_of(const rr_trace *trace, rr_entry_type type) {
    switch (type) {
    case RR_ENTRY_NAME: return trace->names.count;
    case RR_ENTRY_PROCESS: return trace->processes.count;
    case RR_ENTRY_THREAD: return trace->threads.count;
    default: return trace->tracks.count;
    }
}

static void add_placeholder(rr_trace *trace, rr_entry_type type) {
    if (type == RR_ENTRY_NAME) {
        *RR_PUSH(trace->names) = (rr_name){RR_KIND_UNKNOWN, 0, "(name lost)", ""};
        return;
    }
    if (type == RR_ENTRY_PROCESS || !trace->processes.count) *RR_PUSH(trace->processes) = (rr_process){0};
    if (type == RR_ENTRY_PROCESS) return;
    if (type == RR_ENTRY_THREAD || !trace->threads.count) *RR_PUSH(trace->threads) = (rr_thread){.name = ""};
    if (type == RR_ENTRY_TRACK) *RR_PUSH(trace->tracks) = (rr_track){0};
}

/* `next` allows the id that follows the table, which is how an entry defines one. */
static bool extend(rr_trace *trace, rr_entry_type type, uint64_t id, bool next) {
    static const uint32_t limits[] = {0, RR_MAX_NAMES, RR_MAX_PROCESSES, RR_MAX_THREADS, RR_MAX_TRACKS};
    if (id >= limits[type] ||
        id >= count_of(trace, type) + next + trace->damaged_bytes * IDS_PER_DAMAGED_BYTE)
        return false;
    while (count_of(trace, type) <= id) add_placeholder(trace, type);
    return true;
}

bool rr_catalog_reach(rr_trace *trace, rr_entry_type type, uint64_t id) {
    return extend(trace, type, id, false);
}

static uint32_t read_id(rr_trace *trace, rr_entry_type type, rr_cursor *fields) {
    uint64_t id = rr_cursor_varint(fields);
    if (!fields->failed && rr_catalog_reach(trace, type, id)) return (uint32_t)id;
    fields->failed = true;
    return 0;
}

static uint32_t read_number(rr_cursor *fields) {
    return rr_cursor_below(fields, (uint64_t)UINT32_MAX + 1);
}

static void define(rr_trace *trace, rr_entry_type type, uint32_t id, rr_cursor *fields) {
    if (type == RR_ENTRY_NAME) {
        rr_name *name = &trace->names.items[id];
        uint32_t kind = read_number(fields);
        name->kind = kind < RR_KIND_COUNT ? kind : RR_KIND_UNKNOWN;
        name->line = read_number(fields);
        name->text = read_text(trace, fields);
        name->path = read_text(trace, fields);
    } else if (type == RR_ENTRY_PROCESS) {
        trace->processes.items[id].pid = read_number(fields);
        rr_bytes details = rr_cursor_sized(fields);
        trace->processes.items[id].details = (rr_bytes){keep(trace, details), details.size};
    } else if (type == RR_ENTRY_THREAD) {
        trace->threads.items[id].process = read_id(trace, RR_ENTRY_PROCESS, fields);
        trace->threads.items[id].number = read_number(fields);
    } else {
        trace->tracks.items[id].thread = read_id(trace, RR_ENTRY_THREAD, fields);
        trace->tracks.items[id].states = read_number(fields) == 1;
        trace->tracks.items[id].fiber = read_number(fields);
    }
}

static void end_process(rr_trace *trace, rr_process *process, rr_cursor *fields) {
    uint64_t time = rr_cursor_varint(fields);
    if (time >= RR_MAX_TIME) fields->failed = true;
    if (fields->failed) return;
    process->ended = true;
    process->end = RR_MAX(process->end, (int64_t)time);
    trace->duration = RR_MAX(trace->duration, process->end);
}

/* Notes that were written without a code get one here, if a command looks for it. */
static const char *code_by_text(const char *text) {
    static const char *const known[][2] = {
        {"target ", "target_unmatched"},
        {"watch ", "watch_unmatched"},
        {"Over 4096 watched", "watch_overflow"},
        {"Some targets, watches or definitions", "code_unread"},
        {"Raises ", "ractor_raises"},
    };
    for (size_t at = 0; at < RR_COUNT(known); at++)
        if (rr_starts_with(text, known[at][0])) return known[at][1];
    return "other";
}

static rr_note read_note(rr_trace *trace, uint32_t process, rr_cursor *fields) {
    if (trace->notes.count == MAX_NOTES) return (rr_note){process, "notes_full", TOO_MANY_NOTES};
    const char *text = read_text(trace, fields);
    return (rr_note){process, rr_cursor_more(fields) ? read_text(trace, fields) : code_by_text(text), text};
}

static void read_stack(rr_trace *trace, uint32_t id, rr_cursor *fields) {
    uint32_t caller = rr_cursor_below(fields, (uint64_t)id + 1);
    uint32_t name = read_id(trace, RR_ENTRY_NAME, fields);
    const rr_stack_entry *below = rr_trace_stack(trace, caller);
    uint32_t depth = below ? below->depth + 1 : 1;
    fields->failed |= id < trace->stacks.count || id >= RR_MAX_STACKS || depth > RR_MAX_STACK_FRAMES ||
                      id > trace->stacks.count + trace->damaged_bytes * IDS_PER_DAMAGED_BYTE;
    if (!fields->failed) *RR_AT(trace->stacks, id) = (rr_stack_entry){name, caller, depth};
}

static bool read_entry(rr_trace *trace, uint64_t type, uint32_t id, rr_cursor *fields) {
    if (type >= RR_ENTRY_NAME && type <= RR_ENTRY_TRACK) {
        /* An id is defined once: a chunk that was walked must keep its meaning. */
        if (id < count_of(trace, type) && !trace->damaged_bytes) return false;
        if (!extend(trace, type, id, true)) return false;
        define(trace, type, id, fields);
    } else if (type == RR_ENTRY_THREAD_NAME) {
        if (!rr_catalog_reach(trace, RR_ENTRY_THREAD, id)) return false;
        if (trace->owned.count < MAX_TEXTS) trace->threads.items[id].name = read_text(trace, fields);
    } else if (type == RR_ENTRY_NOTE) {
        if (!rr_catalog_reach(trace, RR_ENTRY_PROCESS, id)) return false;
        if (trace->notes.count > MAX_NOTES) return true;
        rr_note note = read_note(trace, id, fields);
        *RR_PUSH(trace->notes) = note;
    } else if (type == RR_ENTRY_STACK) {
        read_stack(trace, id, fields);
    } else if (type == RR_ENTRY_PROCESS_END) {
        if (!rr_catalog_reach(trace, RR_ENTRY_PROCESS, id)) return false;
        end_process(trace, &trace->processes.items[id], fields);
    }
    return !fields->failed;
}

bool rr_catalog_read(rr_trace *trace, rr_bytes entries) {
    for (rr_cursor cursor = rr_cursor_over(entries); rr_cursor_more(&cursor);) {
        uint64_t type = rr_cursor_varint(&cursor);
        uint32_t id = read_number(&cursor);
        rr_cursor fields = rr_cursor_over(rr_cursor_sized(&cursor));
        if (cursor.failed || !read_entry(trace, type, id, &fields)) return false;
    }
    return true;
}

/* A placeholder, or a track whose thread is one, gets a thread in the process whose chunk uses it. */
static void adopt_track(void *context, uint32_t track, uint32_t process) {
    rr_trace *trace = context;
    if (!rr_catalog_reach(trace, RR_ENTRY_TRACK, track)) return;
    if (rr_trace_thread_of(trace, track)->name == LOST_THREAD) return;
    trace->tracks.items[track].thread = (uint32_t)trace->threads.count;
    *RR_PUSH(trace->threads) = (rr_thread){.process = process, .name = LOST_THREAD};
}

void rr_catalog_cover_damage(rr_trace *trace) {
    enum { MOST = 4096 };
    uint64_t lost = RR_MIN(trace->damaged_bytes * IDS_PER_DAMAGED_BYTE, MOST);
    if (lost == 0) return;
    rr_catalog_reach(trace, RR_ENTRY_NAME, trace->names.count + lost - 1);

    /* Only the chunks themselves can tell which tracks were lost, and whose they were. */
    rr_error damage;
    rr_walker *walker = rr_walker_new(trace, &(rr_visitor){0}, trace);
    rr_walker_on_stray_track(walker, adopt_track);
    for (size_t at = 0; at < trace->chunks.count; at++) rr_walker_chunk(walker, at, &damage);
    rr_walker_free(walker);
}

uint32_t rr_catalog_invent(rr_trace *trace, rr_kind kind, const char *text) {
    if (trace->tracks.count == 0) add_placeholder(trace, RR_ENTRY_TRACK);
    *RR_PUSH(trace->names) = (rr_name){kind, 0, keep_text(trace, rr_bytes_of(text)), ""};
    return (uint32_t)(trace->names.count - 1);
}
