/* What the page says. page.html writes each as this struct, followed by any text. */
#ifndef RR_BROWSER_MESSAGE_H
#define RR_BROWSER_MESSAGE_H

#include "base/buffer.h"
#include "ui/input.h"

typedef enum {
    RR_PAGE_MOVE, /* x, y */
    RR_PAGE_PRESS,
    RR_PAGE_RELEASE,
    RR_PAGE_WHEEL,    /* thousandths of a notch, right and up */
    RR_PAGE_KEY,      /* as in ui/input.h */
    RR_PAGE_SIZE,     /* width, height, and the scale in thousandths */
    RR_PAGE_SHOWN,    /* one more picture has been drawn */
    RR_PAGE_MEASURED, /* as rr_page_font_learn takes them */
    RR_PAGE_LEAVING,  /* the tab is being closed or reloaded */
} rr_page_message_type;

enum { RR_PAGE_VALUES = 6 };

typedef struct {
    uint8_t type, shift, control, unused;
    int32_t values[RR_PAGE_VALUES];
} rr_page_message;

/* False if it is too short. */
bool rr_page_message_read(rr_bytes bytes, rr_page_message *message, rr_bytes *text);

/* False if the message is no input. Whatever it holds, the input is one that a native window could give. */
bool rr_page_message_input(const rr_page_message *message, rr_input *input);

#endif
