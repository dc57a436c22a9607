#include "why/position.h"

#include "analysis/origin.h"
#include "base/text.h"

enum {
    WAITS = 7,
    USE_SHIFT = 3,
    USE = 3 << USE_SHIFT,
    KNOWN = 1 << 5,
    OWN = 1 << 6,
    HAS_FILE = 1 << 7,
    REQUIRES = 1 << 8,
    TOP_LEVEL = 1 << 9, /* of a file */
    OUTSIDE_METHODS = 1 << 10,
    PROGRAM = 1 << 11,
    WITH_CHILD = 1 << 12,
};

typedef struct {
    const char *text; /* one that ends in "*" stands for all that start so */
    uint16_t traits;
} known_text;

/* Those that Ruby writes in C or in its <internal:> files. The first that fits counts. */
static const known_text METHODS[] = {
    {"Kernel#sleep", RR_WAITS_SLEEP},
    {"Kernel.sleep", RR_WAITS_SLEEP},
    {"Thread::Mutex#synchronize", RR_WAITS_LOCK},
    {"Thread::Mutex#lock", RR_WAITS_LOCK},
    {"Monitor#synchronize", RR_WAITS_LOCK},
    {"Monitor#mon_synchronize", RR_WAITS_LOCK},
    {"Monitor#enter", RR_WAITS_LOCK},
    {"Monitor#mon_enter", RR_WAITS_LOCK},
    {"File#flock", RR_WAITS_LOCK},
    {"Monitor#wait_for_cond", RR_WAITS_THREAD},
    {"Thread::Mutex#sleep", RR_WAITS_THREAD},
    {"Thread::ConditionVariable#wait", RR_WAITS_THREAD},
    {"Thread::Queue#pop", RR_WAITS_THREAD},
    {"Thread::SizedQueue#pop", RR_WAITS_THREAD},
    {"Thread::SizedQueue#push", RR_WAITS_THREAD},
    {"Thread#join", RR_WAITS_THREAD},
    {"Thread#value", RR_WAITS_THREAD},
    {"Thread.stop", RR_WAITS_THREAD},
    {"Ractor#take", RR_WAITS_THREAD},
    {"Ractor#join", RR_WAITS_THREAD},
    {"Ractor#value", RR_WAITS_THREAD},
    {"Ractor::Port#receive", RR_WAITS_THREAD},
    {"Ractor.receive", RR_WAITS_THREAD},
    {"Ractor.select", RR_WAITS_THREAD},
    {"Kernel#system", RR_WAITS_CHILD},
    {"Kernel.system", RR_WAITS_CHILD},
    {"Kernel#`", RR_WAITS_CHILD},
    {"Kernel#spawn", RR_WAITS_CHILD},
    {"Process.spawn", RR_WAITS_CHILD},
    {"Process.wait*", RR_WAITS_CHILD},
    {"Process::Status.wait", RR_WAITS_CHILD},
    {"IO.popen", RR_WAITS_CHILD | WITH_CHILD},
    {"IO#*", RR_WAITS_IO},
    {"IO.*", RR_WAITS_IO},
    {"File#*", RR_WAITS_IO},
    {"File.*", RR_WAITS_IO},
    {"Dir#*", RR_WAITS_IO},
    {"Dir.*", RR_WAITS_IO},
    {"Kernel#select", RR_WAITS_IO},
    {"Addrinfo*", RR_WAITS_IO},
    {"BasicSocket*", RR_WAITS_IO},
    {"IPSocket*", RR_WAITS_IO},
    {"Socket*", RR_WAITS_IO},
    {"TCPS*", RR_WAITS_IO},
    {"UDPSocket*", RR_WAITS_IO},
    {"UNIXS*", RR_WAITS_IO},
    {"OpenSSL::SSL::SSLSocket*", RR_WAITS_IO},
    {"Kernel#require*", REQUIRES},
    {"Kernel.require*", REQUIRES},
    {"Kernel#load", REQUIRES},
    {"Kernel.load", REQUIRES},
    {"SQLite3::*", RR_LIBRARY_DATABASE << USE_SHIFT},
    {"PG::*", RR_LIBRARY_DATABASE << USE_SHIFT},
    {"Mysql2::*", RR_LIBRARY_DATABASE << USE_SHIFT},
    {"Trilogy*", RR_LIBRARY_DATABASE << USE_SHIFT},
    {"Curl::*", RR_LIBRARY_HTTP << USE_SHIFT},
    {0},
};

