/* Whatever a client of the browser window sends, and however it is cut up, it is answered within bounds. */
/* sources: visualizer/browser/{connection,message,page_font,picture,request,websocket}.c */
/* sources: visualizer/draw/font.c */
#include "browser/connection.h"
#include "browser/picture.h"
#include "support/check.h"

#define TOKEN "0123456789abcdef0123456789abcdef"

static rr_font *font;
static rr_page_font *page_font;
static bool opened;

/* The fuzzers are built with exit renamed to this. */
void exit(int status) {
    check_fail(__FILE__, __LINE__, "the server gave up with status %d", status);
}

static void on_open(void) {
    opened = true;
}

/* What the page says of a text must never put a quad outside the picture or the atlas. */
static void draw_with(rr_bytes text) {
    static rr_draw_list list = {.width = 300, .height = 100, .clip = {0, 0, 300, 100}};
    static rr_picture_packer packer;
    list.quads.count = 0;
    list.atlas = rr_font_begin(font, 13);
    for (int style = 0; style < RR_FONT_STYLES; style++) rr_font_draw(font, &list, style, 10, 50, text, ~0U);
    for (size_t i = 0; i < list.quads.count; i++) {
        const rr_quad *quad = &list.quads.items[i];
        CHECK(quad->x + quad->w <= list.width && quad->y + quad->h <= list.height);
        CHECK(quad->u + quad->w <= RR_ATLAS_SIDE && quad->v + quad->h <= RR_ATLAS_SIDE);
    }
    CHECK(rr_picture_pack(&packer, &list, page_font).size > 0);
}

static void on_message(rr_bytes bytes) {
    CHECK(opened && bytes.size <= RR_MAX_PAGE_MESSAGE);
    rr_page_message message;
    rr_bytes text;
    rr_input input;
    if (!rr_page_message_read(bytes, &message, &text)) return;
    if (rr_page_message_input(&message, &input))
        CHECK(input.x <= RR_MAX_SIDE && input.key <= RR_KEY_BACKSPACE);
    if (message.type != RR_PAGE_MEASURED) return;
    message.values[0] &= 3;
    rr_page_font_learn(page_font, message.values, text);
    draw_with(text);
}

/* The first byte chooses how far a good client has got, and the second the size of the pieces. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const starts[] = {
        "", "GET /" TOKEN " HTTP/1.1\r\n",
        "GET /" TOKEN " HTTP/1.1\r\nHost:", "GET /" TOKEN " HTTP/1.1\r\nHost: localhost\r\nOrigin:",
        "GET /" TOKEN " HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nSec-WebSocket-Key: k\r\n\r\n"};
    if (size < 2) return 0;
    if (!font) page_font = rr_page_font_new(&font);
    rr_web_site site = {{TOKEN, "box", data[0] >> 7}, rr_bytes_of("the page"), on_open, on_message};
    size_t start = data[0] % RR_COUNT(starts), piece = data[1] + 1U;
    rr_connection connection = {0};
    opened = false;
    rr_connection_receive(&connection, &site, rr_bytes_of(starts[start]));
    for (size_t at = 2; at < size; at += piece)
        rr_connection_receive(&connection, &site, (rr_bytes){data + at, RR_MIN(piece, size - at)});
    /* The last start is whole, so an ending makes the others whole too. */
    if (!opened) rr_connection_receive(&connection, &site, rr_bytes_of("\r\n\r\n"));
    bool admitted = opened || strstr(rr_buffer_terminated(&connection.out), "the page");
    CHECK(!admitted || start > 0 || memmem(data, size, TOKEN, strlen(TOKEN)));
    CHECK(connection.in.size <= RR_MAX_REQUEST);
    rr_connection_free(&connection);
    return 0;
}
