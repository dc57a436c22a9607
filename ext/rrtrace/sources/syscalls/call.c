/* Turns a call's arguments and result into a span. Only descriptors, paths and host names are looked at. */
#include "sources/syscalls/call.h"

#if RR_IMPORTS

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netdb.h>
#include <poll.h>
#include <unistd.h>

#include "capture/emit.h"
#include "sources/samples/samples.h"
#include "sources/syscalls/housekeeping.h"

enum { SMALLEST_PAGE = 4096, LOWEST_MAPPING = 64 << 10, ADDRESS_BITS = 48, NUMBERS_SIZE = 128 };

atomic_bool rr_syscalls_wanted;

static char error_names[256][24];

void rr_syscalls_learn_errors(void) {
    VALUE names = rb_mod_constants(0, NULL, rb_mErrno);
    for (long at = 0; at < RARRAY_LEN(names); at++) {
        ID id = SYM2ID(rb_ary_entry(names, at)), number_id = rb_intern("Errno");
        VALUE error = rb_const_get(rb_mErrno, id);
        if (!RB_TYPE_P(error, T_CLASS) || !rb_const_defined_at(error, number_id)) continue;
        VALUE number = rb_const_get_at(error, number_id);
        /* The class knows its first name: EAGAIN, and not EWOULDBLOCK. */
        const char *name = strrchr(rb_class2name(error), ':');
        if (name && FIXNUM_P(number) && FIX2ULONG(number) < RR_COUNT(error_names))
            snprintf(error_names[FIX2ULONG(number)], sizeof error_names[0], "%s", name + 1);
    }
}

/* rr_details_add would be most of a call's cost. This needs a constant label, and room that is known. */
RR_INLINE void add_head(rr_details *details, rr_detail_type type, const char *label, uint64_t number) {
    size_t size = __builtin_strlen(label);
    uint8_t *to = details->data + details->size;
    to[0] = (uint8_t)type;
    to[1] = (uint8_t)size;
    __builtin_memcpy(to + 2, label, size);
    details->size = (size_t)(rr_varint_put(to + 2 + size, number) - details->data);
}

RR_INLINE void add_number(rr_details *details, const char *label, int64_t value) {
    add_head(details, RR_DETAIL_INT, label, rr_zigzag(value));
}

RR_INLINE void add_text(rr_details *details, const char *label, rr_bytes text) {
    if (RR_UNLIKELY(details->size + text.size + NUMBERS_SIZE / 2 > details->capacity)) {
        rr_details_text(details, label, text);
        return;
    }
    add_head(details, RR_DETAIL_TEXT, label, text.size);
    memcpy(details->data + details->size, text.data, text.size);
    details->size += text.size;
}

/* libc hands a bad pointer to the kernel, which answers EFAULT, so reading one here would add a crash. Asking
 * the kernel first costs more than the rest of the recording, and the VM passes only its own strings. */
static bool readable(uintptr_t address, bool from_vm) {
    if (address < LOWEST_MAPPING) return false;
    if (from_vm && address >> ADDRESS_BITS == 0) return true;
    int before = errno;
    bool can = rr_imports_can_read((const void *)address);
    errno = before;
    return can;
}

RR_INLINE void add_string(rr_details *details, const char *label, long argument, bool from_vm) {
    uintptr_t start = (uintptr_t)argument, end = start;
    while (end - start < PATH_MAX) {
        if (!readable(end, from_vm)) return;
        size_t room = SMALLEST_PAGE - end % SMALLEST_PAGE, size = strnlen((const char *)end, room);
        end += size;
        if (size < room) break;
    }
    add_text(details, label, (rr_bytes){(const uint8_t *)start, end - start});
}

