#include "browser/request.h"

#include <strings.h>

typedef struct {
    rr_bytes host, origin, upgrade, key;
} headers;

static bool same_word(rr_bytes a, rr_bytes b) {
    return a.size == b.size && a.size > 0 && !memchr(a.data, 0, a.size) &&
           strncasecmp((const char *)a.data, (const char *)b.data, a.size) == 0;
}

static bool is_word(rr_bytes text, const char *word) {
    return same_word(text, rr_bytes_of(word));
}

/* Takes the text up to `mark`, and the mark. Without one it takes all. */
static rr_bytes take_until(rr_bytes *text, const char *mark) {
    const uint8_t *found = text->size ? memmem(text->data, text->size, mark, strlen(mark)) : NULL;
    rr_bytes before = {text->data, found ? (size_t)(found - text->data) : text->size};
    size_t used = found ? before.size + strlen(mark) : text->size;
    *text = (rr_bytes){text->data + used, text->size - used};
    return before;
}

static rr_bytes trimmed(rr_bytes text) {
    while (text.size && (text.data[0] == ' ' || text.data[0] == '\t'))
        text = (rr_bytes){text.data + 1, text.size - 1};
    while (text.size && (text.data[text.size - 1] == ' ' || text.data[text.size - 1] == '\t')) text.size--;
    return text;
}

/* False if one of them is given twice. */
static bool read_headers(rr_bytes lines, headers *found) {
    while (lines.size) {
        rr_bytes value = take_until(&lines, "\r\n"), name = take_until(&value, ":");
        rr_bytes *place = is_word(name, "host")                ? &found->host
                          : is_word(name, "origin")            ? &found->origin
                          : is_word(name, "upgrade")           ? &found->upgrade
                          : is_word(name, "sec-websocket-key") ? &found->key
                                                               : NULL;
        if (place && place->data) return false;
        if (place) *place = trimmed(value);
    }
    return true;
}

static bool holds_only(rr_bytes text, const char *characters) {
    for (size_t i = 0; i < text.size; i++)
        if (!text.data[i] || !strchr(characters, text.data[i])) return false;
    return true;
}

/* A stranger's site can point a name of its own at this machine, but not a number. The port may be any,
 * since it may have been forwarded. */
static bool is_our_host(rr_bytes host, const rr_access *access) {
    bool bracketed = host.size && host.data[0] == '[';
    if (bracketed) take_until(&host, "[");
    rr_bytes name = take_until(&host, bracketed ? "]" : ":");
    if (!name.size || !holds_only(host, ":0123456789")) return false;
    return is_word(name, "localhost") || is_word(name, "127.0.0.1") || is_word(name, "::1") ||
           is_word(name, access->host) ||
           (access->every_interface && holds_only(name, bracketed ? "0123456789abcdef:." : "0123456789."));
}

static bool is_our_origin(rr_bytes origin, rr_bytes host) {
    if (!origin.data) return true;
    rr_bytes scheme = take_until(&origin, "://");
    return (is_word(scheme, "http") || is_word(scheme, "https")) && same_word(origin, host);
}

/* The time that it takes says nothing of how much was right. */
static bool has_token(rr_bytes path, const char *token) {
    if (path.size != strlen(token) + 1 || path.data[0] != '/') return false;
    unsigned difference = 0;
    for (size_t i = 1; i < path.size; i++) difference |= path.data[i] ^ (uint8_t)token[i - 1];
    return difference == 0;
}

static rr_request_verdict judge(rr_bytes head, const rr_access *access, headers *found) {
    rr_bytes line = take_until(&head, "\r\n"), method = take_until(&line, " "), path = take_until(&line, " ");
    if (!is_word(take_until(&line, "."), "HTTP/1") || !read_headers(head, found)) return RR_REQUEST_MALFORMED;
    if (!is_our_host(found->host, access) || !is_our_origin(found->origin, found->host))
        return RR_REQUEST_FOREIGN;
    if (!has_token(take_until(&path, "?"), access->token)) return RR_REQUEST_NO_TOKEN;
    if (!rr_bytes_equal(method, rr_bytes_of("GET"))) return RR_REQUEST_MALFORMED;
    if (!is_word(found->upgrade, "websocket")) return RR_REQUEST_PAGE;
    return found->key.size ? RR_REQUEST_WEBSOCKET : RR_REQUEST_MALFORMED;
}

rr_request rr_request_read(rr_bytes input, const rr_access *access) {
    static const char ending[] = "\r\n\r\n";
    rr_bytes allowed = {input.data, RR_MIN(input.size, (size_t)RR_MAX_REQUEST)}, rest = allowed;
    rr_bytes head = take_until(&rest, ending);
    if (head.size == allowed.size)
        return (rr_request){.verdict =
                                head.size < RR_MAX_REQUEST ? RR_REQUEST_INCOMPLETE : RR_REQUEST_TOO_LARGE};
    headers found = {0};
    rr_request_verdict verdict = judge(head, access, &found);
    return (rr_request){verdict, head.size + strlen(ending), found.key};
}
