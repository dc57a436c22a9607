#include "why/scene.h"

#include "analysis/describe.h"
#include "analysis/origin.h"
#include "analysis/sample.h"
#include "base/text.h"
#include "why/unit.h"

static rr_meaning meaning_of(const rr_name *name) {
    static const struct {
        const char *text;
        rr_meaning meaning;
    } spans[] = {
        {"sql.active_record", RR_MEANS_QUERY},
        {"request.net_http", RR_MEANS_HTTP},
        {"connect.net_http", RR_MEANS_HTTP},
        {"wait.connection_pool", RR_MEANS_POOL},
        {"initializer.railties", RR_MEANS_INITIALIZER},
        {"process_action.action_controller", RR_MEANS_ACTION},
        {"render_template.action_view", RR_MEANS_RENDER},
        {"render_partial.action_view", RR_MEANS_RENDER},
        {"render_collection.action_view", RR_MEANS_RENDER},
        {"render_layout.action_view", RR_MEANS_RENDER},
    };
    for (size_t at = 0; name->kind == RR_KIND_SPAN && at < RR_COUNT(spans); at++)
        if (strcmp(spans[at].text, name->text) == 0) return spans[at].meaning;
    switch (name->kind) {
    case RR_KIND_LOCK: return RR_MEANS_LOCK;
    case RR_KIND_LOAD: return RR_MEANS_LOAD;
    case RR_KIND_SYSCALL: return RR_MEANS_SYSCALL;
    case RR_KIND_GC: return RR_MEANS_GC;
    case RR_KIND_STATE: return RR_MEANS_STATE;
    case RR_KIND_STALL: return RR_MEANS_STALL;
    default: return rr_kind_is_call(name->kind) ? RR_MEANS_CALL : RR_MEANS_NOTHING;
    }
}

static void ignore_wait(void *context, const rr_thread_activity *thread, rr_span *top, int64_t ns,
                        int64_t gc_ns) {
    (void)context, (void)thread, (void)top, (void)ns, (void)gc_ns;
}

bool rr_was_recording(const rr_trace *trace, const char *event) {
    for (size_t at = 0; at < trace->processes.count; at++) {
        rr_bytes events = rr_describe_text(trace->processes.items[at].details, "events");
        if (events.size && memmem(events.data, events.size, event, strlen(event))) return true;
    }
    return false;
}

bool rr_is_sampled_throughout(const rr_trace *trace) {
    return rr_has_samples(trace) && rr_was_recording(trace, "samples");
}

void rr_scene_init(rr_scene *scene, const rr_trace *trace, const char *own_glob) {
    *scene = (rr_scene){.trace = trace,
                        .words = {.trace = trace},
                        .threads = rr_alloc(trace->threads.count * sizeof *scene->threads),
                        .processes = rr_alloc(trace->processes.count * sizeof *scene->processes),
                        .meanings = rr_alloc(trace->names.count),
                        .layers = rr_alloc(trace->tracks.count * sizeof *scene->layers)};
    rr_positions_init(&scene->positions, trace, own_glob);
    rr_activities_init(&scene->activities, trace, ignore_wait, NULL);
    scene->sampled = rr_is_sampled_throughout(trace);
    scene->sees_syscalls = rr_was_recording(trace, "syscalls");
    for (size_t at = 0; at < trace->names.count; at++)
        scene->meanings[at] = (uint8_t)meaning_of(&trace->names.items[at]);
    for (size_t at = 0; at < trace->processes.count; at++) scene->processes[at].runner = RR_NOBODY;
}

void rr_scene_free(rr_scene *scene) {
    for (size_t at = 0; at < scene->trace->tracks.count; at++) free(scene->layers[at].items);
    free(scene->layers);
    free(scene->meanings);
    free(scene->threads);
    free(scene->processes);
    rr_map_free(&scene->descriptors);
    rr_map_free(&scene->origins);
    rr_activities_free(&scene->activities);
    rr_positions_free(&scene->positions);
    rr_vocabulary_free(&scene->words);
}

static const rr_layer empty;

const rr_layer *rr_scene_below_top(const rr_scene *scene, uint32_t track) {
    return scene->layers[track].count > 1 ? rr_scene_top(scene, track) - 1 : &empty;
}

const rr_layer *rr_scene_top(const rr_scene *scene, uint32_t track) {
    if (track == RR_NOBODY || scene->layers[track].count == 0) return &empty;
    return &scene->layers[track].items[scene->layers[track].count - 1];
}

rr_layer *rr_scene_owner(const rr_scene *scene, uint32_t track) {
    uint32_t owner = rr_scene_top(scene, track)->owner;
    return owner ? &scene->layers[track].items[owner - 1] : NULL;
}

uint32_t rr_scene_stack(const rr_span *span, const char *label) {
    rr_detail stack;
    return rr_details_find(span->details, label, RR_DETAIL_STACK, &stack) ? rr_detail_stack(&stack) : 0;
}

