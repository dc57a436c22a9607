#include "ui/find.h"

#include "ui/selection.h"
#include "ui/style.h"
#include "ui/viewport.h"

enum { LONGEST_SEARCH = 256 };

static void start_search(rr_ui *ui) {
    rr_task_free(ui->search);
    ui->search = ui->find.text.size
                     ? rr_search_start(ui->trace, rr_buffer_terminated(&ui->find.text), ui->wake)
                     : NULL;
}

void rr_search_changed(rr_ui *ui) {
    start_search(ui);
    ui->find.owed = 0;
    ui->find.number = 0;
    rr_styles_reset(ui);
}

static void append_character(rr_buffer *text, uint32_t character) {
    int more = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    rr_buffer_byte(text, (uint8_t)((more ? 0xff80 >> more : 0) | character >> 6 * more));
    while (more-- > 0) rr_buffer_byte(text, (uint8_t)(0x80 | (character >> 6 * more & 0x3f)));
}

bool rr_type(rr_ui *ui, uint32_t key) {
    rr_buffer *text = &ui->find.text;
    if (key == RR_KEY_BACKSPACE && text->size)
        text->size = rr_utf8_prefix(rr_buffer_bytes(text), text->size - 1).size;
    else if (key == RR_KEY_ESCAPE)
        text->size = 0;
    else if (key < ' ' || key >= RR_KEY_LEFT)
        return false;
    else if (text->size < LONGEST_SEARCH)
        append_character(text, key);
    ui->find.typing = key != RR_KEY_ESCAPE;
    rr_search_changed(ui);
    return true;
}

void rr_step(rr_ui *ui, int direction) {
    ui->find.typing = false;
    if (!ui->search) return;
    ui->find.owed += direction;
    /* A trace that has grown is searched again when stepping starts, and when it runs off the end. */
    bool at_end = rr_task_done(ui->search) && (ui->find.number == 0 || ui->find.number == ui->search->count);
    if (at_end && ui->search->task.trace.records != ui->trace->records) start_search(ui);
}

static void take_step(rr_ui *ui) {
    bool forward = ui->find.owed > 0;
    ui->find.owed -= forward ? 1 : -1;
    if (!ui->find.number)
        ui->find.at = (rr_match){.start = forward ? (int64_t)ui->from - 1 : rr_time_at(ui, ui->lanes_area.w)};
    ui->find.number = rr_search_step(ui->search, &ui->find.at, forward);
    if (ui->find.number) rr_aim_at(ui, ui->find.at, false);
}

void rr_take_steps(rr_ui *ui) {
    while (ui->find.owed && rr_task_done(ui->search)) take_step(ui);
}
