/* What the platform layer promises. It runs for Linux's own calls, for the portable ones, and on arm64. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "platform/channel.h"
#include "platform/clock.h"
#include "platform/process.h"
#include "support/check.h"

enum { PATIENCE_MS = 60000, MEMORY_SIZE = 3 << 20 };

TEST(the_best_clock_moves_with_the_monotonic_one) {
    rr_clock clock = rr_clock_best();
    rr_clock_anchor before = rr_clock_anchor_now(clock);
    rr_clock_sleep(2 * RR_MS);
    uint64_t between = rr_clock_ticks(clock);
    rr_clock_sleep(2 * RR_MS);
    rr_clock_anchor after = rr_clock_anchor_now(clock);
    CHECK(before.ticks < between && between < after.ticks);
    CHECK(after.ns - before.ns >= 4 * RR_MS);
}

static _Noreturn void hand_over_and_die(const char *address) {
    rr_error error;
    rr_shared shared;
    int channel = rr_channel_connect(address, &error);
    if (channel < 0 || !rr_shared_create(&shared, MEMORY_SIZE, &error) ||
        !rr_channel_send_memory(channel, &shared))
        _exit(1);
    ((char *)shared.base)[MEMORY_SIZE - 1] = 'x';
    raise(SIGKILL);
    _exit(1);
}

TEST(memory_reaches_a_collector_that_accepts_after_its_maker_was_killed) {
    rr_error error;
    rr_address address;
    int listener = rr_channel_listen(&address, &error), status;
    CHECK(listener >= 0 && (fcntl(listener, F_GETFD) & FD_CLOEXEC));
    CHECK_EQ(rr_channel_accept(listener), -1);
    pid_t maker = fork();
    if (maker == 0) hand_over_and_die(address.text);
    CHECK(waitpid(maker, &status, 0) == maker && WIFSIGNALED(status));

    int channel = rr_channel_accept(listener);
    CHECK(channel >= 0 && (fcntl(channel, F_GETFD) & FD_CLOEXEC));
    rr_shared shared;
    CHECK_EQ(rr_channel_receive(channel, PATIENCE_MS, &shared), RR_CHANNEL_MEMORY);
    CHECK(rr_shared_map(&shared) && shared.size >= MEMORY_SIZE);
    CHECK_EQ(((char *)shared.base)[MEMORY_SIZE - 1], 'x');
    rr_shared_unmap(&shared);
    CHECK_EQ(rr_channel_receive(channel, PATIENCE_MS, &shared), RR_CHANNEL_CLOSED);
    CHECK(!rr_channel_send_done(channel)); /* and no SIGPIPE */

    close(channel);
    rr_channel_close_listener(listener);
    CHECK_EQ(rr_channel_connect(address.text, &error), -1);
    CHECK(access(address.text, F_OK) != 0);
}

TEST(a_process_is_alive_until_it_has_ended) {
    pid_t child = fork();
    if (child == 0) _exit(pause());
    int watch = rr_process_watch(child);
    bool alive_at_first = rr_process_alive(child, watch);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    CHECK(alive_at_first && !rr_process_alive(child, watch));
    if (watch >= 0) close(watch);
}

TEST(a_launched_program_gets_its_descriptors_alone_and_is_no_child) {
    int ends[2];
    CHECK_EQ(pipe(ends), 0);
    CHECK_EQ(dup2(ends[1], 9), 9);
    rr_error error;
    CHECK(rr_process_launch((char *[]){"/bin/sh", "-c", "echo leaked >&9; printf given >&3", NULL}, &ends[1],
                            1, &error));
    close(ends[1]);
    close(9);
    char text[32] = {0};
    FILE *input = fdopen(ends[0], "r");
    size_t size = fread(text, 1, sizeof text - 1, input);
    fclose(input);
    CHECK_EQ(size, 5);
    CHECK_TEXT(text, "given");
    CHECK(waitpid(-1, NULL, WNOHANG) == -1 && errno == ECHILD);
}