const char *rr_scene_loaded_file(const rr_scene *scene, const rr_span *span) {
    return scene->trace->names.items[span->name].text;
}

static void take_site_from_stack(rr_scene *scene, const rr_span *span, rr_layer *layer) {
    uint32_t own = rr_position_of_stack(&scene->positions, rr_scene_stack(span, "stack")).own;
    if (own) layer->site = own;
}

/* Samples tell the lines of the user's own files, and whether they are being loaded. */
static void enter_load(rr_scene *scene, const rr_span *span, rr_layer *layer, uint32_t number) {
    const char *file = rr_scene_loaded_file(scene, span);
    bool program = rr_is_program_file(file), own = rr_own_code_has_path(scene->positions.own, file);
    layer->owner = program || (own && scene->sampled) ? 0 : number;
    if (own) layer->initializer = 0; /* the file says more than "load_config_initializers" */
    if (own)
        layer->site = rr_vocabulary_new_file(
            &scene->words, (rr_file_site){.path = rr_vocabulary_text(&scene->words, rr_bytes_of(file))});
    else
        take_site_from_stack(scene, span, layer);
    layer->position.require_depth = 0;
}

static void enter_initializer(rr_scene *scene, const rr_span *span, rr_layer *layer, uint32_t number) {
    uint32_t file = rr_vocabulary_text(&scene->words, rr_why_argument(span->details, "file"));
    bool own = rr_own_code_has_path(scene->positions.own, rr_vocabulary_string(&scene->words, file));
    layer->owner = number;
    layer->site = own ? rr_vocabulary_new_file(&scene->words, (rr_file_site){.path = file}) : 0;
    layer->position = (rr_position){0};
    layer->initializer = rr_vocabulary_text(&scene->words, rr_why_argument(span->details, "name"));
    layer->outer_site = rr_position_of_stack(&scene->positions, rr_scene_stack(span, "stack")).own;
}

rr_layer rr_scene_layer_for(rr_scene *scene, const rr_span *span) {
    const rr_layer *outer = rr_scene_top(scene, span->track), *owner = rr_scene_owner(scene, span->track);
    rr_layer layer = {outer->position, outer->site, outer->owner, outer->initializer,
                      .meaning = scene->meanings[span->name]};
    uint32_t number = (uint32_t)scene->layers[span->track].count + 1;
    switch (layer.meaning) {
    case RR_MEANS_CALL:
        rr_position_call(&scene->positions, &layer.position, span->name, number);
        if (layer.position.own != span->name + 1) break;
        layer.site = layer.position.own;
        if (owner && owner->meaning == RR_MEANS_LOAD) layer.owner = 0;
        break;
    case RR_MEANS_QUERY:
    case RR_MEANS_HTTP:
    case RR_MEANS_POOL:
    case RR_MEANS_LOCK:
        /* A pool waits on a lock of its own, and Net::HTTP#request calls itself. */
        if (owner && (owner->meaning == RR_MEANS_POOL || owner->meaning == layer.meaning)) break;
        layer.owner = number;
        take_site_from_stack(scene, span, &layer);
        break;
    case RR_MEANS_LOAD: enter_load(scene, span, &layer, number); break;
    case RR_MEANS_INITIALIZER: enter_initializer(scene, span, &layer, number); break;
    case RR_MEANS_RENDER:
        /* Its template is known only when it ends. */
        if (!scene->sampled)
            layer.site = rr_vocabulary_new_file(&scene->words, (rr_file_site){.outer = layer.site});
        break;
    default: break;
    }
    return layer;
}

static uint64_t descriptor_key(uint32_t process, int64_t fd) {
    return (uint64_t)process << 32 | (uint32_t)fd;
}

uint32_t rr_scene_prefixed(rr_scene *scene, const char *prefix, rr_bytes text) {
    rr_buffer whole = {0};
    rr_buffer_string(&whole, prefix);
    rr_buffer_append(&whole, text.data, text.size);
    uint32_t id = rr_vocabulary_text(&scene->words, rr_buffer_bytes(&whole));
    rr_buffer_free(&whole);
    return id;
}

/* A socket is known by the name that was looked up just before it connected. From Ruby 3.3, that is done on a
 * thread that runs no Ruby. */
static uint32_t host_for(rr_scene *scene, uint32_t thread, int64_t now) {
    enum { SOON_NS = 2000000 };
    rr_scene_process *process = &scene->processes[scene->trace->threads.items[thread].process];
    uint32_t host = process->host;
    bool helped = strcmp(scene->trace->threads.items[process->host_thread].name, "name lookups") == 0;
    if (now - process->host_at > SOON_NS || !(helped || process->host_thread == thread)) return 0;
    process->host = 0;
    return host;
}

static const char ON_FILE[] = "on ";

bool rr_scene_is_at_file(const rr_scene *scene, uint32_t thread) {
    return strncmp(rr_vocabulary_string(&scene->words, scene->threads[thread].subject), ON_FILE,
                   strlen(ON_FILE)) == 0;
}

