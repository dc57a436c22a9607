/* Prints what libraries get from `dup(-1)` as they are patched and restored: `main EARLY.so LATE.so`. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "platform/imports.h"

bool patch(void);
void unpatch(void);
int vforks_seen(void);
int own_call(void);

static void show(const char *when, void *library) {
    const char *ways[] = {"by_call", "by_table", "by_address"};
    printf("%s:", when);
    for (int at = 0; at < 3; at++) printf(" %d", ((int (*)(void))dlsym(library, ways[at]))());
    printf("\n");
}

static void *load_and_unload(void *path) {
    for (int round = 0; round < 200; round++) dlclose(dlopen(path, RTLD_NOW));
    return NULL;
}

static int child_status(void) {
    int status = 0;
    pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0) _exit(7);
    waitpid(child, &status, 0);
    return WEXITSTATUS(status);
}

int main(int count, char **paths) {
    if (count != 3) return 2;
    void *early = dlopen(paths[1], RTLD_LAZY);
    if (!patch()) return 1;
    show("patched", early);
    for (int round = 0; round < 2; round++) {
        void *late = dlopen(paths[2], RTLD_LAZY);
        show("loaded later", late);
        dlclose(late);
    }
    int status = child_status();
    printf("own: %d, vforks: %d, status: %d\n", own_call(), vforks_seen(), status);

    pthread_t loader;
    pthread_create(&loader, NULL, load_and_unload, paths[2]);
    for (int round = 0; round < 100; round++) {
        unpatch();
        patch();
    }
    pthread_join(loader, NULL);
    unpatch();
    show("restored", early);

    void *closed = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    printf("readable: %d %d %d\n", rr_imports_can_read(paths[0]), rr_imports_can_read(closed),
           rr_imports_can_read(NULL));
    return 0;
}
