#include "browser/websocket.h"

enum { LAST = 0x80, MASKED = 0x80, TWO_BYTE_SIZE = 126, EIGHT_BYTE_SIZE = 127 };

static void append_big_endian(rr_buffer *out, uint64_t value, int bytes) {
    while (bytes-- > 0) rr_buffer_byte(out, (uint8_t)(value >> 8 * bytes));
}

static uint32_t rotated(uint32_t word, int by) {
    return word << by | word >> (32 - by);
}

static void sha1_block(uint32_t state[5], const uint8_t *block) {
    uint32_t words[80], a = state[0], b = state[1], c = state[2], d = state[3], e = state[4];
    memcpy(words, block, 64);
    for (int i = 0; i < 80; i++) {
        words[i] = i < 16 ? __builtin_bswap32(words[i])
                          : rotated(words[i - 3] ^ words[i - 8] ^ words[i - 14] ^ words[i - 16], 1);
        uint32_t mixed = i < 20   ? ((b & c) | (~b & d)) + 0x5a827999
                         : i < 40 ? (b ^ c ^ d) + 0x6ed9eba1
                         : i < 60 ? ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc
                                  : (b ^ c ^ d) + 0xca62c1d6;
        uint32_t next = rotated(a, 5) + mixed + e + words[i];
        e = d, d = c, c = rotated(b, 30), b = a, a = next;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d, state[4] += e;
}

/* Replaces the text with its digest. It guards nothing here: the handshake merely calls for it. */
static void sha1(rr_buffer *text) {
    uint32_t state[5] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
    uint64_t bits = text->size * 8;
    rr_buffer_byte(text, 0x80);
    while (text->size % 64 != 56) rr_buffer_byte(text, 0);
    append_big_endian(text, bits, 8);
    for (size_t at = 0; at < text->size; at += 64) sha1_block(state, text->data + at);
    text->size = 0;
    for (int i = 0; i < 5; i++) append_big_endian(text, state[i], 4);
}

void rr_websocket_accept(rr_buffer *out, rr_bytes key) {
    static const char base64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    rr_buffer digest = {0};
    rr_buffer_append(&digest, key.data, key.size);
    rr_buffer_string(&digest, "258EAFA5-E914-47DA-95CA-C5AB0DC85B11");
    sha1(&digest);
    rr_buffer_byte(&digest, 0);
    rr_buffer_string(out, "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                          "Sec-WebSocket-Accept: ");
    for (size_t bit = 0; bit < 160; bit += 6) {
        unsigned pair = digest.data[bit / 8] << 8 | digest.data[bit / 8 + 1];
        rr_buffer_byte(out, (uint8_t)base64[pair >> (10 - bit % 8) & 63]);
    }
    rr_buffer_string(out, "=\r\n\r\n");
    rr_buffer_free(&digest);
}

rr_websocket_frame rr_websocket_read(uint8_t *input, size_t size) {
    const rr_websocket_frame incomplete = {.type = RR_WEBSOCKET_INCOMPLETE},
                             refused = {.type = RR_WEBSOCKET_REFUSED};
    if (size < 2) return incomplete;
    size_t length = input[1] & ~MASKED, head = length == TWO_BYTE_SIZE ? 8 : 6;
    int type = input[0] & ~LAST;
    bool known = type <= RR_WEBSOCKET_BINARY || (type >= RR_WEBSOCKET_CLOSE && type <= RR_WEBSOCKET_PONG);
    if (!known || !(input[1] & MASKED) || length == EIGHT_BYTE_SIZE) return refused;
    if (size < head) return incomplete;
    if (length == TWO_BYTE_SIZE) length = (size_t)input[2] << 8 | input[3];
    if (length > RR_MAX_PAGE_MESSAGE) return refused;
    if (size < head + length) return incomplete;
    for (size_t i = 0; i < length; i++) input[head + i] ^= input[head - 4 + i % 4];
    return (rr_websocket_frame){type, input[0] & LAST, head + length, {input + head, length}};
}

void rr_websocket_write(rr_buffer *out, rr_websocket_type type, rr_bytes payload) {
    int size_bytes = payload.size < TWO_BYTE_SIZE ? 0 : payload.size <= UINT16_MAX ? 2 : 8;
    rr_buffer_byte(out, (uint8_t)(LAST | type));
    rr_buffer_byte(out, size_bytes == 0   ? (uint8_t)payload.size
                        : size_bytes == 2 ? TWO_BYTE_SIZE
                                          : EIGHT_BYTE_SIZE);
    append_big_endian(out, payload.size, size_bytes);
    rr_buffer_append(out, payload.data, payload.size);
}
