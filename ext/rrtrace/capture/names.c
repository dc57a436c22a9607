#include "capture/names.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/map.h"
#include "base/text.h"
#include "base/thread_local.h"
#include "wire/limits.h"
#include "wire/region.h"

/* The rest of the region's log is for notes and threads' names. */
enum { NAME_BYTES = 48 << 20, THREAD_NAME_BYTES = 8 << 20, MOST_NOTES = 1000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static RR_THREAD_LOCAL bool holding;
static rr_interner names, notes; /* a name is held as the fields of its log entry */
static rr_buffer fields;
static rr_region *region;
static rr_map thread_names; /* number -> hash of the name last sent */
static size_t thread_name_bytes;

/* Ruby answers an overflow of the machine's stack by jumping out of whatever was running. This makes that
 * happen before the lock is taken, not while it is held. */
static RR_NOINLINE void touch_stack(void) {
    enum { NEEDED = 8 << 10, STEP = 2 << 10 };
    volatile char room[NEEDED];
    for (size_t at = NEEDED; at; at -= STEP) room[at - STEP] = 0;
    (void)room;
}

void rr_names_lock(void) {
    touch_stack();
    pthread_mutex_lock(&lock);
    holding = true;
}

void rr_names_unlock(void) {
    holding = false;
    pthread_mutex_unlock(&lock);
}

typedef struct {
    rr_interner *table;
    rr_bytes bytes;
    uint32_t index;
} interning;

static void intern_now(void *data) {
    interning *job = data;
    job->index = rr_intern(job->table, job->bytes);
}

/* UINT32_MAX if there is no memory for it. */
static uint32_t intern(rr_interner *table, rr_bytes bytes) {
    interning job = {table, bytes, UINT32_MAX};
    rr_try_to_grow(intern_now, &job);
    return job.index;
}

static rr_bytes encode_note(const char *code, const char *text) {
    fields.size = 0;
    rr_buffer_append(&fields, code, strlen(code) + 1);
    rr_buffer_string(&fields, text);
    return rr_buffer_bytes(&fields);
}

static void add_note(const char *code, const char *text) {
    size_t known = notes.ends.count;
    rr_bytes note = encode_note(code, text);
    uint32_t index;
    if (!region || rr_interner_find(&notes, note, &index)) return;
    if (known >= MOST_NOTES)
        note = encode_note("notes_full", "There were more than 1,000 notes; the later ones are missing.");
    if (intern(&notes, note) == known) rr_region_log(region, RR_LOG_NOTE, 0, note);
}

void rr_add_note(const char *code, const char *format, ...) {
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    rr_names_lock();
    add_note(code, text);
    rr_names_unlock();
}

void rr_add_last_note(const char *code, const char *text) {
    char note[512];
    int size = snprintf(note, sizeof note, "%s%c%s", code, '\0', text);
    bool held = holding;
    if (!held) rr_names_lock();
    if (region)
        rr_region_log(region, RR_LOG_NOTE, 0,
                      (rr_bytes){(uint8_t *)note, RR_MIN((size_t)size, sizeof note - 1)});
    if (!held) rr_names_unlock();
}

/* A hash of the whole keeps two long texts apart that start alike. */
static void add_text(rr_bytes text) {
    if (text.size <= RR_MAX_TEXT) {
        rr_buffer_sized(&fields, text);
        return;
    }
    char ending[24];
    size_t size = (size_t)snprintf(ending, sizeof ending, "…%016" PRIx64, rr_bytes_hash(text));
    rr_bytes start = rr_utf8_prefix(text, RR_MAX_TEXT - size);
    rr_buffer_varint(&fields, start.size + size);
    rr_buffer_append(&fields, start.data, start.size);
    rr_buffer_append(&fields, ending, size);
}

static rr_bytes encode(rr_kind kind, rr_bytes text, rr_bytes path, uint32_t line) {
    fields.size = 0;
    rr_buffer_varint(&fields, kind);
    rr_buffer_varint(&fields, line);
    add_text(text);
    add_text(path);
    return rr_buffer_bytes(&fields);
}

static void publish(uint32_t index) {
    if (region) rr_region_log(region, RR_LOG_NAME, index + 1, rr_interned(&names, index));
}

uint32_t rr_name_intern(rr_kind kind, rr_bytes text, rr_bytes path, uint32_t line) {
    enum { ENTRY_OVERHEAD = 8 };
    rr_names_lock();
    rr_bytes name = encode(kind, text, path, line);
    size_t known = names.ends.count;
    uint32_t index;
    if (names.bytes.size + known * ENTRY_OVERHEAD >= NAME_BYTES && !rr_interner_find(&names, name, &index)) {
        add_note("names_full", "Names filled their 48 MiB; later ones read " RR_TOO_MANY_NAMES ".");
        name = encode(kind, rr_bytes_of(RR_TOO_MANY_NAMES), (rr_bytes){0}, 0);
    }
    index = intern(&names, name);
    if (index == known) publish(index);
    rr_names_unlock();
    return index + 1;
}

rr_name_parts rr_name_look_up(uint32_t id, rr_buffer *room) {
    room->size = 0;
    rr_names_lock();
    rr_bytes name = id && id <= names.ends.count ? rr_interned(&names, id - 1) : rr_bytes_of("");
    rr_buffer_append(room, name.data, name.size);
    rr_names_unlock();
    rr_cursor cursor = rr_cursor_over(rr_buffer_bytes(room));
    rr_cursor_varint(&cursor); /* the kind */
    rr_name_parts parts = {.line = rr_cursor_below(&cursor, UINT32_MAX)};
    parts.text = rr_cursor_sized(&cursor);
    parts.path = rr_cursor_sized(&cursor);
    return parts;
}

uint32_t rr_name_intern_at(rr_kind kind, rr_bytes text, uint32_t place) {
    rr_buffer room = {0};
    rr_name_parts at = rr_name_look_up(place, &room);
    uint32_t name = rr_name_intern(kind, text, at.path, at.line);
    rr_buffer_free(&room);
    return name;
}

void rr_name_thread(uint32_t thread, rr_bytes name) {
    enum { LONGEST = 256, ENTRY_OVERHEAD = 8, REMEMBERED = 4096 };
    name = rr_utf8_prefix(name, LONGEST);
    uint64_t hash = rr_bytes_hash(name) | 1;
    rr_names_lock();
    if (thread_name_bytes >= THREAD_NAME_BYTES) {
        add_note("thread_names_full", "Threads' names filled their 8 MiB; later threads have none.");
    } else if (region && rr_map_get(&thread_names, thread) != hash) {
        if (thread_names.count >= REMEMBERED) rr_map_free(&thread_names);
        rr_map_set(&thread_names, thread, hash);
        thread_name_bytes += name.size + ENTRY_OVERHEAD;
        rr_region_log(region, RR_LOG_THREAD_NAME, thread, name);
    }
    rr_names_unlock();
}

void rr_names_publish_to(rr_region *target, bool keep_notes) {
    rr_names_lock();
    region = target;
    if (region) {
        if (!keep_notes) rr_interner_free(&notes);
        rr_map_free(&thread_names);
        thread_name_bytes = 0;
        for (uint32_t index = 0; index < names.ends.count; index++) publish(index);
        for (uint32_t index = 0; index < notes.ends.count; index++)
            rr_region_log(region, RR_LOG_NOTE, 0, rr_interned(&notes, index));
    }
    rr_names_unlock();
}
