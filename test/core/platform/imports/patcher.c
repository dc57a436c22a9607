/* Stands for the extension: redirects `dup`, and puts detours before `dlsym` and `vfork`. */
#include <unistd.h>

#include "platform/imports.h"

static int replacement(int fd) {
    return 100 + fd;
}

RR_IMPORTS_DETOUR(dlsym_detour, before_dlsym);
RR_IMPORTS_DETOUR(vfork_detour, before_vfork);

static rr_import imports[] = {
    {"dup", (void *)replacement, NULL},
    {"dlsym", (void *)dlsym_detour, NULL},
    {"vfork", (void *)vfork_detour, NULL},
};
static int vforks;

bool patch(void) {
    return rr_imports_redirect(imports, 3);
}

void unpatch(void) {
    rr_imports_restore(imports, 3);
}

void *before_dlsym(void) {
    patch();
    return imports[1].original;
}

void *before_vfork(void) {
    vforks++;
    return imports[2].original;
}

int vforks_seen(void) {
    return vforks;
}

int own_call(void) {
    return dup(-1);
}
