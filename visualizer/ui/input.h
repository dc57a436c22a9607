/* What the user did, in terms that no window library owns. Positions are pixels of the picture. */
#ifndef RR_UI_INPUT_H
#define RR_UI_INPUT_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    RR_INPUT_MOVE,
    RR_INPUT_PRESS, /* the left button, at the position of the last move */
    RR_INPUT_RELEASE,
    RR_INPUT_WHEEL,
    RR_INPUT_KEY,
    RR_INPUT_DROP,
    RR_INPUT_EXPOSE, /* the picture must be drawn again */
    RR_INPUT_CLOSE,
} rr_input_type;

/* A key is the character that it types, or one of these. */
enum {
    RR_KEY_LEFT = 0x110000,
    RR_KEY_RIGHT,
    RR_KEY_UP,
    RR_KEY_DOWN,
    RR_KEY_PAGE_UP,
    RR_KEY_PAGE_DOWN,
    RR_KEY_HOME,
    RR_KEY_END,
    RR_KEY_ENTER,
    RR_KEY_ESCAPE,
    RR_KEY_BACKSPACE,
};

typedef struct {
    rr_input_type type;
    double x, y; /* the pointer, which is at -1 outside the window; or the wheel's notches, right and up */
    uint32_t key;
    bool shift, control;
    const char *path; /* of a dropped file, valid during the call */
} rr_input;

#endif
