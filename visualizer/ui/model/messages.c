#include "ui/model/messages.h"

#include <stdio.h>

void rr_messages_say_list(rr_messages *messages, const char *format, va_list arguments) {
    vsnprintf(messages->line, sizeof messages->line, format, arguments);
}

void rr_messages_say(rr_messages *messages, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    rr_messages_say_list(messages, format, arguments);
    va_end(arguments);
}

void rr_messages_dismiss(rr_messages *messages) {
    messages->line[0] = '\0';
}

void rr_messages_update(rr_messages *messages, const rr_trace *trace) {
    while (messages->notes_taken < trace->notes.count)
        rr_intern(&messages->notes, rr_bytes_of(trace->notes.items[messages->notes_taken++].text));
    while (messages->warnings_taken < trace->warnings.count)
        rr_warn(&messages->warnings, "%s", trace->warnings.items[messages->warnings_taken++]);
}

void rr_messages_report_damage(rr_messages *messages, rr_error *problem) {
    bool known = !problem->message[0];
    for (size_t i = 0; i < messages->warnings.count; i++)
        known |= strcmp(messages->warnings.items[i], problem->message) == 0;
    if (!known) {
        rr_warn(&messages->warnings, "%s", problem->message);
        rr_messages_say(messages, "%s", problem->message);
    }
    problem->message[0] = '\0';
}

void rr_messages_free(rr_messages *messages) {
    rr_interner_free(&messages->notes);
    rr_warnings_free(&messages->warnings);
}
