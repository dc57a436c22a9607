#include "timeline/loader.h"

enum { FINE_BARS = 4096, MOST_WAITING = 32 };

struct rr_loader {
    rr_builder *builder;
    rr_wake wake;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    RR_ARRAY(rr_order) orders;
    size_t next;
    RR_ARRAY(rr_delivery) deliveries;
    rr_order in_hand;
    bool building, held, ending;
};

void rr_order_fill(rr_builder *builder, const rr_order *order, rr_delivery *delivery) {
    *delivery = (rr_delivery){.order = *order};
    rr_tile *tile = rr_builder_build(builder, &order->recipe, &delivery->problem);
    if (order->recipe.coarse) {
        delivery->tiles[RR_TILE_COARSE] = tile;
        return;
    }
    rr_tile *fine = rr_tile_merge(rr_builder_draft(builder), &(const rr_tile *){tile}, 1, FINE_BARS);
    delivery->tiles[RR_TILE_FINE] = fine;
    if (fine->grain > order->grain)
        delivery->tiles[RR_TILE_EXACT] = tile;
    else
        free(tile);
}

static void *run(void *context) {
    rr_loader *l = context;
    pthread_mutex_lock(&l->lock);
    while (!l->ending) {
        if (l->held || l->next == l->orders.count || l->deliveries.count >= MOST_WAITING) {
            pthread_cond_wait(&l->changed, &l->lock);
            continue;
        }
        l->in_hand = l->orders.items[l->next++];
        l->building = true;
        pthread_mutex_unlock(&l->lock);
        rr_delivery delivery;
        rr_order_fill(l->builder, &l->in_hand, &delivery);
        pthread_mutex_lock(&l->lock);
        *RR_PUSH(l->deliveries) = delivery;
        l->building = false;
        pthread_cond_broadcast(&l->changed);
        if (l->deliveries.count == 1) l->wake();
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

static bool same_tile(const rr_order *a, const rr_order *b) {
    return a->recipe.number == b->recipe.number && a->recipe.coarse == b->recipe.coarse;
}

void rr_loader_order(rr_loader *loader, const rr_order *orders, size_t count) {
    pthread_mutex_lock(&loader->lock);
    loader->orders.count = loader->next = 0;
    for (size_t i = 0; i < count; i++) {
        bool begun = loader->building && same_tile(&orders[i], &loader->in_hand);
        for (size_t j = 0; j < loader->deliveries.count; j++)
            begun |= same_tile(&orders[i], &loader->deliveries.items[j].order);
        if (!begun) *RR_PUSH(loader->orders) = orders[i];
    }
    if (count > 0) pthread_cond_broadcast(&loader->changed);
    pthread_mutex_unlock(&loader->lock);
}

bool rr_loader_take(rr_loader *loader, rr_delivery *delivery) {
    pthread_mutex_lock(&loader->lock);
    bool ready = loader->deliveries.count > 0;
    if (ready) *delivery = loader->deliveries.items[--loader->deliveries.count];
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
    for (rr_delivery left; rr_loader_take(loader, &left);)
        for (int form = 0; form < RR_TILE_FORMS; form++) free(left.tiles[form]);
    pthread_mutex_destroy(&loader->lock);
    pthread_cond_destroy(&loader->changed);
    rr_builder_free(loader->builder);
    free(loader->orders.items);
    free(loader->deliveries.items);
    free(loader);
}
