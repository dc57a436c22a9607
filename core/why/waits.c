#include "why/waits.h"

static bool is_among(const char *word, const char *const *words) {
    while (*words && strcmp(*words, word) != 0) words++;
    return *words;
}

/* Ruby sleeps, and waits for other threads, in a futex or in a poll for nothing. Only a sleep usually runs to
 * its time limit. */
static rr_waits_for judge_by_call(const rr_scene *scene, const rr_wait *wait) {
    static const char *const children[] = {"wait4", "waitpid", "waitid", "system", "posix_spawn",
                                           "vfork", "fork",    "clone",  NULL};
    static const char *const sleeps[] = {"nanosleep", "clock_nanosleep", "usleep", "sleep", NULL};
    if (!wait->call) return RR_WAITS_NOT;
    const char *call = scene->trace->names.items[wait->call - 1].text;
    rr_role role = scene->activities.roles[wait->call - 1];
    if (is_among(call, children)) return RR_WAITS_CHILD;
    if (is_among(call, sleeps)) return RR_WAITS_SLEEP;
    if (strcmp(call, "flock") == 0) return RR_WAITS_LOCK;
    if (role == RR_ROLE_CONDITION || (strcmp(call, "ppoll") == 0 && !wait->on_descriptor))
        return wait->timed_out ? RR_WAITS_SLEEP : RR_WAITS_NOT;
    return RR_WAITS_IO;
}

uint32_t rr_loading_subject(rr_scene *scene, const rr_position *position) {
    return position->loading ? rr_scene_origin(scene, scene->trace->names.items[position->loading - 1].path)
                             : 0;
}

/* "with example.com" gives "example.com". */
static uint32_t host_in(rr_scene *scene, uint32_t subject) {
    const char *text = rr_vocabulary_string(&scene->words, subject);
    return text[0] == 'w' ? rr_vocabulary_text(&scene->words, rr_bytes_of(strchr(text, ' ') + 1)) : 0;
}

static rr_reason reason_for_io(rr_scene *scene, const rr_wait *wait, uint32_t *subject) {
    const rr_position *position = &wait->position;
    *subject = 0;
    if (position->use == RR_LIBRARY_HTTP) {
        *subject = host_in(scene, wait->subject);
        return RR_REASON_HTTP;
    }
    if (position->use == RR_LIBRARY_DATABASE) return RR_REASON_DATABASE;
    if (position->with_child && !wait->subject) return RR_REASON_SUBPROCESS;
    if (position->require_depth) {
        *subject = rr_loading_subject(scene, position);
        return RR_REASON_LOAD;
    }
    *subject = wait->subject;
    if (*subject || !position->waits) return RR_REASON_IO;
    rr_buffer method = {0};
    rr_buffer_printf(&method, "(%s)", scene->trace->names.items[position->top - 1].text);
    *subject = rr_vocabulary_take(&scene->words, &method);
    return RR_REASON_IO;
}

rr_reason rr_wait_reason(rr_scene *scene, const rr_wait *wait, uint32_t *subject) {
    const rr_position *position = &wait->position;
    rr_waits_for by_call = judge_by_call(scene, wait), waits = position->waits ? position->waits : by_call;
    /* Without traced blocks, a lock's block makes its system calls as the lock's own. */
    if (by_call == RR_WAITS_CHILD || (waits == RR_WAITS_LOCK && by_call == RR_WAITS_IO)) waits = by_call;
    uint32_t method = rr_vocabulary_name(&scene->words, waits == position->waits ? position->top : 0);
    *subject = 0;
    if (position->use == RR_LIBRARY_POOL) return RR_REASON_POOL;
    if (waits == RR_WAITS_SLEEP) return RR_REASON_SLEEP;
    if (waits == RR_WAITS_IO) return reason_for_io(scene, wait, subject);
    if (waits == RR_WAITS_THREAD && position->with_child) return RR_REASON_SUBPROCESS;
    if (waits == RR_WAITS_NOT && (position->use || position->require_depth))
        return reason_for_io(scene, wait, subject);
    *subject = method;
    if (waits == RR_WAITS_LOCK) return RR_REASON_LOCK;
    if (waits == RR_WAITS_THREAD) return RR_REASON_THREAD;
    if (waits == RR_WAITS_CHILD || wait->after_child) return RR_REASON_SUBPROCESS;
    bool in_c = position->top && position->top != position->library;
    if (in_c && scene->sees_syscalls && !wait->call && !wait->inferred) return RR_REASON_NATIVE;
    *subject = 0;
    return RR_REASON_UNSEEN;
}
