/* The back end for machines with no GPU: the CPU rasterizer draws straight into an SDL2 window's surface. */
#define SDL_MAIN_HANDLED
#include <SDL.h>
#include <SDL_syswm.h>
#ifdef SDL_VIDEO_DRIVER_X11
#include <dlfcn.h>
#endif

#include "base/text.h"
#include "draw/raster.h"
#include "platform/clock.h"
#include "window/display.h"
#include "window/window.h"

static struct {
    SDL_Window *handle;
    rr_window_options options;
    double desktop_scale;
    char *copy;
    bool shift; /* as of the event in hand; SDL_GetModState has run ahead to the last one in the queue */
} sdl;

static void report(rr_input input) {
    input.shift = sdl.shift;
    sdl.options.on_input(&input);
}

/* Above 1 where the system counts positions in points rather than pixels. */
static double pixels_per_point(void) {
    int points = 0, pixels = 0;
    SDL_GetWindowSize(sdl.handle, &points, NULL);
    SDL_GL_GetDrawableSize(sdl.handle, &pixels, NULL);
    return points > 0 ? (double)pixels / points : 1;
}

static void report_key(SDL_Keysym pressed) {
    static const struct {
        SDL_Keycode code;
        uint32_t key;
    } keys[] = {
        {SDLK_LEFT, RR_KEY_LEFT},      {SDLK_RIGHT, RR_KEY_RIGHT},    {SDLK_UP, RR_KEY_UP},
        {SDLK_DOWN, RR_KEY_DOWN},      {SDLK_PAGEUP, RR_KEY_PAGE_UP}, {SDLK_PAGEDOWN, RR_KEY_PAGE_DOWN},
        {SDLK_HOME, RR_KEY_HOME},      {SDLK_END, RR_KEY_END},        {SDLK_RETURN, RR_KEY_ENTER},
        {SDLK_KP_ENTER, RR_KEY_ENTER}, {SDLK_ESCAPE, RR_KEY_ESCAPE},  {SDLK_BACKSPACE, RR_KEY_BACKSPACE}};
    rr_input input = {.type = RR_INPUT_KEY,
                      .shift = pressed.mod & KMOD_SHIFT,
                      .control = pressed.mod & (KMOD_CTRL | KMOD_GUI)};
    if (input.control && pressed.sym >= SDLK_a && pressed.sym <= SDLK_z) input.key = (uint32_t)pressed.sym;
    for (size_t i = 0; i < RR_COUNT(keys); i++)
        if (keys[i].code == pressed.sym) input.key = keys[i].key;
    if (input.key == 'c' && sdl.copy && *sdl.copy) SDL_SetClipboardText(sdl.copy);
    if (input.key) sdl.options.on_input(&input);
}

static void report_text(rr_bytes text) {
    uint32_t character = 0;
    for (size_t size; text.size > 0 && (size = rr_utf8_next(text, &character)) > 0;) {
        report((rr_input){.type = RR_INPUT_KEY, .key = character});
        text = (rr_bytes){text.data + size, text.size - size};
    }
}

static void report_pointer(int x, int y) {
    report((rr_input){.type = RR_INPUT_MOVE, .x = x * pixels_per_point(), .y = y * pixels_per_point()});
}

static void report_close(void) {
#ifdef SDL_VIDEO_DRIVER_WAYLAND
    SDL_SysWMinfo info;
    SDL_VERSION(&info.version);
    if (SDL_GetWindowWMInfo(sdl.handle, &info) && info.subsystem == SDL_SYSWM_WAYLAND)
        rr_display_check_wayland(info.info.wl.display);
#endif
    report((rr_input){.type = RR_INPUT_CLOSE});
}

static void handle(const SDL_Event *event) {
    if (event->type == SDL_KEYDOWN || event->type == SDL_KEYUP)
        sdl.shift = event->key.keysym.mod & KMOD_SHIFT;
    switch (event->type) {
    case SDL_QUIT: report_close(); break;
    case SDL_WINDOWEVENT:
        if (event->window.event == SDL_WINDOWEVENT_LEAVE && !SDL_GetMouseState(NULL, NULL))
            report_pointer(-1, -1);
        report((rr_input){.type = RR_INPUT_EXPOSE});
        break;
    case SDL_MOUSEMOTION: report_pointer(event->motion.x, event->motion.y); break;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
        if (event->button.button != SDL_BUTTON_LEFT) break;
        report_pointer(event->button.x, event->button.y);
        report((rr_input){.type = event->button.state == SDL_PRESSED ? RR_INPUT_PRESS : RR_INPUT_RELEASE});
        break;
    case SDL_MOUSEWHEEL:
        report((rr_input){.type = RR_INPUT_WHEEL, .x = event->wheel.x, .y = event->wheel.y});
        break;
    case SDL_KEYDOWN: report_key(event->key.keysym); break;
    case SDL_TEXTINPUT: report_text(rr_bytes_of(event->text.text)); break;
    case SDL_DROPFILE:
        report((rr_input){.type = RR_INPUT_DROP, .path = event->drop.file});
        SDL_free(event->drop.file);
        break;
    default: break;
    }
}

