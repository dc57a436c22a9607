#include "ui/theme.h"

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
    .native = 0xff49525f,
    .syscall = 0xff8fdcc8,
    .user_span = 0xfff3e9a8,
    .gc = 0xffe08fc2,
    .alarm = 0xffff6b57,
    .running = 0xff45b79a,
    .ready = 0xfff07a3c,
    .mark = 0xfff3e9a8,
    .libraries = {0xff3f73ad, 0xff2c807c, 0xff7262b0, 0xff557d48, 0xff8f5680, 0xff7fb2cf, 0xff364a8c,
                  0xffa39fd0},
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
    .native = 0xffd0d5dc,
    .syscall = 0xff0d6b5c,
    .user_span = 0xff75610a,
    .gc = 0xffb24a8c,
    .alarm = 0xffcf3418,
    .running = 0xff1a9677,
    .ready = 0xffe0620d,
    .mark = 0xff75610a,
    .libraries = {0xff9fc3ec, 0xff8fd1cb, 0xffc3b7ee, 0xffb6d6a4, 0xffe0b6d6, 0xffbde4f4, 0xff4f6cb3,
                  0xff7d6cad},
};

rr_color rr_theme_ink(const rr_theme *theme, rr_color fill) {
    unsigned lightness = ((fill >> 16 & 255) * 3 + (fill >> 8 & 255) * 6 + (fill & 255)) / 10;
    return lightness > 140 ? theme->dark_ink : theme->light_ink;
}
