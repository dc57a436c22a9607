#include "analysis/own_code.h"
#include "support/traces.h"
#include "wire/details.h"

static const char GEM[] = "/srv/shop/vendor/bundle/ruby/3.4.0/gems/rack-3.1.0/lib/rack.rb";

/* Its stacks are the first one, two and more of `paths`, which ends in NULL. */
static rr_trace *trace_with(const char *only, const char *except, const char *const *paths) {
    uint8_t room[256];
    rr_details facts = RR_DETAILS_IN(room);
    rr_details_text(&facts, "directory", rr_bytes_of("/srv/shop"));
    if (only) rr_details_text(&facts, "only", rr_bytes_of(only));
    if (except) rr_details_text(&facts, "except", rr_bytes_of(except));
    int fd = scratch_file();
    rr_writer *writer = rr_writer_new(fd, 0);
    rr_writer_process(writer, 1, rr_details_bytes(&facts));
    for (uint32_t stack = 0; *paths; paths++)
        stack = rr_writer_stack(
            writer, stack, rr_writer_name(writer, RR_KIND_FRAME, rr_bytes_of("m"), rr_bytes_of(*paths), 1));
    rr_writer_process_end(writer, 0, 0);
    CHECK_EQ(rr_writer_close(writer), 0);
    return open_trace(fd);
}

/* `expected` has a digit for each stack: the depth of its innermost own frame. */
static void check_frames(const char *only, const char *except, const char *glob, const char *const *paths,
                         const char *expected) {
    rr_trace *trace = trace_with(only, except, paths);
    rr_own_code *own = rr_own_code_new(trace, glob);
    char found[10] = {0};
    for (uint32_t stack = (uint32_t)trace->stacks.count; stack; stack--)
        found[stack - 1] = (char)('0' + rr_own_code_in_stack(own, stack));
    CHECK_TEXT(found, expected);
    rr_own_code_free(own);
    rr_trace_close(trace);
}

static const char *const SHOP[] = {GEM,
                                   "/srv/shop/app/a.rb",
                                   "",
                                   "/srv/shop/lib/b.rb",
                                   "/srv/shopping/c.rb",
                                   "(eval)",
                                   "script.rb",
                                   "/srv/shop/lib/rrtrace/rack.rb",
                                   NULL};

TEST(own_code_is_what_lies_in_the_folder_and_is_no_gem) {
    check_frames(NULL, NULL, NULL, SHOP, "02244477");
}

TEST(only_and_except_narrow_it) {
    check_frames("app/**\n/srv/shopping/*", NULL, NULL, SHOP, "02225555");
    check_frames(NULL, "lib/**", NULL, SHOP, "02222277");
}

TEST(a_readers_glob_overrides_the_trace) {
    check_frames("app/**", "vendor/**", "{rack,lib}/**/{rack,b}.rb", SHOP, "11144448");
}

TEST(a_program_that_started_far_from_its_files_still_has_own_code) {
    check_frames(NULL, NULL, NULL,
                 (const char *const[]){GEM, "/home/me/a.rb", "/usr/lib/ruby/3.1.0/set.rb", NULL}, "022");
}

TEST(an_installed_gemspec_is_not_own_code) {
    check_frames(
        NULL, NULL, NULL,
        (const char *const[]){"script.rb", "/var/lib/gems/3.1.0/specifications/rack-3.1.0.gemspec",
                              "/usr/lib/ruby/gems/3.1.0/specifications/default/net-http-0.3.0.gemspec",
                              "/home/me/specifications/order-2.0.rb", NULL},
        "1114");
}
