#include "vm/jobs.h"

#ifdef HAVE_RB_POSTPONED_JOB_PREREGISTER
bool rr_vm_job_prepare(rr_vm_job *job) {
    job->handle = rb_postponed_job_preregister(0, job->run, NULL);
    return job->handle != POSTPONED_JOB_HANDLE_INVALID;
}

void rr_vm_job_request(const rr_vm_job *job) {
    rb_postponed_job_trigger(job->handle);
}

void rr_vm_jobs_allow_foreign(void) {}
#else
bool rr_vm_job_prepare(rr_vm_job *job) {
    (void)job;
    return true;
}

#ifdef _WIN32
extern DWORD ruby_current_ec_key;
extern void *ruby_current_vm_ptr;
void *rb_vm_main_ractor_ec(void *vm);

/* Here the VM crashes in a thread that has no context, so one borrows that which other systems fall back on.
 */
void rr_vm_job_request(const rr_vm_job *job) {
    void *own = TlsGetValue(ruby_current_ec_key);
    if (!own) TlsSetValue(ruby_current_ec_key, rb_vm_main_ractor_ec(ruby_current_vm_ptr));
    rb_postponed_job_register_one(0, job->run, NULL);
    TlsSetValue(ruby_current_ec_key, own);
}
#else
void rr_vm_job_request(const rr_vm_job *job) {
    rb_postponed_job_register_one(0, job->run, NULL);
}
#endif

static void do_nothing(void *unused) {
    (void)unused;
}

/* These Rubies claim a place in their list of jobs before they fill it. A thread that is running jobs just
 * then runs what the place held before, which is harmless unless it was never set. So all are set here. */
void rr_vm_jobs_allow_foreign(void) {
    enum { MORE_THAN_EVER_PENDING = 64 };
    for (int count = 0; count < MORE_THAN_EVER_PENDING; count++)
        rb_postponed_job_register(0, do_nothing, NULL);
}
#endif
