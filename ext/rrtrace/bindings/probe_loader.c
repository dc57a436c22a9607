/* What loading a file with probes needs from the system. It is in C so that the program cannot tell: no stub
 * of File applies, no exception is raised, and no fiber scheduler runs. */
#include <dirent.h>
#include <fcntl.h>
#include <ruby.h>
#include <ruby/encoding.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/crc32.h"
#include "bindings/bindings.h"
#include "capture/context.h"
#include "methods/filter.h"

enum { LARGEST_FILE = 256 << 20 };

/* The string comes first, so that a failed allocation leaks no descriptor. */
static VALUE read_whole(VALUE path, off_t largest, bool must_be_private) {
    const char *name = StringValueCStr(path);
    struct stat status;
    if (stat(name, &status) != 0 || !S_ISREG(status.st_mode)) return Qnil;
    if (status.st_size > largest) return Qfalse;
    VALUE bytes = rb_str_buf_new(status.st_size + 1);
    ssize_t expected = status.st_size;
    int fd = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) return Qnil;
    bool trusted = !must_be_private || (fstat(fd, &status) == 0 && status.st_uid == geteuid() &&
                                        !(status.st_mode & (S_IWGRP | S_IWOTH)));
    bool whole = trusted && read(fd, RSTRING_PTR(bytes), (size_t)expected + 1) == expected;
    close(fd);
    if (!whole) return Qnil;
    rb_str_set_len(bytes, expected);
    return bytes;
}

static VALUE read_source(VALUE self, VALUE path, VALUE largest) {
    (void)self;
    return read_whole(path, NUM2LONG(largest), false);
}

/* Ruby does not check compiled code, and damaged code can crash it. */
static VALUE read_cached(VALUE self, VALUE path) {
    (void)self;
    VALUE bytes = read_whole(path, LARGEST_FILE, true);
    uint32_t crc;
    if (!RTEST(bytes) || RSTRING_LEN(bytes) < (long)sizeof crc) return Qnil;
    long size = RSTRING_LEN(bytes) - (long)sizeof crc;
    memcpy(&crc, RSTRING_PTR(bytes) + size, sizeof crc);
    rb_str_set_len(bytes, size);
    return crc == rr_crc32(0, RSTRING_PTR(bytes), (size_t)size) ? bytes : Qnil;
}

static VALUE checksum(VALUE self, VALUE bytes) {
    (void)self;
    StringValue(bytes);
    return UINT2NUM(rr_crc32(0, RSTRING_PTR(bytes), (size_t)RSTRING_LEN(bytes)));
}

static VALUE real_path(VALUE self, VALUE path) {
    (void)self;
    char real[PATH_MAX];
    return realpath(StringValueCStr(path), real) ? rb_enc_str_new_cstr(real, rb_enc_get(path)) : path;
}

static int is_prism(const struct dirent *entry) {
    static const char start[] = "prism-";
    return strncmp(entry->d_name, start, strlen(start)) == 0 && rb_isdigit(entry->d_name[strlen(start)]);
}

/* Takes a folder of gems' specifications. */
static VALUE lists_prism_p(VALUE self, VALUE folder) {
    (void)self;
    struct dirent **entries = NULL;
    int count = scandir(StringValueCStr(folder), &entries, is_prism, NULL);
    for (int at = 0; at < count; at++) free(entries[at]);
    free((void *)entries);
    return count > 0 ? Qtrue : Qfalse;
}

static VALUE set_verbose(VALUE verbose) {
    return ruby_verbose = verbose;
}

/* Assigning $VERBOSE in Ruby would run the program's trace_var. */
static VALUE quietly(VALUE self) {
    (void)self;
    VALUE verbose = ruby_verbose;
    set_verbose(Qnil);
    return rb_ensure(rb_yield, Qnil, set_verbose, verbose);
}

static VALUE filter_keeps_p(VALUE self, VALUE path) {
    (void)self;
    return rr_filter_keeps(StringValueCStr(path)) ? Qtrue : Qfalse;
}

static VALUE main_ractor_p(VALUE self) {
    (void)self;
    return rr_in_main_ractor() ? Qtrue : Qfalse;
}

static VALUE coverage_p(VALUE self) {
    (void)self;
    return rr_vm_measures_coverage() ? Qtrue : Qfalse;
}

void rr_define_probe_loader(VALUE native) {
    rb_ext_ractor_safe(true);
    rb_define_singleton_method(native, "main_ractor?", main_ractor_p, 0);
    rb_ext_ractor_safe(false);
    rb_define_singleton_method(native, "read_source", read_source, 2);
    rb_define_singleton_method(native, "read_cached", read_cached, 1);
    rb_define_singleton_method(native, "checksum", checksum, 1);
    rb_define_singleton_method(native, "real_path", real_path, 1);
    rb_define_singleton_method(native, "lists_prism?", lists_prism_p, 1);
    rb_define_singleton_method(native, "quietly", quietly, 0);
    rb_define_singleton_method(native, "filter_keeps?", filter_keeps_p, 1);
    rb_define_singleton_method(native, "coverage?", coverage_p, 0);
}
