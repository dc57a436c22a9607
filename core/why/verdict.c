#include "why/verdict.h"

#include "analysis/describe.h"
#include "base/text.h"
#include "why/position.h"

enum {
    FEWEST_REPEATS = 5,
    SLOW_QUERY_NS = 10000000,
    MOST_OVERHEAD_NS =
        3000000, /* around one repeat, where the line's other queries may have caused the rest */
};

static bool is_most(int64_t part, int64_t whole) {
    return (double)part >= 0.6 * (double)whole;
}

static rr_ledger_entry *add_to(rr_ledger *ledger, rr_reason reason, uint32_t subject, uint32_t site,
                               const rr_ledger_entry *more) {
    rr_ledger_entry *entry = rr_ledger_at(ledger, reason, subject, site);
    if (more->aside && (!entry->aside || more->longest_ns > entry->longest_ns)) entry->aside = more->aside;
    entry->ns += more->ns;
    entry->count += more->count;
    entry->database_ns += more->database_ns;
    entry->longest_ns = RR_MAX(entry->longest_ns, more->longest_ns);
    rr_why_periods_add_all(&entry->periods, &more->periods);
    return entry;
}

static rr_name name_of(rr_vocabulary *words, uint32_t site) {
    const rr_file_site *file = rr_vocabulary_file(words, site);
    if (site && !file) return words->trace->names.items[site - 1];
    return (rr_name){RR_KIND_FRAME, 0, "", rr_vocabulary_string(words, file ? file->path : 0)};
}

/* A line has a name for its method and one for each block on it, and a template a site for each render. */
static rr_ledger by_line(const rr_ledger *ledger, rr_vocabulary *words) {
    rr_ledger merged = {0};
    rr_interner lines = {0};
    RR_ARRAY(uint32_t) sites = {0};
    rr_buffer line = {0};
    for (size_t at = 0; at < ledger->entries.count; at++) {
        const rr_ledger_entry *entry = &ledger->entries.items[at];
        uint32_t site = entry->site;
        for (const rr_file_site *file; (file = rr_vocabulary_file(words, site)) && !file->path;)
            site = file->outer;
        bool wraps = rr_map_get(&ledger->wrappers, site);
        if (wraps) site = 0;
        rr_name name = name_of(words, site);
        line.size = 0;
        rr_buffer_string(&line, name.path);
        rr_buffer_byte(&line, '\0');
        rr_buffer_varint(&line, (uint64_t)name.line * 2 + (name.kind == RR_KIND_FRAME));
        if (name.kind != RR_KIND_FRAME) rr_buffer_string(&line, name.text);
        uint32_t id = rr_intern(&lines, rr_buffer_bytes(&line));
        if (!*RR_AT(sites, id)) sites.items[id] = site;
        bool named = !wraps || entry->reason != RR_REASON_CPU;
        add_to(&merged, entry->reason, named ? entry->subject : 0, sites.items[id], entry);
    }
    rr_buffer_free(&line);
    free(sites.items);
    rr_interner_free(&lines);
    return merged;
}

static rr_reason reason_for_query(const rr_ledger_entry *entry) {
    bool one_is_most = entry->longest_ns >= SLOW_QUERY_NS && is_most(entry->longest_ns, entry->ns);
    if (entry->count >= FEWEST_REPEATS && entry->subject && !one_is_most) return RR_REASON_REPEATED_QUERY;
    return entry->longest_ns >= SLOW_QUERY_NS ? RR_REASON_SLOW_QUERY : RR_REASON_QUERIES;
}

