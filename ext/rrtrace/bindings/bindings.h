/* Each file here gives lib/ methods of Rrtrace::Native that record nothing themselves. */
#ifndef RR_BINDINGS_BINDINGS_H
#define RR_BINDINGS_BINDINGS_H

#include <ruby.h>

void rr_define_ask(VALUE native);
void rr_define_flight(VALUE native);
void rr_define_launch(VALUE native);
void rr_define_overdue(VALUE native);
void rr_define_probe_loader(VALUE native);
void rr_define_probe_worker(VALUE native);
void rr_define_replacements(VALUE native);
void rr_define_source_text(VALUE native);
void rr_define_stacks(VALUE native);
void rr_define_summary(VALUE native);
void rr_define_system(VALUE native);

#endif
