/* The limits that docs/limits.md states. The tracer degrades at them and says so; a reader refuses more. */
#ifndef RR_WIRE_LIMITS_H
#define RR_WIRE_LIMITS_H

enum {
    RR_MAX_TEXT = 16 << 10,    /* bytes in a name or a path */
    RR_MAX_DETAILS = 32 << 10, /* bytes of details in one message */
    RR_MAX_NAMES = 4 << 20,
    RR_MAX_NAME_BYTES = 256 << 20, /* all names and paths together */
    RR_MAX_PROCESSES = 1 << 20,
    RR_MAX_THREADS = 4 << 20,
    RR_MAX_TRACKS = 16 << 20, /* fibers, and one more for each thread */
    RR_MAX_STACKS = 16 << 20,
    RR_MAX_STACK_FRAMES = 16 << 10,
    RR_MAX_DEPTH = 1 << 20,
    RR_MAX_OPEN_SPANS = 8 << 20, /* on all tracks together */
};

#define RR_TOO_MANY_NAMES "(too many names)"

#endif
