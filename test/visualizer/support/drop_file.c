/* `drop_file WINDOW PATH` drops a file on an X11 window as a file manager does, by the XDND protocol. */
#include <X11/Xlib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static Display *display;

static Atom atom(const char *name) {
    return XInternAtom(display, name, False);
}

static void tell(Window target, Window source, const char *what, long second, long third, long fifth) {
    XEvent event = {.xclient = {.type = ClientMessage,
                                .window = target,
                                .message_type = atom(what),
                                .format = 32,
                                .data.l = {(long)source, second, third, 0, fifth}}};
    XSendEvent(display, target, False, 0, &event);
}

int main(int argc, char **argv) {
    if (argc != 3 || !(display = XOpenDisplay(NULL))) return 1;
    Window target = strtoul(argv[1], NULL, 10);
    Window source = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 1, 1, 0, 0, 0);
    char uri[4200];
    snprintf(uri, sizeof uri, "file://%s\r\n", argv[2]);
    XSetSelectionOwner(display, atom("XdndSelection"), source, CurrentTime);
    tell(target, source, "XdndEnter", 5L << 24, (long)atom("text/uri-list"), 0);
    tell(target, source, "XdndPosition", 0, 300L << 16 | 300, (long)atom("XdndActionCopy"));
    tell(target, source, "XdndDrop", 0, CurrentTime, 0);

    XEvent event;
    do XNextEvent(display, &event);
    while (event.type != SelectionRequest);
    XSelectionRequestEvent *asked = &event.xselectionrequest;
    XChangeProperty(display, asked->requestor, asked->property, asked->target, 8, PropModeReplace,
                    (unsigned char *)uri, (int)strlen(uri));
    XEvent answer = {.xselection = {.type = SelectionNotify,
                                    .requestor = asked->requestor,
                                    .selection = asked->selection,
                                    .target = asked->target,
                                    .property = asked->property,
                                    .time = asked->time}};
    XSendEvent(display, asked->requestor, False, 0, &answer);
    do XNextEvent(display, &event);
    while (event.type != ClientMessage || event.xclient.message_type != atom("XdndFinished"));
    return XCloseDisplay(display);
}
