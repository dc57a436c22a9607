/* Native::Socket: a Unix socket that rrtrace keeps inside the program. A Ruby IO would go on using its
 * number, and close it when collected, after a daemon has closed it and opened a file of its own there. */
#ifndef RR_BINDINGS_SOCKET_H
#define RR_BINDINGS_SOCKET_H

#include <ruby.h>

#include "platform/kept_fd.h"

/* One with no descriptor yet. Making it first means that an exception cannot leak one. */
VALUE rr_socket_new(void);

rr_kept_fd *rr_socket_fd(VALUE socket);

void rr_define_socket(VALUE native);

#endif
