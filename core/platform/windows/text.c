/* The text functions of platform/windows/posix.h. */
#include "platform/windows/win32.h"

/* A converter is the number of a code page. It converts to UTF-8 alone. */
iconv_t iconv_open(const char *to, const char *from) {
    static const struct {
        const char *prefix;
        intptr_t first; /* the number after the prefix is added */
    } families[] = {{"Windows-31J", 932}, {"Windows-", 0},    {"CP", 0},         {"IBM", 0},
                    {"ISO-8859-", 28590}, {"EUC-JP", 20932},  {"EUC-KR", 949},   {"GBK", 936},
                    {"GB2312", 936},      {"GB18030", 54936}, {"Big5", 950},     {"KOI8-R", 20866},
                    {"KOI8-U", 21866},    {"UTF-16LE", 1200}, {"UTF-16BE", 1201}};
    (void)to;
    intptr_t page = -1;
    for (size_t i = 0; i < RR_COUNT(families) && page < 0; i++)
        if (strncmp(from, families[i].prefix, strlen(families[i].prefix)) == 0)
            page = families[i].first + strtol(from + strlen(families[i].prefix), NULL, 10);
    return (iconv_t)page; /* NOLINT(performance-no-int-to-ptr) */
}

/* Windows knows the numbers of the two kinds of UTF-16, but does not convert them. */
static int widen(UINT page, const uint8_t *bytes, int size, wchar_t wide[2]) {
    if (page != 1200 && page != 1201)
        return MultiByteToWideChar(page, MB_ERR_INVALID_CHARS, (const char *)bytes, size, wide, 2);
    if (size % 2) return 0;
    int high = page == 1200;
    for (int at = 0; at < size; at += 2) wide[at / 2] = (wchar_t)(bytes[at + high] << 8 | bytes[at + !high]);
    return size / 2;
}

/* One character a call, which is the shortest start of the text that converts. */
size_t iconv(iconv_t converter, char **from, size_t *from_size, char **to, size_t *room) {
    for (int size = 1; size <= 4 && (size_t)size <= *from_size; size++) {
        wchar_t wide[2];
        int count = widen((UINT)(intptr_t)converter, (const uint8_t *)*from, size, wide);
        int made = count ? WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide, count, *to, (int)*room,
                                               NULL, NULL)
                         : 0;
        if (!made) continue;
        *from += size;
        *from_size -= (size_t)size;
        *to += made;
        *room -= (size_t)made;
        return 0;
    }
    errno = EILSEQ;
    return (size_t)-1;
}

void *memmem(const void *text, size_t size, const void *wanted, size_t wanted_size) {
    for (size_t at = 0; at + wanted_size <= size; at++)
        if (memcmp((const char *)text + at, wanted, wanted_size) == 0) return (char *)text + at;
    return NULL;
}

char *strcasestr(const char *text, const char *wanted) {
    size_t size = strlen(wanted);
    do
        if (_strnicmp(text, wanted, size) == 0) return (char *)text;
    while (*text++);
    return NULL;
}

/* Beyond the first plane, most of what names hold is emoji and ideographs. */
int wcwidth(uint32_t character) {
    WORD type = 0;
    if (character > 0xffff) return 2;
    GetStringTypeW(CT_CTYPE3, &(wchar_t){(wchar_t)character}, 1, &type);
    if (type & C3_NONSPACING) return 0;
    bool hangul = character >= 0xac00 && character <= 0xd7a3;
    return !(type & C3_HALFWIDTH) &&
                   (hangul || type & (C3_FULLWIDTH | C3_IDEOGRAPH | C3_HIRAGANA | C3_KATAKANA))
               ? 2
               : 1;
}
