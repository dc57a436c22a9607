/* Colours that mean different things stay apart, also for people who lack red or green cones. */
/* sources: visualizer/ui/widgets/theme.c */
#include <math.h>

#include "support/check.h"
#include "ui/widgets/theme.h"

typedef double matrix[3][3];

/* On linear RGB: full vision, then deuteranopia and protanopia after Machado, Oliveira and Fernandes (2009).
 */
static const matrix VISIONS[] = {
    {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
    {{0.367, 0.861, -0.228}, {0.280, 0.673, 0.047}, {-0.012, 0.043, 0.969}},
    {{0.152, 1.053, -0.205}, {0.115, 0.786, 0.099}, {-0.004, -0.048, 1.052}},
};
static const matrix SHARES_OF_WHITE = {{0.434, 0.376, 0.190}, {0.213, 0.715, 0.072}, {0.018, 0.109, 0.873}};

typedef struct {
    double of[3];
} triple;

static triple times(const matrix m, triple in) {
    triple out;
    for (int i = 0; i < 3; i++)
        out.of[i] = fmax(0, fmin(m[i][0] * in.of[0] + m[i][1] * in.of[1] + m[i][2] * in.of[2], 1));
    return out;
}

static triple cielab(rr_color color, const matrix vision) {
    triple t;
    for (int i = 0; i < 3; i++) {
        double value = (color >> (16 - 8 * i) & 255) / 255.0;
        t.of[i] = value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
    }
    t = times(SHARES_OF_WHITE, times(vision, t));
    for (int i = 0; i < 3; i++) t.of[i] = t.of[i] > 0.008856 ? cbrt(t.of[i]) : 7.787 * t.of[i] + 16 / 116.0;
    return (triple){{116 * t.of[1] - 16, 500 * (t.of[0] - t.of[1]), 200 * (t.of[1] - t.of[2])}};
}

/* A distance of 2 can just be seen. */
static void check_apart(rr_color one, rr_color other, double least) {
    for (size_t i = 0; i < RR_COUNT(VISIONS); i++) {
        triple a = cielab(one, VISIONS[i]), b = cielab(other, VISIONS[i]);
        check_note("%08x and %08x in vision %zu", one, other, i);
        CHECK(hypot(hypot(a.of[0] - b.of[0], a.of[1] - b.of[1]), a.of[2] - b.of[2]) >= least);
    }
}

static void check_theme(const rr_theme *theme) {
    const rr_color kinds[] = {theme->own, theme->native, theme->user_span, theme->gc, theme->alarm};
    for (size_t i = 0; i < RR_COUNT(kinds); i++) {
        for (size_t j = 0; j < i; j++) check_apart(kinds[i], kinds[j], 15);
        for (size_t j = 0; j < RR_LIBRARY_COLORS; j++) check_apart(kinds[i], theme->libraries[j], 15);
    }
    for (size_t i = 0; i < RR_LIBRARY_COLORS; i++)
        for (size_t j = 0; j < i; j++) check_apart(theme->libraries[i], theme->libraries[j], 10);
    check_apart(theme->running, theme->ready, 30);
}

TEST(the_dark_colours_stay_apart) {
    check_theme(&rr_theme_dark);
}

TEST(the_light_colours_stay_apart) {
    check_theme(&rr_theme_light);
}
