/* volk is distributed as source, to be compiled in one place. */
#define VOLK_IMPLEMENTATION
#include <volk.h>
