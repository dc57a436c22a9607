#include "timeline/loader.h"

enum { FINE_BARS = 4096, MOST_WAITING = 32 };

struct rr_loader {
    rr_builder *builder;
    rr_wake wake;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    RR_ARRAY(rr_tile_request) requests;
    size_t next;
    RR_ARRAY(rr_tile_result) results;
    rr_tile_request current;
    bool building, held, ending;
};

void rr_tile_request_run(rr_builder *builder, const rr_tile_request *request, rr_tile_result *result) {
    *result = (rr_tile_result){.request = *request};
    rr_tile *tile = rr_builder_build(builder, &request->source, &result->problem);
    if (request->source.coarse) {
        result->tiles[RR_TILE_COARSE] = tile;
        return;
    }
    rr_tile *fine = rr_tile_merge(rr_builder_draft(builder), &(const rr_tile *){tile}, 1, FINE_BARS);
    result->tiles[RR_TILE_FINE] = fine;
    if (fine->grain > request->grain)
        result->tiles[RR_TILE_EXACT] = tile;
    else
        free(tile);
}

static void *run(void *context) {
    rr_loader *l = context;
    pthread_mutex_lock(&l->lock);
    while (!l->ending) {
        if (l->held || l->next == l->requests.count || l->results.count >= MOST_WAITING) {
            pthread_cond_wait(&l->changed, &l->lock);
            continue;
        }
        l->current = l->requests.items[l->next++];
        l->building = true;
        pthread_mutex_unlock(&l->lock);
        rr_tile_result result;
        rr_tile_request_run(l->builder, &l->current, &result);
        pthread_mutex_lock(&l->lock);
        *RR_PUSH(l->results) = result;
        l->building = false;
        pthread_cond_broadcast(&l->changed);
        if (l->results.count == 1) l->wake();
    }
    pthread_mutex_unlock(&l->lock);
    return NULL;
}

rr_loader *rr_loader_new(const rr_trace *trace, rr_wake wake) {
    rr_loader *l = rr_alloc(sizeof *l);
    l->builder = rr_builder_new(trace);
    l->wake = wake;
    pthread_mutex_init(&l->lock, NULL);
    pthread_cond_init(&l->changed, NULL);
    l->thread = rr_thread_start(run, l);
    return l;
}

static bool same_tile(const rr_tile_request *a, const rr_tile_request *b) {
    return a->source.number == b->source.number && a->source.coarse == b->source.coarse;
}

void rr_loader_request(rr_loader *loader, const rr_tile_request *requests, size_t count) {
    pthread_mutex_lock(&loader->lock);
    loader->requests.count = loader->next = 0;
    for (size_t i = 0; i < count; i++) {
        bool begun = loader->building && same_tile(&requests[i], &loader->current);
        for (size_t j = 0; j < loader->results.count; j++)
            begun |= same_tile(&requests[i], &loader->results.items[j].request);
        if (!begun) *RR_PUSH(loader->requests) = requests[i];
    }
    if (count > 0) pthread_cond_broadcast(&loader->changed);
    pthread_mutex_unlock(&loader->lock);
}

bool rr_loader_take(rr_loader *loader, rr_tile_result *result) {
    pthread_mutex_lock(&loader->lock);
    bool ready = loader->results.count > 0;
    if (ready) *result = loader->results.items[--loader->results.count];
    pthread_mutex_unlock(&loader->lock);
    return ready;
}

void rr_loader_hold(rr_loader *loader, bool held) {
    pthread_mutex_lock(&loader->lock);
    loader->held = held;
    while (held && loader->building) pthread_cond_wait(&loader->changed, &loader->lock);
    pthread_cond_broadcast(&loader->changed);
    pthread_mutex_unlock(&loader->lock);
}

void rr_loader_free(rr_loader *loader) {
    pthread_mutex_lock(&loader->lock);
    loader->ending = true;
    pthread_cond_broadcast(&loader->changed);
    pthread_mutex_unlock(&loader->lock);
    pthread_join(loader->thread, NULL);
    for (rr_tile_result left; rr_loader_take(loader, &left);)
        for (int form = 0; form < RR_TILE_FORMS; form++) free(left.tiles[form]);
    pthread_mutex_destroy(&loader->lock);
    pthread_cond_destroy(&loader->changed);
    rr_builder_free(loader->builder);
    free(loader->requests.items);
    free(loader->results.items);
    free(loader);
}
