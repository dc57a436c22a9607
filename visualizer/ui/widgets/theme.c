#include "ui/widgets/theme.h"

const rr_theme rr_theme_dark = {
    .canvas = 0xff13161b,
    .chrome = 0xff1b1f26,
    .raised = 0xff2a303a,
    .line = 0xff313843,
    .grid = 0xff1e232b,
    .text = 0xffe2e6ec,
    .muted = 0xff909aa8,
    .accent = 0xff6cb8f0,
    .dark_ink = 0xff17130b,
    .light_ink = 0xfff1f4f8,
    .own = 0xffe8ab4a,
    .native = 0xff414c59,
    .syscall = 0xff8fdcc8,
    .user_span = 0xfff3e9a8,
    .gc = 0xffd583a9,
    .alarm = 0xfffc625c,
    .running = 0xff45b79a,
    .ready = 0xfff07a3c,
    .mark = 0xfff3e9a8,
    .libraries = {0xff4573ab, 0xff387c6f, 0xff4c529e, 0xff3e642e, 0xff955c8a, 0xff95c2dd, 0xff293e7a,
                  0xff9e9fd6},
};

const rr_theme rr_theme_light = {
    .canvas = 0xfffdfdfc,
    .chrome = 0xfff1f2f4,
    .raised = 0xffe0e3e8,
    .line = 0xffcfd4db,
    .grid = 0xffeeeff1,
    .text = 0xff1c222b,
    .muted = 0xff5d6775,
    .accent = 0xff0b69b3,
    .dark_ink = 0xff171b22,
    .light_ink = 0xffffffff,
    .own = 0xfff2a72e,
    .native = 0xffd1d4d3,
    .syscall = 0xff0d6b5c,
    .user_span = 0xff897649,
    .gc = 0xffa23976,
    .alarm = 0xffcf3418,
    .running = 0xff1a9677,
    .ready = 0xffe0620d,
    .mark = 0xff75610a,
    .libraries = {0xffa3c6f0, 0xff70ada1, 0xffa1a1e0, 0xffb4d4a2, 0xffc8a5c9, 0xffbde2fe, 0xff506ebc,
                  0xff7d6eaa},
};

rr_color rr_theme_ink(const rr_theme *theme, rr_color fill) {
    unsigned lightness = ((fill >> 16 & 255) * 3 + (fill >> 8 & 255) * 6 + (fill & 255)) / 10;
    return lightness > 140 ? theme->dark_ink : theme->light_ink;
}