/* Apart, so that only calls with a path take this much of the stack. */
static RR_NOINLINE void enter_with_text(const rr_syscall *call, const long *arguments, bool from_vm) {
    uint8_t room[PATH_MAX + NUMBERS_SIZE];
    rr_details details = RR_DETAILS_IN(room);
    rr_syscall_subject subject = call->subject;
    if (subject == RR_SUBJECT_PATH_2 || subject == RR_SUBJECT_AT_2) arguments++;
    if (subject == RR_SUBJECT_AT || subject == RR_SUBJECT_AT_2) {
        int folder = (int)*arguments++;
        if (folder != AT_FDCWD) add_number(&details, "fd", folder);
    }
    if (subject == RR_SUBJECT_HOST)
        add_string(&details, "host", arguments[0], from_vm);
    else
        add_string(&details, "path", arguments[0], from_vm);
    if (subject == RR_SUBJECT_PATHS) add_string(&details, "to", arguments[1], from_vm);
    rr_emit_native(RR_RECORD_ENTER, call->name, &details);
}

/* The one descriptor that a poll waits for, or -1. The VM adds one of its own, to be woken by. */
static int polled_fd(const long *arguments, bool from_vm) {
    const struct pollfd *fds = (const void *)arguments[0];
    unsigned count = (unsigned)arguments[1];
    if (count == 0 || count > (from_vm ? 2 : 1) || arguments[0] % _Alignof(struct pollfd)) return -1;
    if (!readable((uintptr_t)fds, from_vm)) return -1;
    return from_vm && rr_housekeeping_fd(fds[0].fd) ? -1 : fds[0].fd;
}

/* False if the call is not for the trace. */
RR_INLINE bool enter(const rr_syscall *call, const long *arguments, bool from_vm) {
    uint8_t room[NUMBERS_SIZE];
    rr_details details = RR_DETAILS_IN(room);
    int fd;
    switch (call->subject) {
    case RR_SUBJECT_NONE: break;
    case RR_SUBJECT_FD:
    case RR_SUBJECT_FD_2:
        fd = (int)arguments[call->subject == RR_SUBJECT_FD_2];
        if (from_vm && rr_housekeeping_fd(fd)) return false;
        add_number(&details, "fd", fd);
        break;
    case RR_SUBJECT_DIR:
        if (arguments[0]) add_number(&details, "fd", dirfd((DIR *)arguments[0]));
        break;
    case RR_SUBJECT_POLL:
        fd = polled_fd(arguments, from_vm);
        if (fd >= 0) add_number(&details, "fd", fd);
        break;
    case RR_SUBJECT_WAIT:
    case RR_SUBJECT_TIMED_WAIT:
        if (from_vm && rr_housekeeping_wait(call->subject == RR_SUBJECT_TIMED_WAIT, (uintptr_t)arguments[1]))
            return false;
        break;
    default: enter_with_text(call, arguments, from_vm); return true;
    }
    rr_emit_native(RR_RECORD_ENTER, call->name, &details);
    return true;
}

/* Results are given as the kernel's are: -1 and an errno for a failure. */
RR_INLINE void leave(const rr_syscall *call, long returned) {
    int64_t result = call->result == RR_RESULT_SIZE ? returned : (int)returned;
    int error = 0;
    switch (call->result) {
    case RR_RESULT_INT:
    case RR_RESULT_SIZE: error = result == -1 ? errno : 0; break;
    case RR_RESULT_CODE: error = (int)result; break;
    case RR_RESULT_YES:
        error = result ? 0 : errno;
        result = 0;
        break;
    case RR_RESULT_LOOKUP: error = result == EAI_SYSTEM ? errno : 0; break;
    case RR_RESULT_FOUND: result = returned ? 0 : -1; break;
    case RR_RESULT_STRING:
    case RR_RESULT_DIR:
        error = returned ? 0 : errno;
        if (returned)
            result = call->result == RR_RESULT_DIR ? dirfd((DIR *)returned)
                                                   : (int64_t)strlen((char *)returned) + 1;
        break;
    }
    uint8_t room[NUMBERS_SIZE];
    rr_details details = RR_DETAILS_IN(room);
    add_number(&details, "result", error ? -1 : result);
    if (error) {
        add_number(&details, "errno", error);
        if ((size_t)error < RR_COUNT(error_names) && error_names[error][0])
            add_text(&details, "error", rr_bytes_of(error_names[error]));
    }
    rr_emit_native(RR_RECORD_LEAVE, call->name, &details);
}

