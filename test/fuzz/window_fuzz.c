/* The window draws any file that opens, whatever the user then does. */
/* sources: visualizer/timeline/?*.c visualizer/work/?*.c visualizer/draw/{font,system_fonts}.c */
/* sources: visualizer/ui/?*.c visualizer/ui/{model,parts,widgets}/?*.c */
/* packages: freetype2 fontconfig harfbuzz */
#include "forge.h"
#include "ui/ui.h"

enum { WIDTH = 640, HEIGHT = 400, ACTIONS = 12 };

/* fontconfig keeps offsets in place of pointers, which look like leaks. */
const char *__asan_default_options(void) {
    return "detect_leaks=0";
}

/* The fuzzers are built with exit renamed to this. */
void exit(int status) {
    check_fail(__FILE__, __LINE__, "the window gave up with status %d", status);
}

static void wake_nobody(void) {}

static void point_somewhere(rr_ui *ui) {
    rr_ui_input(
        ui, &(rr_input){RR_INPUT_MOVE, .x = (double)random_below(WIDTH), .y = (double)random_below(HEIGHT)});
}

static void act(rr_ui *ui) {
    uint32_t key =
        (uint32_t)(random_one_in(2) ? ' ' + random_below(95)
                                    : RR_KEY_LEFT + random_below(RR_KEY_BACKSPACE - RR_KEY_LEFT + 1));
    point_somewhere(ui);
    switch (random_below(3)) {
    case 0: rr_ui_input(ui, &(rr_input){RR_INPUT_KEY, .key = key}); break;
    case 1: rr_ui_input(ui, &(rr_input){RR_INPUT_WHEEL, .y = (double)random_below(60) - 20}); break;
    default:
        rr_ui_input(ui, &(rr_input){.type = RR_INPUT_PRESS});
        if (random_one_in(2)) point_somewhere(ui);
        rr_ui_input(ui, &(rr_input){.type = RR_INPUT_RELEASE});
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    return forge_trace(data, size, room, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static rr_font *font;
    rr_error error;
    if (!font) font = rr_font_new(&error);
    CHECK(font);
    rr_trace *trace = open_bytes((rr_bytes){data, size}, &error);
    if (!trace) return 0;
    random_seed(rr_bytes_hash((rr_bytes){data, size}));
    rr_ui *ui =
        rr_ui_new(trace, font,
                  &(rr_ui_options){.title = "forged", .save_folder = "/dev/null/none", .wake = wake_nobody});
    for (int actions = 0; rr_ui_settle(ui, WIDTH, HEIGHT, 1) && actions < ACTIONS; actions++) act(ui);
    rr_ui_free(ui);
    return 0;
}
