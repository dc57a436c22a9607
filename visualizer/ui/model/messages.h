/* What the user must be told: one line until the next key or click, the trace's notes, and what is wrong
 * with the file. */
#ifndef RR_UI_MODEL_MESSAGES_H
#define RR_UI_MODEL_MESSAGES_H

#include <stdarg.h>

#include "base/map.h"
#include "trace/read/trace.h"

typedef struct {
    char line[1200];
    rr_interner notes;    /* each once, as forked processes repeat them */
    rr_warnings warnings; /* the trace's own, and the damage that reading it has found */
    size_t notes_taken, warnings_taken;
} rr_messages;

void rr_messages_say(rr_messages *messages, const char *format, ...) RR_PRINTF(2, 3);
void rr_messages_say_list(rr_messages *messages, const char *format, va_list arguments) RR_PRINTF(2, 0);
void rr_messages_dismiss(rr_messages *messages);

/* Takes the notes and warnings that the trace has gained. */
void rr_messages_update(rr_messages *messages, const rr_trace *trace);

/* Damage is found only when a chunk is read. This says it once, adds it to the warnings, and empties
 * `problem`. */
void rr_messages_report_damage(rr_messages *messages, rr_error *problem);

void rr_messages_free(rr_messages *messages);

#endif