/* Building a query and its records often takes longer than the database does, and goes with the repeats. */
static void judge_queries(rr_ledger *ledger) {
    rr_map queries = {0}, overhead = {0}, taken = {0};
    rr_ledger_entry *entries = ledger->entries.items;
    for (size_t at = 0; at < ledger->entries.count; at++) {
        uint32_t site = entries[at].site;
        if (entries[at].reason == RR_REASON_QUERIES)
            rr_map_set(&queries, site, rr_map_get(&queries, site) + entries[at].count);
        if (site)
            rr_map_set(&overhead, site, rr_map_get(&overhead, site) + (uint64_t)entries[at].database_ns);
    }
    for (size_t at = 0; at < ledger->entries.count; at++) {
        rr_ledger_entry *entry = &entries[at];
        if (entry->reason == RR_REASON_QUERIES) entry->reason = reason_for_query(entry);
        if (entry->reason != RR_REASON_REPEATED_QUERY) continue;
        uint64_t each = rr_map_get(&overhead, entry->site) / rr_map_get(&queries, entry->site);
        bool alone = entry->count >= rr_map_get(&queries, entry->site);
        uint64_t ns = (alone ? each : RR_MIN(each, MOST_OVERHEAD_NS)) * entry->count;
        entry->ns += (int64_t)ns;
        rr_map_set(&taken, entry->site, rr_map_get(&taken, entry->site) + ns);
    }
    for (size_t at = 0; at < ledger->entries.count; at++) {
        uint64_t owed = rr_map_get(&taken, entries[at].site),
                 ns = RR_MIN(owed, (uint64_t)entries[at].database_ns);
        entries[at].ns -= (int64_t)ns;
        rr_map_set(&taken, entries[at].site, owed - ns);
    }
    rr_map_free(&queries);
    rr_map_free(&overhead);
    rr_map_free(&taken);
}

/* Entries that make one finding, and the largest of them. */
typedef struct {
    rr_ledger sums;
    RR_ARRAY(const rr_ledger_entry *) largest;
} entry_groups;

static void add_to_group(entry_groups *groups, uint32_t subject, uint32_t site,
                         const rr_ledger_entry *entry) {
    const rr_ledger_entry *sum = add_to(&groups->sums, entry->reason, subject, site, entry);
    size_t at = (size_t)(sum - groups->sums.entries.items);
    const rr_ledger_entry **largest = RR_AT(groups->largest, at);
    if (!*largest || entry->ns > (*largest)->ns) *largest = entry;
}

static void free_groups(entry_groups *groups) {
    rr_ledger_free(&groups->sums);
    free((void *)groups->largest.items);
}

static char *copy(const char *text) {
    return rr_copy(text, strlen(text));
}

static void add_finding(rr_findings *findings, rr_vocabulary *words, rr_ledger_entry *sum,
                        const char *subject, uint32_t site) {
    rr_name name = name_of(words, site);
    rr_buffer place = {0};
    rr_describe_short_place(&place, words->trace, &name);
    rr_buffer_terminated(&place);
    /* A template's method has a made-up name, and a line before its first. */
    bool template = name.kind != RR_KIND_FRAME && strstr(name.text, "#_") && strstr(name.text, "__") &&
                    !strstr(name.path, ".rb");
    if (template && name.line) *strrchr((char *)place.data, ':') = '\0';
    const char *method = template ? "" : rr_method_around(name.text);
    if (sum->reason == RR_REASON_CPU && !subject[0])
        subject = method[0] && method[0] != '<' ? method : site ? "the code" : "";
    *RR_PUSH(*findings) = (rr_finding){.reason = sum->reason,
                                       .ns = sum->ns,
                                       .count = RR_MAX(sum->count, 1),
                                       .subject = copy(subject),
                                       .aside = copy(rr_vocabulary_string(words, sum->aside)),
                                       .path = copy(name.path),
                                       .place = (char *)place.data,
                                       .method = copy(method),
                                       .source = copy(""),
                                       .line = template ? 0 : name.line,
                                       .defined = name.kind != RR_KIND_FRAME,
                                       .periods = sum->periods};
    sum->periods = (rr_why_periods){0};
}

