#include "why/ledger.h"

#include "base/text.h"

uint32_t rr_vocabulary_text(rr_vocabulary *words, rr_bytes text) {
    rr_buffer copy = {0};
    rr_text_utf8(&copy, text);
    return rr_vocabulary_take(words, &copy);
}

/* Each is kept with its NUL. */
uint32_t rr_vocabulary_take(rr_vocabulary *words, rr_buffer *text) {
    uint32_t id = 0;
    if (text->size) {
        rr_buffer_byte(text, '\0');
        id = 1 + rr_intern(&words->texts, rr_buffer_bytes(text));
    }
    rr_buffer_free(text);
    return id;
}

uint32_t rr_vocabulary_name(rr_vocabulary *words, uint32_t name) {
    uint32_t *known = RR_AT(words->of_names, name);
    if (name && !*known)
        *known = rr_vocabulary_text(words, rr_bytes_of(words->trace->names.items[name - 1].text));
    return *known;
}

const char *rr_vocabulary_string(const rr_vocabulary *words, uint32_t text) {
    return text ? (const char *)rr_interned(&words->texts, text - 1).data : "";
}

uint32_t rr_vocabulary_new_file(rr_vocabulary *words, rr_file_site file) {
    *RR_PUSH(words->files) = file;
    return (uint32_t)(words->trace->names.count + words->files.count);
}

rr_file_site *rr_vocabulary_file(rr_vocabulary *words, uint32_t site) {
    size_t names = words->trace->names.count;
    return site > names ? &words->files.items[site - names - 1] : NULL;
}

void rr_vocabulary_free(rr_vocabulary *words) {
    rr_interner_free(&words->texts);
    free(words->of_names.items);
    free(words->files.items);
}

rr_ledger_entry *rr_ledger_at(rr_ledger *ledger, rr_reason reason, uint32_t subject, uint32_t site) {
    uint64_t key = (uint64_t)site << 32 | subject;
    size_t number = rr_map_get(&ledger->index[reason], key);
    if (!number) {
        *RR_PUSH(ledger->entries) = (rr_ledger_entry){.reason = reason, .subject = subject, .site = site};
        rr_map_set(&ledger->index[reason], key, number = ledger->entries.count);
    }
    return &ledger->entries.items[number - 1];
}

void rr_ledger_free(rr_ledger *ledger) {
    for (size_t at = 0; at < ledger->entries.count; at++) free(ledger->entries.items[at].periods.items);
    free(ledger->entries.items);
    for (size_t at = 0; at < RR_REASONS; at++) rr_map_free(&ledger->index[at]);
    rr_map_free(&ledger->wrappers);
}
