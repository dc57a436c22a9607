/* Reads a source file for lib/rrtrace/defines/loaded.rb. File.binread would give up the GVL in the middle of
 * a `require`, and put system calls in the trace that the program never made. */
#include <stdio.h>
#include <sys/stat.h>

#include "bindings/bindings.h"

enum { SOURCE_MOST = 64 << 20 };

/* Native.source_text(path): nil unless it is a plain file that can be read. */
static VALUE source_text(VALUE self, VALUE path) {
    (void)self;
    struct stat status;
    if (stat(StringValueCStr(path), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > SOURCE_MOST)
        return Qnil;
    VALUE text = rb_str_new(NULL, status.st_size);
    FILE *file = fopen(StringValueCStr(path), "re");
    if (!file) return Qnil;
    size_t size = fread(RSTRING_PTR(text), 1, (size_t)status.st_size, file);
    fclose(file);
    return size == (size_t)status.st_size ? text : Qnil;
}

void rr_define_source_text(VALUE native) {
    rb_define_singleton_method(native, "source_text", source_text, 1);
}
