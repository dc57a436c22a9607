#include "platform/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"

#ifdef __APPLE__
#include <sys/event.h>
#endif

#if defined(__linux__) && !defined(RR_PORTABLE)
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

/* A child with no exit signal raises no SIGCHLD and is hidden from a plain wait. Going round libc also skips
 * the fork handlers of the program's libraries. qemu-user, which runs foreign containers, has no such child.
 */
static pid_t fork_unseen(void) {
    long child = syscall(SYS_clone, 0, 0, 0, 0, 0);
    return (pid_t)(child < 0 && errno == EINVAL ? syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) : child);
}

/* The same, but the caller sleeps and lends the child its memory until that execs or ends. A copy would make
 * every page of a large heap fault at its next write. -1 where the system has no such child. */
static pid_t lend_unseen(int (*run)(void *), void *argument, void *stack_end) {
    return clone(run, stack_end, CLONE_VM | CLONE_VFORK, argument);
}

enum { WAIT_UNSEEN = (int)__WCLONE, WAIT_EITHER = __WALL };

static bool adopts_orphans(void) {
    int subreaper = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &subreaper);
    return subreaper || getpid() == 1;
}

static bool close_quickly_from(int first) {
#ifdef SYS_close_range
    return syscall(SYS_close_range, first, ~0U, 0) == 0;
#else
    return first < 0;
#endif
}

int rr_process_watch(int pid) {
#ifdef SYS_pidfd_open
    return (int)syscall(SYS_pidfd_open, pid, 0);
#else
    return -1;
#endif
}
#else
static pid_t fork_unseen(void) {
    return fork();
}

static pid_t lend_unseen(int (*run)(void *), void *argument, void *stack_end) {
    (void)run, (void)argument, (void)stack_end;
    return -1;
}

enum { WAIT_UNSEEN = 0, WAIT_EITHER = 0 };

static bool adopts_orphans(void) {
    return false;
}

static bool close_quickly_from(int first) {
    (void)first;
    return false;
}

#ifdef __APPLE__
int rr_process_watch(int pid) {
    struct kevent ending;
    EV_SET(&ending, (uintptr_t)pid, EVFILT_PROC, EV_ADD, NOTE_EXIT, 0, NULL);
    int queue = kqueue();
    if (queue < 0 || kevent(queue, &ending, 1, NULL, 0, NULL) == 0) return queue;
    close(queue);
    return -1;
}
#else
int rr_process_watch(int pid) {
    (void)pid;
    return -1;
}
#endif
#endif

bool rr_process_alive(int pid, int watch) {
    if (watch >= 0) return poll(&(struct pollfd){watch, POLLIN, 0}, 1, 0) != 1;
    return kill(pid, 0) == 0 || errno == EPERM;
}

static void close_from(int first) {
    enum { HIGHEST_TRIED = 1 << 16 };
    if (close_quickly_from(first)) return;
    for (int fd = first, end = RR_MIN(getdtablesize(), HIGHEST_TRIED); fd < end; fd++) close(fd);
}

enum { STACK_SIZE = 64 << 10 };

typedef struct {
    char *const *argv;
    const int *fds;
    size_t count;
    char *stacks; /* the go-between's, and then the collector's */
    bool stays;
} launch;

/* A go-between that stays cannot borrow memory, or its parent would sleep for as long. */
static pid_t start_child(int (*run)(void *), launch *launch, size_t stack) {
    pid_t child = launch->stays ? -1 : lend_unseen(run, launch, launch->stacks + (stack + 1) * STACK_SIZE);
    if (child < 0) child = fork_unseen();
    if (child == 0) run(launch);
    return child;
}

/* From here to the exec, only what is safe in a signal handler: other threads may have held any lock. */
static int become(void *context) {
    const launch *launch = context;
    int end = 3 + (int)launch->count;
    int moved[RR_LAUNCH_MAX_FDS];
    for (size_t at = 0; at < launch->count; at++) moved[at] = fcntl(launch->fds[at], F_DUPFD, end);
    int null = fcntl(open("/dev/null", O_RDWR), F_DUPFD, end);
    for (int fd = 0; fd < end; fd++) dup2(fd < 3 ? null : moved[fd - 3], fd);
    close_from(end);
    for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execv(launch->argv[0], launch->argv);
    _exit(127);
}

/* An orphan would come back to a subreaper as an ordinary child, so there the go-between stays its parent. */
static int go_between(void *context) {
    launch *launch = context;
    setsid();
    pid_t collector = start_child(become, launch, 1);
    if (launch->stays) {
        close_from(0);
        waitpid(collector, NULL, WAIT_EITHER);
    }
    _exit(0);
}

bool rr_process_launch(char *const argv[], const int *fds, size_t count, rr_error *error) {
    launch launch = {argv, fds, count, rr_alloc(2 * (size_t)STACK_SIZE), adopts_orphans()};
    while (launch.stays && waitpid(-1, NULL, WAIT_UNSEEN | WNOHANG) > 0)
        continue; /* go-betweens of earlier collectors */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t child = start_child(go_between, &launch, 0);
    if (child < 0)
        rr_fail_errno(error, "cannot start %s", argv[0]);
    else if (!launch.stays)
        waitpid(child, NULL, WAIT_EITHER);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    free(launch.stacks);
    return child > 0;
}

extern char **environ; /* NOLINT(readability-redundant-declaration): only glibc's headers have it */

/* Gives 0 or an errno. `output` is a descriptor, or -1 for none. */
static int spawn(char *const argv[], int output, pid_t *child) {
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    if (output >= 0) posix_spawn_file_actions_adddup2(&streams, output, STDOUT_FILENO);
    for (int fd = 0; fd < 3; fd++)
        if (fd != STDOUT_FILENO || output < 0)
            posix_spawn_file_actions_addopen(&streams, fd, "/dev/null", O_RDWR, 0);
    int failure = posix_spawnp(child, argv[0], &streams, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&streams);
    return failure;
}

/* A child that ends first stays a zombie until this process does. Ignoring SIGCHLD would lose the status of
 * others. */
bool rr_process_start(char *const argv[], rr_error *error) {
    errno = spawn(argv, -1, &(pid_t){0});
    return errno == 0 || rr_fail_errno(error, "cannot start %s", argv[0]);
}

void rr_process_open_address(const char *address) {
#ifdef __APPLE__
    char *arguments[] = {"open", (char *)address, NULL};
#else
    char *arguments[] = {"xdg-open", (char *)address, NULL};
#endif
    spawn(arguments, -1, &(pid_t){0});
}

bool rr_process_output(char *const argv[], void (*read_all)(int fd, void *context), void *context) {
    int ends[2], status;
    pid_t child;
    if (!rr_process_pipe(ends)) return false;
    for (int end = 0; end < 2; end++) rr_process_keep_to_itself(ends[end]);
    bool started = spawn(argv, ends[1], &child) == 0;
    close(ends[1]);
    read_all(ends[0], context);
    close(ends[0]);
    return started && waitpid(child, &status, 0) == child && status == 0;
}

bool rr_process_pipe(int ends[2]) {
    return pipe(ends) == 0;
}

bool rr_process_keep_to_itself(int fd) {
    return fcntl(fd, F_SETFD, FD_CLOEXEC) == 0;
}

char **rr_process_prepare(char **argv) {
    return argv;
}

void rr_process_allow_many_files(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = RR_MAX(limit.rlim_cur, RR_MIN(limit.rlim_max, 10240));
    setrlimit(RLIMIT_NOFILE, &limit);
}
