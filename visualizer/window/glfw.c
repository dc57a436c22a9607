/* The back end for GPUs: a GLFW window that window/vulkan.c draws into. */
#include "window/display.h"
#include "window/vulkan.h"
#include "window/window.h"

#include <GLFW/glfw3.h>
#ifndef _WIN32
#include <dlfcn.h>
#endif

static struct {
    GLFWwindow *handle;
    rr_vulkan *vulkan;
    rr_window_options options;
    char *copy;
    bool stale; /* the last picture did not reach the screen */
} glfw;

static void report(rr_input input) {
    glfw.options.on_input(&input);
}

/* The pointer is tracked here, because glfwGetCursorPos in a button's callback can give a later position. */
static void on_pointer(GLFWwindow *handle, double x, double y) {
    int points = 0, pixels = 0;
    glfwGetWindowSize(handle, &points, NULL);
    glfwGetFramebufferSize(handle, &pixels, NULL);
    double ratio = points > 0 ? (double)pixels / points : 1;
    report((rr_input){.type = RR_INPUT_MOVE, .x = x * ratio, .y = y * ratio});
}

static void on_enter(GLFWwindow *handle, int entered) {
    if (!entered && !glfwGetMouseButton(handle, GLFW_MOUSE_BUTTON_LEFT)) on_pointer(handle, -1, -1);
}

static void on_button(GLFWwindow *handle, int button, int action, int modifiers) {
    (void)handle;
    if (button != GLFW_MOUSE_BUTTON_LEFT) return;
    report((rr_input){.type = action == GLFW_PRESS ? RR_INPUT_PRESS : RR_INPUT_RELEASE,
                      .shift = modifiers & GLFW_MOD_SHIFT});
}

static void on_wheel(GLFWwindow *handle, double x, double y) {
    bool shift = glfwGetKey(handle, GLFW_KEY_LEFT_SHIFT) || glfwGetKey(handle, GLFW_KEY_RIGHT_SHIFT);
    report((rr_input){.type = RR_INPUT_WHEEL, .x = -x, .y = y, .shift = shift});
}

static void on_key(GLFWwindow *handle, int code, int scancode, int action, int modifiers) {
    static const uint32_t keys[GLFW_KEY_LAST + 1] = {
        [GLFW_KEY_LEFT] = RR_KEY_LEFT,       [GLFW_KEY_RIGHT] = RR_KEY_RIGHT,
        [GLFW_KEY_UP] = RR_KEY_UP,           [GLFW_KEY_DOWN] = RR_KEY_DOWN,
        [GLFW_KEY_PAGE_UP] = RR_KEY_PAGE_UP, [GLFW_KEY_PAGE_DOWN] = RR_KEY_PAGE_DOWN,
        [GLFW_KEY_HOME] = RR_KEY_HOME,       [GLFW_KEY_END] = RR_KEY_END,
        [GLFW_KEY_ENTER] = RR_KEY_ENTER,     [GLFW_KEY_KP_ENTER] = RR_KEY_ENTER,
        [GLFW_KEY_ESCAPE] = RR_KEY_ESCAPE,   [GLFW_KEY_BACKSPACE] = RR_KEY_BACKSPACE};
    (void)handle;
    if (action == GLFW_RELEASE || code < 0) return;
    rr_input input = {.type = RR_INPUT_KEY,
                      .key = keys[code],
                      .shift = modifiers & GLFW_MOD_SHIFT,
                      .control = modifiers & (GLFW_MOD_CONTROL | GLFW_MOD_SUPER)};
    /* Key codes follow the US layout; the name follows the user's. */
    const char *name = input.control && !input.key ? glfwGetKeyName(code, scancode) : NULL;
    if (name && name[0] >= 'a' && name[0] <= 'z') input.key = (uint32_t)name[0];
    if (input.control && input.key == 'c' && glfw.copy && *glfw.copy) glfwSetClipboardString(NULL, glfw.copy);
    if (input.key) report(input);
}

static void on_character(GLFWwindow *handle, unsigned character) {
    (void)handle;
    report((rr_input){.type = RR_INPUT_KEY, .key = character});
}

static void on_drop(GLFWwindow *handle, int count, const char **paths) {
    (void)handle;
    if (count > 0) report((rr_input){.type = RR_INPUT_DROP, .path = paths[0]});
}

static void on_expose(GLFWwindow *handle) {
    (void)handle;
    report((rr_input){.type = RR_INPUT_EXPOSE});
}

