/* The keys, with the lines of the help that describe them. */
#ifndef RR_UI_BINDINGS_H
#define RR_UI_BINDINGS_H

#include "ui/widgets/action.h"

extern const rr_binding rr_bindings[];

#endif
