/* An extension that calls libc in the ways that could break a wrapper. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <ruby.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static VALUE errno_of(long result) {
    return INT2FIX(result == -1 ? errno : 0);
}

/* The last but one runs off the end of its page, and the last ends on the page's last byte. */
static VALUE bad_pointers(VALUE self) {
    (void)self;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *closed = pages + page;
    mprotect(closed, page, PROT_NONE);
    memset(pages, 'x', page);
    const char *volatile paths[] = {NULL, (char *)1, (char *)-1, closed, closed - 3};
    VALUE errors = rb_ary_new();
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker) */
    for (int at = 0; at < 5; at++) rb_ary_push(errors, errno_of(open(paths[at], O_RDONLY)));
    rb_ary_push(errors, errno_of(poll((struct pollfd *)closed, 1, 0)));
    closed[-1] = '\0';
    rb_ary_push(errors, errno_of(open(closed - 3, O_RDONLY)));
    munmap(pages, 2 * page);
    return errors;
}

static VALUE errno_after_success(VALUE self) {
    (void)self;
    errno = EDOM;
    return INT2FIX(access(".", F_OK) == 0 ? errno : 0);
}

static sigjmp_buf way_out;

static void jump_out(int signal) {
    (void)signal;
    siglongjmp(way_out, 1);
}

static void *read_for_ever(void *fd) {
    char byte;
    return (void *)read((int)(intptr_t)fd, &byte, 1);
}

static void *interrupt(void *thread) {
    struct timespec pause = {0, 100000000};
    nanosleep(&pause, NULL);
    pthread_kill(*(pthread_t *)thread, SIGUSR2);
    return NULL;
}

static VALUE read_and_jump(VALUE self, VALUE fd) {
    (void)self;
    static pthread_t reader, interrupter;
    reader = pthread_self();
    signal(SIGUSR2, jump_out);
    if (!sigsetjmp(way_out, 1)) {
        pthread_create(&interrupter, NULL, interrupt, &reader);
        read_for_ever((void *)(intptr_t)NUM2INT(fd));
    }
    pthread_join(interrupter, NULL);
    return Qtrue;
}

static VALUE read_and_cancel(VALUE self, VALUE fd) {
    (void)self;
    pthread_t reader;
    void *result;
    pthread_create(&reader, NULL, read_for_ever, (void *)(intptr_t)NUM2INT(fd));
    pthread_cancel(reader);
    pthread_join(reader, &result);
    return result == PTHREAD_CANCELED ? Qtrue : Qfalse;
}

static VALUE address_of_read(VALUE self) {
    (void)self;
    return ULL2NUM((uintptr_t)read);
}

void Init_hazards(void) {
    (void)access("during init", F_OK);
    VALUE hazards = rb_define_module("Hazards");
    rb_define_module_function(hazards, "bad_pointers", bad_pointers, 0);
    rb_define_module_function(hazards, "errno_after_success", errno_after_success, 0);
    rb_define_module_function(hazards, "read_and_jump", read_and_jump, 1);
    rb_define_module_function(hazards, "read_and_cancel", read_and_cancel, 1);
    rb_define_module_function(hazards, "address_of_read", address_of_read, 0);
}