RR_INLINE long call_original(const rr_syscall *call, const long *with) {
    void *original = call->import->original;
    if (RR_LIKELY(call->form == RR_FORM_FIXED))
        return ((long (*)(long, long, long, long, long, long))original)(with[0], with[1], with[2], with[3],
                                                                        with[4], with[5]);
    if (call->form == RR_FORM_TWO) return ((long (*)(long, long, ...))original)(with[0], with[1], with[2]);
    if (call->form == RR_FORM_THREE)
        return ((long (*)(long, long, long, ...))original)(with[0], with[1], with[2], with[3]);
    return ((long (*)(long, long, long, long, long, long, int))original)(with[0], with[1], with[2], with[3],
                                                                         with[4], with[5], (int)with[6]);
}

/* A vfork child runs in its parent's memory, as the thread that made it, until it calls exec. Nothing runs
 * when vfork returns, so the parent's next call ends the span: in Ruby, that is at once. */
static RR_THREAD_LOCAL struct {
    pid_t parent, child;
    uint32_t name, epoch; /* of the open span; `name` is 0 if there is none */
} vforked;

static RR_NOINLINE bool in_vfork_child(void) {
    pid_t self = getpid();
    if (self != vforked.parent) {
        vforked.child = self;
        return true;
    }
    uint8_t room[NUMBERS_SIZE];
    rr_details details = RR_DETAILS_IN(room);
    if (vforked.child) add_number(&details, "result", vforked.child);
    if (vforked.name && vforked.epoch == rr_epoch) rr_emit_native(RR_RECORD_LEAVE, vforked.name, &details);
    vforked.name = 0;
    /* With no sign of a child, this may be a signal handler that ran just before vfork. */
    if (vforked.child) rr_syscall_forget_vfork();
    return false;
}

RR_INLINE bool recording(void) {
    return atomic_load_explicit(&rr_syscalls_wanted, memory_order_relaxed) && rr_is_recording() &&
           !(RR_UNLIKELY(vforked.parent) && in_vfork_child());
}

void rr_syscall_before_vfork(uint32_t name) {
    if (!recording()) return;
    rr_emit_native(RR_RECORD_ENTER, name, NULL);
    vforked.name = name;
    vforked.epoch = rr_epoch;
    vforked.child = 0;
    vforked.parent = getpid();
}

void rr_syscall_forget_vfork(void) {
    vforked.parent = 0;
}

long rr_syscall_make(const rr_syscall *call, const long *arguments, const void *caller) {
    bool from_vm = rr_housekeeping_is_vm(caller);
    if (!recording() || (from_vm && rr_housekeeping_thread())) return call_original(call, arguments);
    uint32_t epoch = rr_epoch;
    int lane = RR_UNLIKELY(call->result == RR_RESULT_LOOKUP) ? rr_housekeeping_take_lane() : 0;
    bool entered = enter(call, arguments, from_vm);
    bool waits = !RR_VM_THREAD_EVENTS && entered && from_vm &&
                 (call->subject == RR_SUBJECT_POLL || call->subject == RR_SUBJECT_TIMED_WAIT);
    unsigned samples = waits ? rr_samples_before_wait() : 0;
    long returned = call_original(call, arguments);
    if (entered && epoch == rr_epoch) leave(call, returned);
    if (waits) rr_samples_after_wait(samples);
    if (RR_UNLIKELY(lane)) rr_housekeeping_free_lane(lane);
    return returned;
}

#endif
