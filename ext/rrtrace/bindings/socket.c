#include "bindings/socket.h"

#include <errno.h>
#include <poll.h>

#include "platform/channel.h"
#include "vm/waits.h"

static VALUE socket_class;

static void collected(void *kept) {
    rr_kept_fd_close(kept);
    ruby_xfree(kept);
}

static const rb_data_type_t socket_type = {
    "rrtrace socket", {.dfree = collected}, .flags = RUBY_TYPED_FREE_IMMEDIATELY | RUBY_TYPED_WB_PROTECTED};

VALUE rr_socket_new(void) {
    rr_kept_fd *kept;
    VALUE socket = TypedData_Make_Struct(socket_class, rr_kept_fd, &socket_type, kept);
    kept->fd = -1;
    return socket;
}

rr_kept_fd *rr_socket_fd(VALUE socket) {
    return rb_check_typeddata(socket, &socket_type);
}

/* A number that has just been checked stays ours for as long as this thread keeps the GVL. */
static int awaited(VALUE socket, short events) {
    const rr_kept_fd *kept = rr_socket_fd(socket);
    if (!rr_vm_await(kept, events, RR_FOREVER)) rb_raise(rb_eIOError, "the program has closed the socket");
    return kept->fd;
}

static void fail_unless_passing(void) {
    if (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED) rb_sys_fail(NULL);
}

static VALUE socket_listen(VALUE self, VALUE address) {
    (void)self;
    VALUE socket = rr_socket_new();
    int fd = rr_channel_listen_at(StringValueCStr(address));
    if (fd < 0) rb_sys_fail(NULL);
    *rr_socket_fd(socket) = rr_keep_fd(fd);
    return socket;
}

static VALUE socket_accept(VALUE self) {
    VALUE socket = rr_socket_new();
    int fd;
    while ((fd = rr_channel_accept_anybody(awaited(self, POLLIN))) < 0) fail_unless_passing();
    *rr_socket_fd(socket) = rr_keep_fd(fd);
    return socket;
}

/* False if nothing has come within that many seconds. */
static VALUE socket_wait(VALUE self, VALUE seconds) {
    const rr_kept_fd *kept = rr_socket_fd(self);
    int64_t ns = NIL_P(seconds) ? RR_FOREVER : (int64_t)RR_MIN(NUM2DBL(seconds) * 1e9, 0x1p62);
    return rr_vm_await(kept, POLLIN, ns) || rr_kept_fd_get(kept) < 0 ? Qtrue : Qfalse;
}

static VALUE socket_peer_uid(VALUE self) {
    uid_t user;
    return rr_channel_peer(rr_kept_fd_get(rr_socket_fd(self)), &user) ? UIDT2NUM(user) : Qnil;
}

static VALUE socket_readpartial(VALUE self, VALUE most) {
    char bytes[4096];
    size_t room = RR_MIN(NUM2SIZET(most), sizeof bytes);
    ssize_t size;
    while ((size = rr_channel_read(awaited(self, POLLIN), bytes, room)) < 0) fail_unless_passing();
    if (size == 0) rb_raise(rb_eEOFError, "the other end has gone");
    return rb_str_new(bytes, size);
}

static VALUE socket_write(VALUE self, VALUE bytes) {
    StringValue(bytes);
    for (long done = 0; done < RSTRING_LEN(bytes);) {
        int fd = awaited(self, POLLOUT);
        ssize_t size = rr_channel_send(fd, RSTRING_PTR(bytes) + done, (size_t)(RSTRING_LEN(bytes) - done));
        if (size < 0) fail_unless_passing();
        done += RR_MAX(size, 0);
    }
    return self;
}

static VALUE socket_fileno(VALUE self) {
    return INT2FIX(rr_kept_fd_get(rr_socket_fd(self)));
}

static VALUE socket_close(VALUE self) {
    rr_kept_fd_close(rr_socket_fd(self));
    return Qnil;
}

void rr_define_socket(VALUE native) {
    rb_gc_register_address(&socket_class);
    socket_class = rb_define_class_under(native, "Socket", rb_cObject);
    rb_undef_alloc_func(socket_class);
    rb_define_singleton_method(socket_class, "listen", socket_listen, 1);
    rb_define_method(socket_class, "accept", socket_accept, 0);
    rb_define_method(socket_class, "wait", socket_wait, 1);
    rb_define_method(socket_class, "peer_uid", socket_peer_uid, 0);
    rb_define_method(socket_class, "readpartial", socket_readpartial, 1);
    rb_define_method(socket_class, "write", socket_write, 1);
    rb_define_method(socket_class, "fileno", socket_fileno, 0);
    rb_define_method(socket_class, "close", socket_close, 0);
}