static void enter_syscall(rr_scene *scene, const rr_span *span, uint32_t thread) {
    uint32_t process = scene->trace->threads.items[thread].process, subject = 0;
    rr_bytes path = rr_describe_text(span->details, "path"), host = rr_describe_text(span->details, "host");
    rr_detail fd;
    if (path.size) {
        subject = rr_scene_prefixed(scene, ON_FILE, path);
    } else if (host.size) {
        subject = rr_scene_prefixed(scene, "to look up ", host);
    } else if (rr_details_find(span->details, "fd", RR_DETAIL_INT, &fd)) {
        uint64_t key = descriptor_key(process, fd.number);
        const char *call = scene->trace->names.items[span->name].text;
        if (strcmp(call, "connect") == 0)
            rr_map_set(&scene->descriptors, key, host_for(scene, thread, span->start));
        subject = (uint32_t)rr_map_get(&scene->descriptors, key);
        if (strcmp(call, "close") == 0) rr_map_set(&scene->descriptors, key, 0);
    }
    scene->threads[thread].subject = subject;
    scene->threads[thread].in_syscall = true;
}

static void leave_syscall(rr_scene *scene, const rr_span *span, uint32_t thread) {
    uint32_t process = scene->trace->threads.items[thread].process;
    const char *call = scene->trace->names.items[span->name].text;
    rr_bytes host = rr_describe_text(span->details, "host");
    rr_detail result;
    bool opens = rr_starts_with(call, "open");
    if ((opens || strcmp(call, "socket") == 0) &&
        rr_details_find(span->details, "result", RR_DETAIL_INT, &result))
        rr_map_set(&scene->descriptors, descriptor_key(process, result.number),
                   opens ? scene->threads[thread].subject : 0);
    if (host.size) {
        scene->processes[process].host = rr_scene_prefixed(scene, "with ", host);
        scene->processes[process].host_thread = thread;
        scene->processes[process].host_at = span->end;
    }
    scene->threads[thread].awaits_child = rr_starts_with(call, "wait") &&
                                          rr_details_find(span->details, "result", RR_DETAIL_INT, &result) &&
                                          result.number == 0;
    scene->threads[thread].in_syscall = false;
    scene->threads[thread].woken_at = span->end;
}

void rr_scene_enter(rr_scene *scene, const rr_span *span, const rr_layer *layer) {
    *RR_PUSH(scene->layers[span->track]) = *layer;
    if (layer->meaning == RR_MEANS_SYSCALL)
        enter_syscall(scene, span, scene->trace->tracks.items[span->track].thread);
}

static void name_template(rr_scene *scene, const rr_span *span, uint32_t site) {
    uint32_t path = rr_vocabulary_text(&scene->words, rr_why_argument(span->details, "identifier"));
    if (rr_own_code_has_path(scene->positions.own, rr_vocabulary_string(&scene->words, path)))
        rr_vocabulary_file(&scene->words, site)->path = path;
}

void rr_scene_leave(rr_scene *scene, const rr_span *span) {
    rr_layers *layers = &scene->layers[span->track];
    const rr_layer *layer = &layers->items[--layers->count];
    if (layer->meaning == RR_MEANS_SYSCALL)
        leave_syscall(scene, span, scene->trace->tracks.items[span->track].thread);
    if (layer->meaning == RR_MEANS_RENDER && !scene->sampled) name_template(scene, span, layer->site);
    if (layers->count) return;
    /* There may be a million fibers. */
    free(layers->items);
    *layers = (rr_layers){0};
}

uint32_t rr_scene_mention(rr_scene *scene, uint32_t thread) {
    rr_scene_thread *known = &scene->threads[thread];
    if (known->mention) return known->mention;
    rr_buffer text = {0};
    if (known->unit) rr_buffer_printf(&text, "%s on ", scene->trace->names.items[known->unit - 1].text);
    rr_mention_thread(&text, &scene->trace->threads.items[thread]);
    return known->mention = rr_vocabulary_take(&scene->words, &text);
}

uint32_t rr_scene_origin(rr_scene *scene, const char *path) {
    uint32_t known = (uint32_t)rr_map_get(&scene->origins, (uintptr_t)path);
    if (known) return known;
    rr_origin origin = rr_origin_of(path);
    rr_buffer text = {0};
    if (origin.kind == RR_ORIGIN_GEM && !rr_own_code_has_path(scene->positions.own, path))
        rr_buffer_printf(&text, "the gem %.*s", (int)origin.name.size, origin.name.data);
    else if (origin.kind == RR_ORIGIN_STANDARD_LIBRARY)
        rr_buffer_printf(&text, "the standard library's %.*s", (int)strcspn(origin.within, "/."),
                         origin.within);
    else
        rr_origin_short_path(&text, path, rr_describe_directory(scene->trace));
    known = rr_vocabulary_take(&scene->words, &text);
    rr_map_set(&scene->origins, (uintptr_t)path, known);
    return known;
}