static void add_gvl(rr_findings *findings, rr_vocabulary *words, rr_ledger_entry *sum,
                    const rr_ledger_entry *site, uint32_t holder) {
    rr_buffer subject = {0};
    bool known = site->subject && site->ns >= sum->ns / 4;
    if (known) {
        if (is_most(site->ns, sum->ns))
            rr_buffer_string(&subject, site->ns / 19 >= sum->ns / 20 ? "" : "mostly ");
        else
            rr_buffer_printf(&subject, "%s of it ", rr_text_duration(site->ns).text);
        const char *method = rr_method_around(name_of(words, site->site).text);
        rr_buffer_printf(&subject, "while %s ran%s%s", rr_vocabulary_string(words, site->subject),
                         method[0] ? " " : "", method);
    } else if (holder) {
        rr_buffer_printf(&subject, "held longest by %s", rr_vocabulary_string(words, holder));
    }
    add_finding(findings, words, sum, rr_buffer_terminated(&subject), known ? site->site : 0);
    rr_buffer_free(&subject);
}

/* The site that allocated most, if it stands out. */
static uint32_t allocator_in(const rr_ledger *ledger) {
    const rr_ledger_entry *most = NULL;
    double all = 0;
    for (size_t at = 0; at < ledger->entries.count; at++) {
        const rr_ledger_entry *entry = &ledger->entries.items[at];
        if (entry->reason != RR_REASON_GC_ALLOCATED) continue;
        all += (double)entry->count;
        if (!most || entry->count > most->count) most = entry;
    }
    return most && (double)most->count >= all / 3 ? most->site : 0;
}

static void add_gc(rr_findings *findings, rr_vocabulary *words, rr_ledger_entry *sum,
                   const rr_ledger_entry *site, uint32_t allocator) {
    rr_buffer subject = {0};
    bool most = is_most(site->ns, sum->ns);
    if (most && site->subject)
        rr_buffer_printf(&subject, "run by %s", rr_vocabulary_string(words, site->subject));
    if (allocator) sum->reason = RR_REASON_GC_ALLOCATED;
    add_finding(findings, words, sum, rr_buffer_terminated(&subject),
                allocator ? allocator
                : most    ? site->site
                          : 0);
    rr_buffer_free(&subject);
}

static uint32_t longest_holder(const rr_ledger *ledger) {
    rr_map totals = {0};
    uint32_t longest = 0;
    for (size_t at = 0; at < ledger->entries.count; at++) {
        const rr_ledger_entry *entry = &ledger->entries.items[at];
        if (!entry->subject || (entry->reason != RR_REASON_GVL && entry->reason != RR_REASON_GVL_INFERRED))
            continue;
        uint64_t total = rr_map_get(&totals, entry->subject) + (uint64_t)entry->ns;
        rr_map_set(&totals, entry->subject, total);
        if (total > rr_map_get(&totals, longest)) longest = entry->subject;
    }
    rr_map_free(&totals);
    return longest;
}

static bool is_shared(rr_reason reason) {
    return reason == RR_REASON_GC || reason == RR_REASON_GVL || reason == RR_REASON_GVL_INFERRED;
}

/* There is one finding for GC and one for the GVL, with the site that had most of it. */
static void add_shared(rr_findings *findings, rr_vocabulary *words, entry_groups *by_site,
                       const rr_ledger *ledger) {
    entry_groups all = {0};
    for (size_t at = 0; at < by_site->sums.entries.count; at++) {
        rr_ledger_entry *sum = &by_site->sums.entries.items[at];
        if (!is_shared(sum->reason)) continue;
        sum->subject = by_site->largest.items[at]->subject;
        add_to_group(&all, 0, 0, sum);
    }
    for (size_t at = 0; at < all.sums.entries.count; at++) {
        rr_ledger_entry *sum = &all.sums.entries.items[at];
        if (sum->reason == RR_REASON_GC)
            add_gc(findings, words, sum, all.largest.items[at], allocator_in(ledger));
        else
            add_gvl(findings, words, sum, all.largest.items[at], longest_holder(ledger));
    }
    free_groups(&all);
}

