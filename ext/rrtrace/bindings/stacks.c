/* What `rrtrace stacks` is told: each thread's state, its stack, and the lock or thread that it waits for, as
 * JSON. The listener asks for it. When that cannot get the GVL, the watchdog answers on a socket of its own.
 */
#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "analysis/origin.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "bindings/bindings.h"
#include "bindings/socket.h"
#include "capture/names.h"
#include "capture/numbering.h"
#include "platform/channel.h"
#include "sources/hangs/thread_stacks.h"
#include "sources/hangs/thread_states.h"
#include "sources/locks.h"
#include "vm/labels.h"
#include "vm/other_threads.h"

/* The thread's number in the trace, or else its place among the threads. */
static uint32_t number_of(VALUE wanted) {
    if (rr_is_recording()) return rr_context_number_of(wanted);
    uint32_t number = 1;
    for (VALUE thread = rr_vm_next_thread(Qnil); !NIL_P(thread); thread = rr_vm_next_thread(thread), number++)
        if (thread == wanted) return number;
    return 0;
}

static void write_frames(rr_json *json, rr_whole_stack stack) {
    RR_ARRAY(uint32_t) names = {0};
    for (rr_cursor cursor = rr_cursor_over(stack.frames); rr_cursor_more(&cursor);)
        *RR_PUSH(names) = rr_cursor_below(&cursor, UINT32_MAX);
    rr_buffer fields = {0};
    rr_json_array(json, "stack");
    while (names.count) {
        rr_name_parts frame = rr_name_look_up(names.items[--names.count], &fields);
        rr_json_object(json, NULL);
        rr_json_text(json, "name", frame.text);
        if (frame.path.size) {
            rr_json_text(json, "path", frame.path);
            rr_json_int(json, "line", frame.line);
        } else {
            rr_json_null(json, "path");
            rr_json_null(json, "line");
        }
        rr_json_end_object(json);
    }
    rr_json_end_array(json);
    rr_buffer_free(&fields);
    free(names.items);
}

/* The receiver of the method that the thread is in. */
static VALUE receiver_of(VALUE thread) {
    const rr_vm_stack *stack = rr_vm_thread_stack(thread);
    return stack ? stack->top->self : Qnil;
}

static void write_wait(rr_json *json, VALUE thread) {
    VALUE mutex = rr_vm_mutex_awaited(thread), receiver = receiver_of(thread);
    if (NIL_P(mutex)) {
        if (rr_vm_is_thread(receiver) && receiver != thread) rr_json_int(json, "joins", number_of(receiver));
        return;
    }
    rr_buffer label = {0};
    rr_label_lock(&label, rr_vm_monitor_mutex(receiver) == mutex ? "Monitor" : "Mutex", mutex);
    rr_json_text(json, "lock", rr_buffer_bytes(&label));
    rr_buffer_free(&label);
    VALUE holder = rr_vm_mutex_holder(mutex);
    if (!NIL_P(holder)) rr_json_int(json, "holder", number_of(holder));
}

static void write_thread(rr_json *json, VALUE thread, rr_look look) {
    static const char *const states[] = {"running", "ready", "suspended"};
    rr_buffer room = {0};
    rr_json_object(json, NULL);
    rr_json_int(json, "thread", number_of(thread));
    rr_label_string(&room, rr_vm_thread_name(thread));
    if (!room.size && thread == rr_vm_next_thread(Qnil)) rr_buffer_string(&room, "main");
    if (room.size) rr_json_text(json, "name", rr_buffer_bytes(&room));
    rr_thread_now now = rr_thread_state_of(thread);
    rr_json_word(json, "state", states[now.state]);
    if (now.for_ns >= 0) rr_json_int(json, "for_ns", now.for_ns);
    if (now.state == RR_STATE_SUSPENDED) write_wait(json, thread);
    write_frames(json, rr_thread_stack(thread, look, &room));
    rr_json_end_object(json);
    rr_buffer_free(&room);
}

static void write_threads(rr_look look, void *out) {
    static const char *const looks[] = {"with_gvl", "without_gvl", "blind"};
    rr_json json = {.out = out};
    rr_json_object(&json, NULL);
    rr_json_word(&json, "look", looks[look]);
    char *directory = getcwd(NULL, 0);
    rr_json_string(&json, "directory", directory ? directory : "");
    free(directory);
    rr_json_array(&json, "threads");
    for (VALUE thread = look == RR_LOOK_BLIND ? Qnil : rr_vm_next_thread(Qnil); !NIL_P(thread);
         thread = rr_vm_next_thread(thread))
        if (!rr_vm_thread_is_ours(thread)) write_thread(&json, thread, look);
    rr_json_end_array(&json);
    rr_json_end_object(&json);
}

