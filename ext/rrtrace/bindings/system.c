/* The real clock, files and randomness. Test suites replace Ruby's own (Timecop, FakeFS, mocks), before or
 * after rrtrace has loaded, and rrtrace must neither believe a stub nor use up its answers. */
#include <errno.h>
#include <ruby.h>
#include <ruby/encoding.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "bindings/bindings.h"
#include "platform/clock.h"

/* Monotonic seconds. */
static VALUE now(VALUE self) {
    (void)self;
    return DBL2NUM((double)rr_clock_monotonic_ns() / 1e9);
}

/* Seconds since 1970. */
static VALUE wall_time(VALUE self) {
    (void)self;
    return DBL2NUM((double)rr_clock_wall_ns() / 1e9);
}

/* "20260314-092653" */
static VALUE local_time(VALUE self) {
    (void)self;
    char text[32];
    struct tm parts;
    tzset();
    size_t size = strftime(text, sizeof text, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &parts));
    return rb_usascii_str_new(text, (long)size);
}

/* "20260314T092653.589793Z" */
static VALUE utc_time(VALUE self) {
    (void)self;
    return rb_usascii_str_new_cstr(rr_text_utc(rr_clock_wall_ns()).text);
}

static VALUE pid(VALUE self) {
    (void)self;
    return PIDT2NUM(getpid());
}

/* Eight hexadecimal digits, for a file's name. */
static VALUE unique(VALUE self) {
    (void)self;
    uint32_t bits;
    if (getentropy(&bits, sizeof bits) != 0) rb_sys_fail("getentropy");
    return rb_enc_sprintf(rb_usascii_encoding(), "%08x", bits);
}

/* Nil if there is no such file. */
static VALUE inode(VALUE self, VALUE path) {
    (void)self;
    struct stat file;
    return stat(StringValueCStr(path), &file) == 0 ? ULL2NUM(file.st_ino) : Qnil;
}

/* A private one. Returns nil, or why it could not be made. */
static VALUE make_folder(VALUE self, VALUE path) {
    (void)self;
    return mkdir(StringValueCStr(path), 0700) == 0 ? Qnil : rb_utf8_str_new_cstr(strerror(errno));
}

/* A file or an empty folder, if it is there. */
static VALUE remove_path(VALUE self, VALUE path) {
    (void)self;
    return remove(StringValueCStr(path)) == 0 ? Qtrue : Qfalse;
}

/* FakeFS swaps the top-level constants. Code inside `module Rrtrace` finds these first. */
static void keep_real(const char *name, VALUE real) {
    VALUE rrtrace = rb_define_module("Rrtrace");
    rb_define_const(rrtrace, name, real);
    rb_funcall(rrtrace, rb_intern("private_constant"), 1, ID2SYM(rb_intern(name)));
}

void rr_define_system(VALUE native) {
    keep_real("File", rb_cFile);
    keep_real("Dir", rb_cDir);
    keep_real("IO", rb_cIO);
    rb_define_singleton_method(native, "now", now, 0);
    rb_define_singleton_method(native, "wall_time", wall_time, 0);
    rb_define_singleton_method(native, "local_time", local_time, 0);
    rb_define_singleton_method(native, "utc_time", utc_time, 0);
    rb_define_singleton_method(native, "pid", pid, 0);
    rb_define_singleton_method(native, "unique", unique, 0);
    rb_define_singleton_method(native, "inode", inode, 1);
    rb_define_singleton_method(native, "make_folder", make_folder, 1);
    rb_define_singleton_method(native, "remove", remove_path, 1);
}
