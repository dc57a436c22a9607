/* The extension's entry point. */
#include "base/memory.h"
#include "base/reserve.h"
#include "bindings/bindings.h"
#include "bindings/socket.h"
#include "capture/context.h"
#include "capture/no_memory.h"
#include "methods/filter.h"
#include "methods/methods.h"
#include "methods/selectors.h"
#include "methods/site.h"
#include "session/session.h"
#include "session/sources.h"
#include "vm/check.h"
#include "vm/labels.h"

RUBY_FUNC_EXPORTED void Init_rrtrace(void) {
    if (!rr_reserve_fill()) rb_memerror();
    rr_on_no_memory(rr_no_memory);
    VALUE native = rb_define_module_under(rb_define_module("Rrtrace"), "Native");
    rr_vm_check();
    rr_vm_threads_init();
    rr_labels_init();
    rr_context_define(native);
    rr_filter_define(native);
    rr_method_cache_init();
    rr_methods_init();
    rr_site_init();
    rr_selectors_define(native);
    rr_sources_define(native);
    rr_session_define(native);
    rr_define_ask(native);
    rr_define_flight(native);
    rr_define_launch(native);
    rr_define_overdue(native);
    rr_define_probe_loader(native);
    rr_define_probe_worker(native);
    rr_define_replacements(native);
    rr_define_socket(native);
    rr_define_source_text(native);
    rr_define_stacks(native);
    rr_define_summary(native);
    rr_define_system(native);
}