static VALUE taken_from(rr_buffer *text) {
    VALUE string = rb_utf8_str_new((const char *)text->data, (long)text->size);
    rr_buffer_free(text);
    return string;
}

/* Nil on a Ruby whose threads cannot be read. */
static VALUE stacks(VALUE self) {
    (void)self;
    if (!rr_vm_threads_locate()) return Qnil;
    rr_buffer text = {0};
    write_threads(RR_LOOK_WITH_GVL, &text);
    return taken_from(&text);
}

static VALUE thread_number(VALUE self, VALUE thread) {
    (void)self;
    return rr_vm_is_thread(thread) ? UINT2NUM(number_of(thread)) : Qnil;
}

/* The ordinary objects whose methods a thread's innermost frames are running. */
static VALUE receivers(VALUE self, VALUE thread) {
    enum { DEPTH = 16 };
    (void)self;
    VALUE found = rb_ary_new_capa(DEPTH);
    const rr_vm_stack *stack = rr_vm_is_thread(thread) ? rr_vm_thread_stack(thread) : NULL;
    for (int at = 0; stack && at < DEPTH && stack->top + at < rr_vm_stack_end(stack); at++)
        if (RB_TYPE_P(stack->top[at].self, T_OBJECT)) rb_ary_push(found, stack->top[at].self);
    return found;
}

static VALUE printable(VALUE self, VALUE string) {
    (void)self;
    StringValue(string);
    rr_buffer text = {0};
    rr_text_terminal(&text, (rr_bytes){(const uint8_t *)RSTRING_PTR(string), (size_t)RSTRING_LEN(string)});
    return taken_from(&text);
}

static VALUE short_path(VALUE self, VALUE path, VALUE directory) {
    (void)self;
    rr_bytes folder = rr_bytes_of(StringValueCStr(directory));
    rr_buffer text = {0};
    rr_origin_short_path(&text, StringValueCStr(path), folder);
    return taken_from(&text);
}

static VALUE is_application(VALUE self, VALUE path) {
    (void)self;
    return rr_origin_of(StringValueCStr(path)).kind == RR_ORIGIN_APPLICATION ? Qtrue : Qfalse;
}

static VALUE duration(VALUE self, VALUE ns) {
    (void)self;
    return rb_utf8_str_new_cstr(rr_text_duration(NUM2LL(ns)).text);
}

/* A new socket gets a new record, since the watchdog may be reading the old one. */
static const rr_kept_fd *_Atomic spare_socket;
static _Atomic pid_t spare_owner; /* a forked child must not answer for its parent */

static void send_all(const rr_kept_fd *client, rr_bytes bytes) {
    enum { PATIENCE_MS = 1000 };
    while (bytes.size && rr_kept_fd_get(client) >= 0 &&
           poll(&(struct pollfd){client->fd, POLLOUT, 0}, 1, PATIENCE_MS) == 1) {
        ssize_t size = rr_channel_send(rr_kept_fd_get(client), bytes.data, bytes.size);
        if (size < 0 && errno != EAGAIN) return;
        if (size > 0) bytes = (rr_bytes){bytes.data + size, bytes.size - (size_t)size};
    }
}

/* An accept would hold one of the program's descriptor numbers for a moment, even if nobody has come. */
static void answer_if_asked(void) {
    int listener = spare_owner == getpid() ? rr_kept_fd_get(spare_socket) : -1;
    if (listener < 0 || poll(&(struct pollfd){listener, POLLIN, 0}, 1, 0) != 1) return;
    int fd = rr_channel_accept_anybody(listener);
    if (fd < 0) return;
    rr_kept_fd client = rr_keep_fd(fd);
    uid_t user;
    if (rr_channel_peer(client.fd, &user) && user == geteuid()) {
        rr_buffer text = {0};
        rr_watchdog_look(write_threads, &text);
        rr_buffer_byte(&text, '\n');
        send_all(&client, rr_buffer_bytes(&text));
        rr_buffer_free(&text);
    }
    rr_kept_fd_close(&client);
}

static VALUE answer_stacks_on(VALUE self, VALUE socket) {
    spare_socket = rr_copy(rr_socket_fd(socket), sizeof(rr_kept_fd));
    spare_owner = getpid();
    rr_watchdog_add(answer_if_asked);
    return self;
}

void rr_define_stacks(VALUE native) {
    rb_define_singleton_method(native, "stacks", stacks, 0);
    rb_define_singleton_method(native, "thread_number", thread_number, 1);
    rb_define_singleton_method(native, "receivers", receivers, 1);
    rb_define_singleton_method(native, "printable", printable, 1);
    rb_define_singleton_method(native, "short_path", short_path, 2);
    rb_define_singleton_method(native, "application?", is_application, 1);
    rb_define_singleton_method(native, "duration", duration, 1);
    rb_define_singleton_method(native, "answer_stacks_on", answer_stacks_on, 1);
}