static void on_close(GLFWwindow *handle) {
    (void)handle;
#ifndef _WIN32
    /* Only a GLFW that was built for Wayland has this. */
    void *(*wayland_display)(void) = dlsym(RTLD_DEFAULT, "glfwGetWaylandDisplay");
    if (wayland_display) rr_display_check_wayland(wayland_display());
#endif
    report((rr_input){.type = RR_INPUT_CLOSE});
}

static void wait_for_input(int64_t ns) {
    if (glfw.stale || ns == 0)
        glfwPollEvents();
    else if (ns < 0)
        glfwWaitEvents();
    else
        glfwWaitEventsTimeout((double)ns / 1e9);
    if (glfw.stale) on_expose(glfw.handle);
    glfw.stale = false;
}

static rr_window_size size(void) {
    float scale = 1;
    glfwGetWindowContentScale(glfw.handle, &scale, NULL);
    rr_window_size result = {.scale = scale};
    if (!glfwGetWindowAttrib(glfw.handle, GLFW_ICONIFIED))
        glfwGetFramebufferSize(glfw.handle, &result.width, &result.height);
    return result;
}

static bool show(const rr_draw_list *list, rr_error *error) {
    return rr_vulkan_show(glfw.vulkan, list, &glfw.stale, error);
}

static void set_title(const char *title) {
    glfwSetWindowTitle(glfw.handle, title);
}

static void offer_copy(const char *text) {
    free(glfw.copy);
    glfw.copy = rr_copy(text, strlen(text));
}

static void close_window(void) {
    rr_vulkan_free(glfw.vulkan);
    glfwTerminate();
}

static bool create_window(rr_error *error) {
    int width = RR_MAX_SIDE, height = RR_MAX_SIDE;
    if (glfwGetPrimaryMonitor()) glfwGetMonitorWorkarea(glfwGetPrimaryMonitor(), NULL, NULL, &width, &height);
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    glfw.handle = glfwCreateWindow(glfw.options.width, glfw.options.height, "rrtrace", NULL, NULL);
    if (!glfw.handle) return rr_fail(error, "GLFW cannot open a window");
    int scaled_width = 0, scaled_height = 0;
    glfwGetWindowSize(glfw.handle, &scaled_width, &scaled_height);
    if (width > 0 && height > 0)
        glfwSetWindowSize(glfw.handle, RR_MIN(scaled_width, width), RR_MIN(scaled_height, height));

    VkSurfaceKHR surface;
    if (glfwCreateWindowSurface(rr_vulkan_instance(glfw.vulkan), glfw.handle, NULL, &surface) != VK_SUCCESS)
        return rr_fail(error, "Vulkan cannot draw on this display");
    if (!rr_vulkan_attach(glfw.vulkan, surface, error)) return false;

    glfwSetCursorPosCallback(glfw.handle, on_pointer);
    glfwSetCursorEnterCallback(glfw.handle, on_enter);
    glfwSetMouseButtonCallback(glfw.handle, on_button);
    glfwSetScrollCallback(glfw.handle, on_wheel);
    glfwSetKeyCallback(glfw.handle, on_key);
    glfwSetCharCallback(glfw.handle, on_character);
    glfwSetDropCallback(glfw.handle, on_drop);
    glfwSetWindowRefreshCallback(glfw.handle, on_expose);
    glfwSetWindowCloseCallback(glfw.handle, on_close);
    glfwShowWindow(glfw.handle);
    return true;
}

const rr_window *rr_window_open_glfw(const rr_window_options *options, rr_error *error) {
    static const rr_window window = {wait_for_input, glfwPostEmptyEvent, size,         show,
                                     set_title,      offer_copy,         close_window, NULL};
    glfw.options = *options;
    if (!glfwInit()) {
        rr_fail(error, "cannot open the display %s", getenv("DISPLAY") ? getenv("DISPLAY") : "");
        return NULL;
    }
    uint32_t count = 0;
    const char **extensions = glfwGetRequiredInstanceExtensions(&count);
    glfw.vulkan = rr_vulkan_new(extensions, count, options->renderer == RR_RENDERER_VULKAN, error);
    if (glfw.vulkan && !extensions) rr_fail(error, "Vulkan cannot draw on this display; try --renderer sdl");
    if (glfw.vulkan && extensions && create_window(error)) return &window;
    close_window();
    return NULL;
}

/* SDL2 does not read X11's Xft.dpi, and GLFW does. */
double rr_window_desktop_scale(void) {
    float scale = 1;
    if (!glfwInit()) return 1;
    if (glfwGetPrimaryMonitor()) glfwGetMonitorContentScale(glfwGetPrimaryMonitor(), &scale, NULL);
    glfwTerminate();
    return scale;
}
