#include "browser/message.h"

#include "draw/list.h"

bool rr_page_message_read(rr_bytes bytes, rr_page_message *message, rr_bytes *text) {
    if (bytes.size < sizeof *message) return false;
    memcpy(message, bytes.data, sizeof *message);
    *text = (rr_bytes){bytes.data + sizeof *message, bytes.size - sizeof *message};
    return true;
}

static double within(int32_t value, int32_t limit) {
    return RR_MAX(-limit, RR_MIN(value, limit));
}

static bool is_key(int32_t key) {
    return key >= ' ' && key <= RR_KEY_BACKSPACE && !(key >= 0xd800 && key <= 0xdfff);
}

bool rr_page_message_input(const rr_page_message *message, rr_input *input) {
    const int32_t *values = message->values;
    *input = (rr_input){.shift = message->shift, .control = message->control};
    switch (message->type) {
    case RR_PAGE_MOVE:
        input->type = RR_INPUT_MOVE;
        input->x = within(values[0], RR_MAX_SIDE);
        input->y = within(values[1], RR_MAX_SIDE);
        return true;
    case RR_PAGE_PRESS: input->type = RR_INPUT_PRESS; return true;
    case RR_PAGE_RELEASE: input->type = RR_INPUT_RELEASE; return true;
    case RR_PAGE_WHEEL:
        input->type = RR_INPUT_WHEEL;
        input->x = within(values[0], 20000) / 1000;
        input->y = within(values[1], 20000) / 1000;
        return true;
    case RR_PAGE_KEY:
        input->type = RR_INPUT_KEY;
        input->key = (uint32_t)values[0];
        return is_key(values[0]);
    default: return false;
    }
}
