/* A leak adds objects up to the end, and lets go of none. A cache either stops adding or drops its oldest. So
 * the ages of the living objects tell the two apart even where there was only one major GC, and the earlier
 * censuses must agree. */
#include "analysis/leaks.h"

/* One line's objects in one process. */
typedef struct {
    uint32_t group;
    uint64_t first_made; /* 0 if unknown */
    rr_object_site at[RR_TREND_POINTS];
} line_history;

typedef struct {
    const rr_object_census *censuses[RR_TREND_POINTS];
    size_t count;
    RR_ARRAY(line_history) lines;
    rr_map by_group;
} survey;

/* The last one in each sixth of the allocations. Between major GCs, old garbage counts as alive. */
static void pick_censuses(survey *survey, const rr_object_history *history) {
    const rr_object_census *census = history->censuses.items, *last = census + history->censuses.count - 1;
    for (uint64_t part = 1; part < RR_TREND_POINTS; part++) {
        const rr_object_census *picked = NULL;
        for (; census < last && census->moment * RR_TREND_POINTS <= last->moment * part; census++)
            if (census->after_major_gc) picked = census;
        if (picked) survey->censuses[survey->count++] = picked;
    }
    survey->censuses[survey->count++] = last;
}

static line_history *history_of(survey *survey, uint32_t group) {
    size_t place = rr_map_get(&survey->by_group, group);
    if (!place) {
        *RR_PUSH(survey->lines) = (line_history){.group = group};
        rr_map_set(&survey->by_group, group, place = survey->lines.count);
    }
    return &survey->lines.items[place - 1];
}

static void merge(rr_object_site *sum, const rr_object_site *site) {
    sum->oldest = sum->recorded ? RR_MIN(sum->oldest, site->oldest) : site->oldest;
    sum->newest = RR_MAX(sum->newest, site->newest);
    sum->recorded += site->recorded;
    sum->objects += site->objects;
    sum->bytes += site->bytes;
}

/* Since the census before, at a third or more of the pace that would have brought it to its present size. */
static bool kept_pace(const survey *survey, const line_history *line) {
    size_t point = survey->count - 1;
    double now = (double)survey->censuses[point]->moment,
           before = (double)survey->censuses[point - 1]->moment;
    double start = RR_MIN((double)line->first_made, before), bytes = (double)line->at[point].bytes;
    return 3 * (bytes - (double)line->at[point - 1].bytes) * (now - start) > bytes * (now - before);
}

static rr_trend_verdict judge(const survey *survey, const line_history *line) {
    size_t last = survey->count - 1;
    const rr_object_site *now = &line->at[last], *before = last ? &line->at[last - 1] : NULL;
    if (now->recorded < RR_ENOUGH_RECORDED) {
        /* One Array can be a leak. Its room grows in ever longer steps. */
        bool swells = now->recorded == now->objects && last >= 3 && line->at[0].bytes &&
                      line->at[last - 2].bytes > line->at[0].bytes && now->bytes > line->at[last - 2].bytes;
        return swells ? RR_TREND_GROWING : RR_TREND_UNKNOWN;
    }
    uint64_t end = survey->censuses[last]->moment, start = RR_MIN(line->first_made, end), life = end - start;
    if (now->newest < end - life / 5 || (before && !kept_pace(survey, line))) return RR_TREND_STEADY;
    if (life < end / 10) return RR_TREND_UNKNOWN;
    if (now->oldest <= start + life / 4) return RR_TREND_GROWING;
    if (line->first_made) return RR_TREND_STEADY;
    return before && before->recorded && before->oldest == now->oldest ? RR_TREND_GROWING : RR_TREND_UNKNOWN;
}

static void keep_if_worse(rr_trend *kept, const survey *survey, const line_history *line, uint32_t process) {
    rr_trend trend = {judge(survey, line), process, .count = survey->count};
    for (size_t at = 0; at < survey->count; at++) trend.bytes[at] = line->at[at].bytes;
    bool grows = trend.verdict == RR_TREND_GROWING, grew = kept->verdict == RR_TREND_GROWING;
    if (!kept->count || (grows == grew ? trend.bytes[trend.count - 1] > kept->bytes[kept->count - 1] : grows))
        *kept = trend;
}

/* For a process and a group: when it first made an object. */
static rr_map first_moments(rr_leaks *leaks, const rr_objects *objects) {
    rr_map firsts = {0};
    for (size_t at = 0; at < objects->made.count; at++) {
        const rr_object_site *site = &objects->made.items[at];
        if (!site->recorded || objects->processes[site->process].lacks_start) continue;
        uint64_t key = (uint64_t)site->process << 32 | rr_object_group_of(&leaks->alive, site)->id;
        if (!rr_map_get(&firsts, key)) rr_map_set(&firsts, key, site->oldest);
    }
    return firsts;
}

static void survey_process(rr_leaks *leaks, const rr_objects *objects, uint32_t process,
                           const rr_map *firsts) {
    survey survey = {0};
    pick_censuses(&survey, &objects->processes[process]);
    rr_object_groups_add(&leaks->alive, &survey.censuses[survey.count - 1]->sites);
    for (size_t point = 0; point < survey.count; point++) {
        const rr_object_sites *sites = &survey.censuses[point]->sites;
        for (size_t at = 0; at < sites->count; at++) {
            uint32_t group = rr_object_group_of(&leaks->alive, &sites->items[at])->id;
            merge(&history_of(&survey, group)->at[point], &sites->items[at]);
        }
    }
    for (size_t at = 0; at < survey.lines.count; at++) {
        line_history *line = &survey.lines.items[at];
        line->first_made = rr_map_get(firsts, (uint64_t)process << 32 | line->group);
        keep_if_worse(RR_AT(leaks->trends, line->group), &survey, line, process);
    }
    free(survey.lines.items);
    rr_map_free(&survey.by_group);
}

rr_leaks rr_leaks_find(const rr_objects *objects, rr_own_code *own) {
    rr_leaks leaks = {.alive = {objects->trace, own, .by = RR_OBJECTS_BY_LINE}};
    rr_map firsts = first_moments(&leaks, objects);
    for (uint32_t process = 0; process < objects->trace->processes.count; process++)
        if (rr_last_census(objects, process)) survey_process(&leaks, objects, process, &firsts);
    rr_map_free(&firsts);
    rr_object_groups_sort(&leaks.alive);
    return leaks;
}

void rr_leaks_free(rr_leaks *leaks) {
    rr_object_groups_free(&leaks->alive);
    free(leaks->trends.items);
}