static void wait_for_input(int64_t ns) {
    SDL_Event event;
    if (!SDL_WaitEventTimeout(&event, ns < 0 ? -1 : (int)((ns + RR_MS - 1) / RR_MS))) return;
    do handle(&event);
    while (SDL_PollEvent(&event));
}

static void wake(void) {
    SDL_PushEvent(&(SDL_Event){.type = SDL_USEREVENT});
}

static rr_window_size size(void) {
    rr_window_size result = {.scale = pixels_per_point() * sdl.desktop_scale};
    if (!(SDL_GetWindowFlags(sdl.handle) & SDL_WINDOW_MINIMIZED))
        SDL_GL_GetDrawableSize(sdl.handle, &result.width, &result.height);
    return result;
}

static bool show(const rr_draw_list *list, rr_error *error) {
    SDL_Surface *screen = SDL_GetWindowSurface(sdl.handle);
    if (!screen) return rr_fail(error, "SDL2 cannot draw: %s", SDL_GetError());
    bool direct = screen->w >= list->width && screen->h >= list->height &&
                  (screen->format->format == SDL_PIXELFORMAT_RGB888 ||
                   screen->format->format == SDL_PIXELFORMAT_ARGB8888);
    SDL_Surface *canvas =
        direct ? screen
               : SDL_CreateRGBSurfaceWithFormat(0, list->width, list->height, 32, SDL_PIXELFORMAT_RGB888);
    if (!canvas) return rr_fail(error, "SDL2 cannot draw: %s", SDL_GetError());
    rr_raster(list, canvas->pixels, (size_t)canvas->pitch / sizeof(rr_color));
    if (!direct) {
        SDL_BlitSurface(canvas, NULL, screen, NULL);
        SDL_FreeSurface(canvas);
    }
    SDL_UpdateWindowSurface(sdl.handle);
    return true;
}

static void set_title(const char *title) {
    SDL_SetWindowTitle(sdl.handle, title);
#ifdef SDL_VIDEO_DRIVER_X11
    /* SDL2 gives the older WM_NAME property a type that xdotool and plain window managers cannot read. */
    SDL_SysWMinfo info;
    SDL_VERSION(&info.version);
    int (*store_name)(Display *, Window, const char *) = dlsym(RTLD_DEFAULT, "XStoreName");
    if (store_name && SDL_GetWindowWMInfo(sdl.handle, &info) && info.subsystem == SDL_SYSWM_X11)
        store_name(info.info.x11.display, info.info.x11.window, title);
#endif
}

static void offer_copy(const char *text) {
    free(sdl.copy);
    sdl.copy = rr_copy(text, strlen(text));
}

/* SDL2 wakes itself over a second X connection, and a wake-up that arrives after the window was destroyed is
 * a fatal X error. So the window is only hidden, and goes with the process. */
static void close_window(void) {
    SDL_HideWindow(sdl.handle);
}

const rr_window *rr_window_open_sdl(const rr_window_options *options, double scale, rr_error *error) {
    static const rr_window window = {wait_for_input, wake,       size,         show,
                                     set_title,      offer_copy, close_window, NULL};
    sdl.options = *options;
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
#if !defined(__APPLE__) && !defined(_WIN32)
    /* Left to itself, SDL2 falls back to drivers that show nothing. */
    SDL_SetHint("SDL_VIDEODRIVER", getenv("WAYLAND_DISPLAY") ? "x11,wayland" : "x11");
#endif
    SDL_SetHint("SDL_WINDOWS_DPI_SCALING", "1");
    if (SDL_Init(SDL_INIT_VIDEO) != 0) {
        rr_fail(error, "cannot open the display %s", getenv("DISPLAY") ? getenv("DISPLAY") : SDL_GetError());
        return NULL;
    }
    /* On X11 the surface would otherwise go through OpenGL, which is slow in software. */
    bool x11 = strcmp(SDL_GetCurrentVideoDriver(), "x11") == 0;
    if (x11) SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    /* Elsewhere the system scales each window for the monitor that it is on, which need not be the first. */
    if (!x11) scale = 1;
    sdl.desktop_scale = scale;
    SDL_Rect screen = {0, 0, RR_MAX_SIDE, RR_MAX_SIDE};
    SDL_GetDisplayUsableBounds(0, &screen);
    sdl.handle = SDL_CreateWindow("rrtrace", SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED,
                                  RR_MIN((int)(options->width * scale), screen.w),
                                  RR_MIN((int)(options->height * scale), screen.h),
                                  SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (sdl.handle) return &window;
    rr_fail(error, "cannot open a window: %s", SDL_GetError());
    SDL_Quit();
    return NULL;
}
