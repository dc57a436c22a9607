/* A draw list as one message for the page. It is compressed with zlib, and holds:
 *
 *   the size of the head, as four bytes
 *   the head: JSON with the picture's size and the font's orders, padded with spaces to a multiple of four
 *   the atlas's first `rows` rows, which hold the symbols
 *   the quads by column: for each of a quad's eight 16-bit words, every quad's difference from the last
 */
#ifndef RR_BROWSER_PICTURE_H
#define RR_BROWSER_PICTURE_H

#include "browser/page_font.h"

/* Zeroed at first. The buffers are kept for the next picture. */
typedef struct {
    rr_buffer plain, packed;
} rr_picture_packer;

/* Valid until the next call. Empty if zlib has no memory. */
rr_bytes rr_picture_pack(rr_picture_packer *packer, const rr_draw_list *list, rr_page_font *font);

#endif
