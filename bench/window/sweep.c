/* `sweep FILE` opens a trace as the window does, zooms and pans through it, and records what each frame cost
 * to build. No frame waits for tiles, as none does in the window; how long the picture then takes to become
 * sharp is measured too. */
#include <stdio.h>

#include "draw/raster.h"
#include "platform/clock.h"
#include "trace/read/open.h"
#include "ui/ui.h"

enum { WIDTH = 1920, HEIGHT = 1080, PLACES = 5, PANS = 3 };

typedef RR_ARRAY(int64_t) times;

static times building, painting, sharpening;
static rr_color pixels[WIDTH * HEIGHT];
static FILE *values;

static void wake_nobody(void) {}

static void frame(rr_ui *ui) {
    int64_t began = rr_clock_monotonic_ns();
    const rr_draw_list *list = rr_ui_frame(ui, WIDTH, HEIGHT, 1);
    int64_t built = rr_clock_monotonic_ns();
    rr_raster(list, pixels, WIDTH);
    int64_t painted = rr_clock_monotonic_ns();
    *RR_PUSH(building) = built - began;
    *RR_PUSH(painting) = painted - built;
}

static void look_at(rr_ui *ui, int64_t from, int64_t span) {
    int64_t began = rr_clock_monotonic_ns();
    rr_ui_show_times(ui, from, from + span);
    frame(ui);
    rr_ui_settle(ui, WIDTH, HEIGHT, 1);
    *RR_PUSH(sharpening) = rr_clock_monotonic_ns() - began;
    frame(ui);
}

static int rising(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static void record(const char *name, times *all) {
    qsort(all->items, all->count, sizeof(int64_t), rising);
    int64_t median = all->items[all->count / 2], worst = all->items[all->count - 1];
    fprintf(values, "%s_median %.9f\n%s_worst %.9f\n", name, (double)median / 1e9, name, (double)worst / 1e9);
}

int main(int argc, char **argv) {
    int64_t began = rr_clock_monotonic_ns();
    const char *path = getenv("BENCH_VALUES");
    values = path ? fopen(path, "a") : stdout;
    rr_error error = {"usage: sweep FILE"};
    rr_trace *trace = argc == 2 && values ? rr_trace_open(argv[1], &error) : NULL;
    rr_font *font = trace ? rr_font_new(&error) : NULL;
    if (!font) {
        rr_say("%s", error.message);
        return 1;
    }
    rr_ui *ui = rr_ui_new(trace, font, &(rr_ui_options){"sweep", ".", false, wake_nobody});
    do rr_ui_frame(ui, WIDTH, HEIGHT, 1);
    while (rr_timeline_behind(rr_ui_timeline(ui)));
    rr_raster(rr_ui_frame(ui, WIDTH, HEIGHT, 1), pixels, WIDTH);
    fprintf(values, "first_picture %.9f\n", (double)(rr_clock_monotonic_ns() - began) / 1e9);

    rr_ui_input(ui, &(rr_input){.type = RR_INPUT_MOVE, .x = WIDTH / 2.0, .y = HEIGHT / 3.0});
    for (int place = 1; place <= PLACES; place++) {
        for (int64_t span = trace->duration; span > 2000; span /= 2) {
            int64_t from = (trace->duration - span) * place / (PLACES + 1);
            for (int pan = 0; pan < PANS; pan++)
                look_at(ui, RR_MIN(from + span * pan / 4, trace->duration - span), span);
        }
    }
    record("build", &building);
    record("paint", &painting);
    record("sharp", &sharpening);
    return fclose(values);
}