/* By their paths below lib/. */
static const known_text FILES[] = {
    {"active_record/connection_adapters/abstract/connection_pool/queue.rb", RR_LIBRARY_POOL << USE_SHIFT},
    {"connection_pool/timed_stack.rb", RR_LIBRARY_POOL << USE_SHIFT},
    {"sequel/connection_pool/*", RR_LIBRARY_POOL << USE_SHIFT},
    {"active_record/*", RR_LIBRARY_DATABASE << USE_SHIFT},
    {"sequel/*", RR_LIBRARY_DATABASE << USE_SHIFT},
    {"net/http*", RR_LIBRARY_HTTP << USE_SHIFT},
    {"excon/*", RR_LIBRARY_HTTP << USE_SHIFT},
    {"http/*", RR_LIBRARY_HTTP << USE_SHIFT},
    {"httpclient*", RR_LIBRARY_HTTP << USE_SHIFT},
    {"httpx/*", RR_LIBRARY_HTTP << USE_SHIFT},
    {"ethon/*", RR_LIBRARY_HTTP << USE_SHIFT},
    {"open3.rb", WITH_CHILD},
    {0},
};

static uint16_t look_up(const known_text *table, const char *text) {
    for (; table->text; table++) {
        if (table->text[0] != text[0]) continue;
        size_t size = strcspn(table->text, "*");
        if (strncmp(table->text, text, size + !table->text[size]) == 0) return table->traits;
    }
    return 0;
}

const char *rr_method_around(const char *name) {
    const char *in = rr_starts_with(name, "block ") ? strstr(name, " in ") : NULL;
    return in ? in + strlen(" in ") : name;
}

bool rr_is_program_file(const char *path) {
    const char *file = strrchr(path, '/');
    if (!file) return false;
    size_t folder = (size_t)(file - path);
    return !strchr(file, '.') || (folder >= 6 && strcmp(file - 6, "/rails/commands.rb") == 0);
}

static uint16_t traits_of_file(const rr_name *name) {
    rr_origin origin = rr_origin_of(name->path);
    const char *within =
        rr_starts_with(origin.within, "lib/") ? origin.within + strlen("lib/") : origin.within;
    /* RubyGems, Bootsnap and Zeitwerk all put a `require` of their own in front. */
    return look_up(FILES, within) | (name->text[0] == 'K' ? look_up(METHODS, name->text) & REQUIRES : 0);
}

static RR_NOINLINE uint16_t find_traits(rr_positions *all, uint32_t id) {
    const rr_name *name = &all->trace->names.items[id];
    if (!name->path[0] || rr_starts_with(name->path, "<internal:"))
        return KNOWN | look_up(METHODS, name->text);
    uint16_t traits = KNOWN | HAS_FILE | (rr_own_code_has_name(all->own, id) ? OWN : traits_of_file(name));
    if (name->text[0] == '<' || strstr(name->text, " in <")) traits |= OUTSIDE_METHODS;
    if (strcmp(name->text, "<top (required)>") == 0 || strcmp(name->text, "<main>") == 0 ||
        strcmp(name->text, "<compiled>") == 0)
        traits |= rr_is_program_file(name->path) ? PROGRAM : TOP_LEVEL;
    return traits;
}

void rr_positions_init(rr_positions *all, const rr_trace *trace, const char *own_glob) {
    *all = (rr_positions){.trace = trace,
                          .own = rr_own_code_new(trace, own_glob),
                          .traits = rr_alloc(trace->names.count * sizeof *all->traits)};
}

void rr_positions_free(rr_positions *all) {
    rr_own_code_free(all->own);
    free(all->traits);
    free(all->of_stacks.items);
    free(all->unknown.items);
}

void rr_position_call(rr_positions *all, rr_position *position, uint32_t name, uint32_t depth) {
    uint16_t traits = all->traits[name] ? all->traits[name] : (all->traits[name] = find_traits(all, name));
    position->top = name + 1;
    position->waits = traits & WAITS;
    if (traits & HAS_FILE) position->library = name + 1;
    if (traits & USE) position->use = (traits & USE) >> USE_SHIFT;
    if (traits & WITH_CHILD) position->with_child = true;
    if (traits & OWN) {
        position->own = name + 1;
        position->callee = position->use = 0;
    } else if (position->own && !position->callee) {
        position->callee = name + 1;
    }
    if (traits & REQUIRES) {
        position->require_depth = depth;
        position->loading = 0;
    } else if (traits & PROGRAM || (traits & (OWN | OUTSIDE_METHODS)) == OWN) {
        position->require_depth = position->loading = 0;
    } else if (traits & TOP_LEVEL && position->require_depth && !position->loading) {
        position->loading = name + 1;
    }
}

rr_position rr_position_of_stack(rr_positions *all, uint32_t stack) {
    rr_position position = {0};
    const rr_stack_entry *entry;
    for (; (entry = rr_trace_stack(all->trace, stack)); stack = entry->caller) {
        position = *RR_AT(all->of_stacks, stack);
        if (position.top) break;
        *RR_PUSH(all->unknown) = stack;
    }
    while (all->unknown.count) {
        stack = all->unknown.items[--all->unknown.count];
        entry = rr_trace_stack(all->trace, stack);
        rr_position_call(all, &position, entry->name, entry->depth);
        all->of_stacks.items[stack] = position;
    }
    return position;
}
