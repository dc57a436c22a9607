/* The names that records refer to by id. They travel apart from the rings, so a ring that wraps or drops
 * never loses one. Ids last for the life of the process, through stops and forks, and are never 0.
 *
 * These take a lock and allocate with malloc: any thread may call them, but not a signal handler. */
#ifndef RR_CAPTURE_NAMES_H
#define RR_CAPTURE_NAMES_H

#include "base/buffer.h"
#include "wire/kind.h"

/* Equal names get one id. Text past RR_MAX_TEXT is cut, and stays distinct. Works while stopped too. Gives 0
 * only if memory has run out, which has ended the recording. */
uint32_t rr_name_intern(rr_kind kind, rr_bytes text, rr_bytes path, uint32_t line);

/* The same, with the path and the line of the name `place`, which may be 0. */
uint32_t rr_name_intern_at(rr_kind kind, rr_bytes text, uint32_t place);

/* The id for events of `kind` whose name is the detail "name", a TEXT or a NAME, which must come first. Use
 * it for text without bound, such as a user's: interned names are never freed. A span needs it at ENTER and
 * at LEAVE. */
static inline uint32_t rr_name_inline(rr_kind kind) {
    return rr_name_intern(kind, (rr_bytes){0}, (rr_bytes){0}, 0);
}

typedef struct {
    rr_bytes text, path;
    uint32_t line;
} rr_name_parts;

/* The bytes are kept in `room`. */
rr_name_parts rr_name_look_up(uint32_t id, rr_buffer *room);

/* Puts a sentence in the trace on what it cannot show, once a session. Programs know it by `code`, a word
 * that stays when the sentence changes. */
void rr_add_note(const char *code, const char *format, ...) RR_PRINTF(2, 3);

/* The same with no allocation, even from inside one of these functions. */
void rr_add_last_note(const char *code, const char *text);

void rr_name_thread(uint32_t thread, rr_bytes name);

/* For the session: sends all names, and this session's notes, to new rings, and from
 * then on each new one. NULL ends that. */
struct rr_region;
void rr_names_publish_to(struct rr_region *region, bool keep_notes);

/* For pthread_atfork. */
void rr_names_lock(void);
void rr_names_unlock(void);

#endif
