#include "ui/model/find.h"

enum { LONGEST_SEARCH = 256 };

static void start_search(rr_find *find) {
    rr_task_free(find->search);
    find->search =
        find->text.size ? rr_search_start(find->trace, rr_buffer_terminated(&find->text), find->wake) : NULL;
}

static void text_changed(rr_find *find) {
    start_search(find);
    find->all_selected = false;
    find->steps_left = 0;
    find->number = 0;
}

static void append_character(rr_buffer *text, uint32_t character) {
    int more = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    rr_buffer_byte(text, (uint8_t)((more ? 0xff80 >> more : 0) | character >> 6 * more));
    while (more-- > 0) rr_buffer_byte(text, (uint8_t)(0x80 | (character >> 6 * more & 0x3f)));
}

void rr_find_set(rr_find *find, const char *text) {
    find->text.size = 0;
    rr_buffer_string(&find->text, text);
    text_changed(find);
}

void rr_find_type(rr_find *find, uint32_t character) {
    if (find->all_selected) find->text.size = 0;
    if (find->text.size < LONGEST_SEARCH) append_character(&find->text, character);
    text_changed(find);
}

void rr_find_erase(rr_find *find) {
    rr_buffer *text = &find->text;
    if (text->size == 0) return;
    text->size = find->all_selected ? 0 : rr_utf8_prefix(rr_buffer_bytes(text), text->size - 1).size;
    text_changed(find);
}

void rr_find_step(rr_find *find, int direction) {
    find->typing = false;
    if (!find->search) return;
    find->steps_left += direction;
    /* A trace that has grown is searched again when stepping starts, and when it runs off the end. */
    bool at_end = rr_task_done(find->search) && (find->number == 0 || find->number == find->search->count);
    if (at_end && find->search->task.trace.records != find->trace->records) start_search(find);
}

static void take_step(rr_find *find) {
    bool forward = find->steps_left > 0;
    find->steps_left -= forward ? 1 : -1;
    if (!find->number)
        find->at = (rr_match){.start = forward ? (int64_t)find->view->from - 1
                                               : rr_time_at(find->view, find->view->width)};
    find->number = rr_search_step(find->search, &find->at, forward);
}

bool rr_find_pick(rr_find *find, size_t index) {
    if (!rr_task_done(find->search) || index >= find->search->sample.count) return false;
    find->at = find->search->sample.items[index];
    find->number = rr_search_number(find->search, find->at);
    return true;
}

bool rr_find_update(rr_find *find) {
    if (!find->steps_left || !rr_task_done(find->search)) return false;
    while (find->steps_left) take_step(find);
    return find->number > 0;
}

void rr_find_free(rr_find *find) {
    rr_task_free(find->search);
    rr_buffer_free(&find->text);
}
