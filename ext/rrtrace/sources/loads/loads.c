/* A span for each file that `require`, `require_relative` or `load` runs. An autoload calls `require`, and so
 * in the end do RubyGems, Bundler, Bootsnap and Zeitwerk, whose methods are left as they are. */
#include "base/text.h"
#include "capture/context.h"
#include "capture/emit.h"
#include "capture/names.h"
#include "capture/rings.h"
#include "methods/filter.h"
#include "sources/loads/files.h"
#include "sources/samples/samples.h"
#include "sources/source.h"
#include "vm/c_methods.h"

static bool wanted;

/* Ruby's own. Kernel has each twice, as an instance method and as one of its own. */
static rr_vm_function require, require_relative, load;

typedef struct {
    const rr_vm_function *function;
    VALUE self;
    int count;
    VALUE arguments[2];
    const char *(*find)(const char *);
    uint32_t name, epoch;
    bool has_spans; /* it is a library that Rrtrace::Libraries knows */
} loading;

static VALUE run(VALUE data) {
    loading *call = (loading *)data;
    return call->function == &load ? load.of_any(call->count, call->arguments, call->self)
                                   : call->function->of_one(call->self, call->arguments[0]);
}

static VALUE end_span(VALUE data) {
    const loading *call = (const loading *)data;
    if (call->epoch == rr_epoch) rr_emit(RR_RECORD_LEAVE, call->name, NULL);
    return Qnil;
}

/* Ruby is left to refuse what is no path. */
static const char *file_of(loading *call) {
    /* Ruby would ask a Pathname for its path too, and it must be asked once. */
    if (!RB_TYPE_P(call->arguments[0], T_STRING)) call->arguments[0] = rb_get_path(call->arguments[0]);
    VALUE name = rb_str_new(RSTRING_PTR(call->arguments[0]), RSTRING_LEN(call->arguments[0]));
    const char *file =
        strlen(RSTRING_PTR(name)) == (size_t)RSTRING_LEN(name) ? call->find(RSTRING_PTR(name)) : NULL;
    RB_GC_GUARD(name);
    return file;
}

static bool ends_with(const char *text, const char *ending) {
    size_t size = strlen(text), wanted_size = strlen(ending);
    return size >= wanted_size && strcmp(text + size - wanted_size, ending) == 0;
}

static VALUE attach_libraries(VALUE unused) {
    (void)unused;
    return rb_funcall(rb_path2class("Rrtrace::Libraries"), rb_intern("attach"), 0);
}

static RR_NOINLINE bool begin_span(loading *call) {
    const char *file = file_of(call);
    if (!file || rr_filter_is_own(file)) return false;
    /* These two are used at once, with no unit's start in between. */
    call->has_spans = ends_with(file, "/rails/initializable.rb") || ends_with(file, "/net/http.rb");
    rr_buffer text = {0};
    rr_text_utf8(&text, rr_bytes_of(file));
    call->name = rr_name_intern(RR_KIND_LOAD, rr_buffer_bytes(&text), rr_buffer_bytes(&text), 1);
    rr_buffer_free(&text);
    rr_emit_with_stack(RR_RECORD_ENTER, call->name, &(rr_details){(uint8_t[1]){0}, 0, 0});
    call->epoch = rr_epoch;
    return true;
}

static VALUE traced(loading *call) {
    bool seen = wanted && rr_in_main_ractor() && rr_rings_current() && !rr_context_fiber()->untraced;
    if (!seen || !begin_span(call)) return run((VALUE)call);
    VALUE result = rb_ensure(run, (VALUE)call, end_span, (VALUE)call);
    if (call->has_spans) rr_untraced(attach_libraries, Qnil);
    return result;
}

static VALUE on_require(VALUE self, VALUE feature) {
    return traced(&(loading){&require, self, 1, {feature}, .find = rr_file_to_require});
}

static VALUE on_require_relative(VALUE self, VALUE feature) {
    return traced(&(loading){&require_relative, self, 1, {feature}, .find = rr_file_to_require_relative});
}

static VALUE on_load(int count, VALUE *arguments, VALUE self) {
    if (count < 1 || count > 2) return load.of_any(count, arguments, self);
    return traced(
        &(loading){&load, self, count, {arguments[0], arguments[count - 1]}, .find = rr_file_to_load});
}

static bool replace(const char *name, int arity, rr_vm_function replacement, rr_vm_function *original) {
    if (original->of_one) return true;
    if (!rr_vm_replace(rr_vm_c_method(rb_mKernel, name, arity), replacement, original)) return false;
    rr_vm_function *twin = rr_vm_c_method(rb_singleton_class(rb_mKernel), name, arity);
    if (twin && twin->of_one == original->of_one) *twin = replacement;
    return true;
}

static void start(VALUE options) {
    if (!rr_setting_has(options, "events", "loads")) return;
    rr_vm_stack_locate();
    wanted =
        rr_vm_stack_current() && replace("require", 1, (rr_vm_function){.of_one = on_require}, &require) &&
        replace("require_relative", 1, (rr_vm_function){.of_one = on_require_relative}, &require_relative) &&
        replace("load", -1, (rr_vm_function){.of_any = on_load}, &load);
    if (!wanted) rr_add_note("loads_unseen", "The loading of files is not seen on this Ruby.");
}

static void stop(void) {
    wanted = false;
    rr_files_forget();
}

const rr_source rr_source_loads = {.start = start, .stop = stop};
