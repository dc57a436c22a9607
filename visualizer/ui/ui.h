/* The window's contents, as a function from state and input to a draw list. It knows of no window, so
 * screenshots, tests and benchmarks drive it as a user does. */
#ifndef RR_UI_UI_H
#define RR_UI_UI_H

#include "draw/font.h"
#include "timeline/timeline.h"
#include "ui/input.h"

typedef struct rr_ui rr_ui;

typedef struct {
    const char *title;
    const char *save_folder;
    bool light;
    rr_wake wake;
} rr_ui_options;

/* Takes over the trace. The font stays the caller's. */
rr_ui *rr_ui_new(rr_trace *trace, rr_font *font, const rr_ui_options *options);

/* Shows the list of the units in these files. Opening one puts its trace in the place of the UI's. */
void rr_ui_list(rr_ui *ui, char *const *paths, size_t count);

/* Lets a save finish first. */
void rr_ui_free(rr_ui *ui);

/* Takes any input but a drop. */
void rr_ui_input(rr_ui *ui, const rr_input *input);

/* The picture, valid until the next call or input. */
const rr_draw_list *rr_ui_frame(rr_ui *ui, int width, int height, double scale);

/* How soon after the last frame another is needed if nothing happens, or -1 for never. */
int64_t rr_ui_frame_delay(const rr_ui *ui);

/* Draws until the trace is read, the picture is sharp and all work is done. */
const rr_draw_list *rr_ui_settle(rr_ui *ui, int width, int height, double scale);

void rr_ui_show_times(rr_ui *ui, int64_t from, int64_t to);

/* Searches as `/` does, and selects the first match. */
void rr_ui_find(rr_ui *ui, const char *text);

/* Shows one line until the user's next key or click. */
void rr_ui_say(rr_ui *ui, const char *format, ...) RR_PRINTF(2, 3);

/* For the window's title bar. Valid until the next call. */
const char *rr_ui_title(rr_ui *ui);

/* What Ctrl+C copies: the selected span's name and place, or nothing. Valid until the next call. */
const char *rr_ui_selected_text(rr_ui *ui);

/* What is wrong with the file, as far as it had been read at the last frame; or with the files of a list that
 * is shown. */
const rr_warnings *rr_ui_warnings(const rr_ui *ui);

/* Valid until the next input. */
rr_timeline *rr_ui_timeline(const rr_ui *ui);
bool rr_ui_saving(const rr_ui *ui);

/* For when the user can no longer do it: saves all that the file holds by now, and waits. False if that
 * fails. */
bool rr_ui_save_all(rr_ui *ui);

/* Whether the user has closed the window. It waits for a save, and stays open if that fails: a live trace may
 * exist nowhere else. */
bool rr_ui_closed(rr_ui *ui);

#endif
