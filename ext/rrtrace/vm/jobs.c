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

void rr_vm_job_request(const rr_vm_job *job) {
    rb_postponed_job_register_one(0, job->run, NULL);
}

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
