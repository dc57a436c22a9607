#include "scene.h"

#include <unistd.h>

#include "support/traces.h"
#include "trace/read/open.h"
#include "trace/write/stream.h"

enum { MOST_TRACKS = 32 };

static struct {
    char *path;
    int fd;
    rr_writer *writer;
    rr_stream stream;
    rr_stack tracks[MOST_TRACKS]; /* for each thread, its calls and then its states */
    uint32_t count, track;
    uint8_t room[1024];
    rr_details details;
} scene;

void scene_begin(void) {
    static const char pattern[] = "/tmp/rrtrace-scene-XXXXXX";
    memset(&scene, 0, sizeof scene);
    scene.path = rr_copy(pattern, strlen(pattern));
    scene.fd = mkstemp(scene.path);
    scene.writer = rr_writer_new(scene.fd, 0);
    scene.details = RR_DETAILS_IN(scene.room);
    rr_stream_init(&scene.stream, scene.writer, rr_writer_process(scene.writer, 100, (rr_bytes){0}), 0);
}

uint32_t scene_thread(uint32_t number, const char *name) {
    CHECK(scene.count < MOST_TRACKS);
    uint32_t thread = rr_writer_thread(scene.writer, 0, number);
    if (*name) rr_writer_thread_name(scene.writer, thread, rr_bytes_of(name));
    scene.track = scene.count;
    scene.tracks[scene.count++].track = rr_writer_track(scene.writer, thread, false, number);
    scene.tracks[scene.count++].track = rr_writer_track(scene.writer, thread, true, 0);
    return scene.track;
}

void scene_use(uint32_t track) {
    scene.track = track;
}

rr_details *scene_details(void) {
    return &scene.details;
}

static uint32_t name_of(rr_kind kind, const char *text, size_t size) {
    const char *at = memchr(text, '@', size), *colon = at ? strchr(at, ':') : NULL;
    return rr_writer_name(
        scene.writer, kind, (rr_bytes){(const uint8_t *)text, at ? (size_t)(at - text) : size},
        at ? (rr_bytes){(const uint8_t *)at + 1, (size_t)(colon - at - 1)} : rr_bytes_of(""),
        at ? (uint32_t)strtol(colon + 1, NULL, 10) : 0);
}

void scene_stack(const char *stack) {
    uint32_t number = 0;
    for (size_t size; (size = strcspn(stack, " ")); stack += size + (stack[size] != 0))
        number = rr_writer_stack(scene.writer, number, name_of(RR_KIND_FRAME, stack, size));
    add_stack_detail(&scene.details, "stack", number);
}

static rr_bytes next_event(uint32_t track) {
    rr_bytes details = rr_details_bytes(&scene.details);
    scene.details.size = 0;
    scene.stream.meta.records++;
    rr_stream_use(&scene.stream, &scene.tracks[track]);
    return details;
}

void scene_enter(int64_t time, rr_kind kind, const char *name) {
    rr_stream_enter_with(&scene.stream, time * US, name_of(kind, name, strlen(name)), 0,
                         next_event(scene.track));
}

void scene_leave(int64_t time) {
    rr_stream_leave_with(&scene.stream, time * US, 0, next_event(scene.track));
}

void scene_instant(int64_t time, rr_kind kind, const char *name) {
    rr_stream_instant(&scene.stream, time * US, name_of(kind, name, strlen(name)), 0,
                      next_event(scene.track));
}

void scene_sample(int64_t time, int64_t weight, const char *stack) {
    const char *space = strrchr(stack, ' ');
    rr_details_int(&scene.details, "weight_ns", weight * US);
    scene_stack(stack);
    scene_instant(time, RR_KIND_SAMPLE, space ? space + 1 : stack);
}

void scene_state(int64_t time, const char *state) {
    if (scene.tracks[++scene.track].open.count) scene_leave(time);
    scene_enter(time, RR_KIND_STATE, state);
    scene.track--;
}

void scene_end_chunk(void) {
    rr_stream_flush(&scene.stream);
}

char *scene_save(int64_t time) {
    rr_stream_end(&scene.stream, time * US);
    while (scene.count) rr_stack_free(&scene.tracks[--scene.count]);
    CHECK(rr_writer_close(scene.writer) == 0 && close(scene.fd) == 0);
    return scene.path;
}

rr_trace *scene_open(int64_t time) {
    rr_trace *trace = rr_trace_open(scene_save(time), &(rr_error){0});
    unlink(scene.path);
    free(scene.path);
    CHECK(trace != NULL);
    return trace;
}