rr_findings rr_verdict(const rr_ledger *ledger, rr_vocabulary *words) {
    rr_ledger merged = by_line(ledger, words);
    judge_queries(&merged);
    entry_groups groups = {0};
    for (size_t at = 0; at < merged.entries.count; at++) {
        const rr_ledger_entry *entry = &merged.entries.items[at];
        rr_reason reason = entry->reason;
        bool by_subject = (reason == RR_REASON_LOAD && entry->subject) || reason == RR_REASON_INITIALIZER;
        bool by_both = reason <= RR_REASON_SLOW_QUERY || reason == RR_REASON_HTTP ||
                       (!entry->site && reason == RR_REASON_CPU);
        if (entry->ns > 0)
            add_to_group(&groups, by_subject || by_both ? entry->subject : 0, by_subject ? 0 : entry->site,
                         entry);
    }
    rr_findings findings = {0};
    for (size_t at = 0; at < groups.sums.entries.count; at++) {
        rr_ledger_entry *sum = &groups.sums.entries.items[at];
        const rr_ledger_entry *largest = groups.largest.items[at];
        bool most = is_most(largest->ns, sum->ns);
        if (!is_shared(sum->reason))
            add_finding(&findings, words, sum,
                        rr_vocabulary_string(words, most ? largest->subject : sum->subject),
                        most ? largest->site : sum->site);
    }
    add_shared(&findings, words, &groups, &merged);
    free_groups(&groups);
    rr_ledger_free(&merged);
    rr_findings_sort(&findings);
    return findings;
}

rr_findings rr_verdict_lines(const rr_findings *findings) {
    rr_findings lines = {0};
    rr_interner places = {0};
    for (size_t at = 0; at < findings->count; at++) {
        const rr_finding *finding = &findings->items[at];
        if (!finding->place[0]) continue;
        uint32_t id = rr_intern(&places, rr_bytes_of(finding->place));
        if (id >= lines.count)
            *RR_PUSH(lines) = rr_finding_copy(finding);
        else
            lines.items[id].ns += finding->ns;
    }
    rr_interner_free(&places);
    rr_findings_sort(&lines);
    return lines;
}

void rr_verdict_join_methods(rr_findings *findings) {
    typedef struct {
        size_t first; /* counted from 1 */
        int64_t ns, first_ns;
    } method_total;
    RR_ARRAY(method_total) totals = {0};
    uint32_t *methods = rr_alloc(findings->count * sizeof *methods);
    rr_interner keys = {0};
    rr_buffer key = {0};
    for (size_t at = 0; at < findings->count; at++) {
        const rr_finding *finding = &findings->items[at];
        if (finding->reason != RR_REASON_CPU || !finding->line || finding->method[0] == '<') continue;
        key.size = 0;
        rr_buffer_printf(&key, "%s\n%s", finding->path, finding->method);
        methods[at] = 1 + rr_intern(&keys, rr_buffer_bytes(&key));
        method_total *total = RR_AT(totals, methods[at]);
        if (!total->first) *total = (method_total){at + 1, .first_ns = finding->ns};
        total->ns += finding->ns;
    }
    for (size_t at = 0; at < findings->count; at++) {
        const method_total *total = methods[at] ? &totals.items[methods[at]] : NULL;
        if (!total || is_most(total->first_ns, total->ns) || total->first == at + 1) continue;
        rr_finding *first = &findings->items[total->first - 1], *other = &findings->items[at];
        free(first->subject);
        first->subject = copy(first->method);
        first->spread = true;
        first->ns += other->ns;
        other->ns = 0;
        rr_why_periods_add_all(&first->periods, &other->periods);
    }
    rr_findings_sort(findings);
    while (findings->count && findings->items[findings->count - 1].ns == 0)
        rr_finding_free(&findings->items[--findings->count]);
    rr_buffer_free(&key);
    rr_interner_free(&keys);
    free(methods);
    free(totals.items);
}
