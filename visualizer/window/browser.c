/* The back end for machines with no display or no window libraries: a page in the user's browser. All state
 * is on this side, so a page can be reloaded, or lose its connection, and go on where it was. */
#include "browser/picture.h"
#include "browser/server.h"
#include "platform/clock.h"
#include "platform/process.h"
#include "window/display.h"
#include "window/window.h"

/* The build makes these from browser/page.html. */
extern const uint8_t rr_page_html[];
extern const size_t rr_page_html_size;

/* docs/window.md states these. The first tells a closed tab from one that is being reloaded. */
static const int64_t TIME_TO_RELOAD = 10000 * RR_MS, LONGEST_UNSEEN = 3600000 * RR_MS;

/* More than one, so that a slow link still shows many a second. Few, so that none is stale when it comes. */
enum { MOST_PICTURES_UNDER_WAY = 4, LARGEST_SIDE = 8192 };

static struct {
    rr_window_options options;
    rr_page_font *font;
    rr_picture_packer packer;
    rr_window_size size;
    int under_way;
    bool left;
    int64_t seen_at;
    rr_buffer title, copy;
} browser;

static void report(rr_input_type type) {
    browser.options.on_input(&(rr_input){.type = type});
}

static void send_texts(void) {
    rr_buffer text = {0};
    rr_json json = {.out = &text};
    rr_json_object(&json, NULL);
    rr_json_text(&json, "title", rr_buffer_bytes(&browser.title));
    rr_json_text(&json, "copy", rr_buffer_bytes(&browser.copy));
    rr_json_end_object(&json);
    rr_server_send(RR_WEBSOCKET_TEXT, rr_buffer_bytes(&text));
    rr_buffer_free(&text);
}

static void on_open(void) {
    browser.size = (rr_window_size){0};
    browser.under_way = 0;
    browser.left = false;
    rr_page_font_forget(browser.font);
    send_texts();
    report(RR_INPUT_RELEASE); /* the last page may have gone in the middle of a drag */
}

static void resize(const int32_t values[RR_PAGE_VALUES]) {
    browser.size = (rr_window_size){RR_MAX(RR_MIN(values[0], LARGEST_SIDE), 0),
                                    RR_MAX(RR_MIN(values[1], LARGEST_SIDE), 0),
                                    RR_MAX(RR_MIN(values[2], 4000), 500) / 1000.0};
    report(RR_INPUT_EXPOSE);
}

static void on_message(rr_bytes bytes) {
    rr_page_message message;
    rr_bytes text;
    rr_input input;
    if (!rr_page_message_read(bytes, &message, &text)) return;
    if (rr_page_message_input(&message, &input)) browser.options.on_input(&input);
    if (message.type == RR_PAGE_SIZE) resize(message.values);
    if (message.type == RR_PAGE_SHOWN && browser.under_way > 0) browser.under_way--;
    if (message.type == RR_PAGE_LEAVING) browser.left = true;
    if (message.type == RR_PAGE_MEASURED) {
        rr_page_font_learn(browser.font, message.values, text);
        report(RR_INPUT_EXPOSE);
    }
}

/* With nobody to see it, a live window would otherwise keep its process and its trace for ever. */
static void wait_for_input(int64_t ns) {
    bool seen = rr_server_has_page();
    int64_t left =
        browser.seen_at + (browser.left ? TIME_TO_RELOAD : LONGEST_UNSEEN) - rr_clock_monotonic_ns();
    if (seen || left > 0) {
        rr_server_wait(seen ? ns : ns < 0 ? left : RR_MIN(ns, left));
        if (seen) browser.seen_at = rr_clock_monotonic_ns();
    } else if (browser.left) {
        browser.left = false;
        report(RR_INPUT_CLOSE);
    } else {
        rr_say("no browser has shown the window for an hour");
        exit(EXIT_FAILURE);
    }
}

static rr_window_size size(void) {
    bool ready = rr_server_has_page() && browser.under_way < MOST_PICTURES_UNDER_WAY;
    return ready ? browser.size : (rr_window_size){0};
}

static bool show(const rr_draw_list *list, rr_error *error) {
    rr_bytes picture = rr_picture_pack(&browser.packer, list, browser.font);
    if (picture.size == 0) return rr_fail(error, "there is no memory for a picture");
    rr_server_send(RR_WEBSOCKET_BINARY, picture);
    browser.under_way++;
    return true;
}

static void set_text(rr_buffer *kept, const char *text) {
    kept->size = 0;
    rr_buffer_string(kept, text);
    send_texts();
}

static void set_title(const char *title) {
    set_text(&browser.title, title);
}

static void offer_copy(const char *text) {
    set_text(&browser.copy, text);
}

const rr_window *rr_window_open_browser(const rr_window_options *options, rr_font **font, rr_error *error) {
    static rr_window window = {wait_for_input, rr_server_wake, size,           show,
                               set_title,      offer_copy,     rr_server_stop, NULL};
    rr_web_site site = {
        .page = {rr_page_html, rr_page_html_size}, .on_open = on_open, .on_message = on_message};
    window.address = rr_server_start(options->listen, &site, error);
    if (!window.address) return NULL;
    browser.options = *options;
    browser.font = rr_page_font_new(font);
    browser.seen_at = rr_clock_monotonic_ns();
    rr_buffer_string(&browser.title, "rrtrace");
    /* Over SSH, a browser that started here would be on the wrong machine. */
    if (rr_has_display() && !getenv("SSH_CONNECTION")) rr_process_open_address(window.address);
    return &window;
}
