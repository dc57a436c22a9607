#include "cli/groups.h"

#include "base/text.h"
#include "cli/terminal.h"

size_t rr_groups_limit(const rr_command *command, const char *value) {
    uint64_t limit = value ? rr_command_number(command, "--limit", value) : RR_GROUPS_DEFAULT;
    return limit ? limit : SIZE_MAX;
}

uint32_t rr_groups_name(const rr_lookup *lookup, uint32_t group) {
    rr_bytes text;
    return rr_count_tree_name(&lookup->counts, group, &text);
}

uint32_t rr_groups_count_site(rr_lookup *lookup, uint32_t parent, uint32_t facet, const rr_span *span) {
    return rr_count_tree_add(&lookup->counts, parent, facet, span->name,
                             rr_lookup_text(lookup, span, "method"));
}

void rr_groups_add_count(rr_lookup *lookup, uint32_t group) {
    rr_command_pass(&lookup->out);
    rr_buffer_printf(&lookup->out, "%9s  ", rr_text_count(rr_count_tree_count(&lookup->counts, group)).text);
}

void rr_groups_add_heading(rr_lookup *lookup, uint32_t group) {
    rr_groups_add_count(lookup, group);
    rr_styled(&lookup->out, RR_STYLE_BOLD, rr_lookup_name(lookup, rr_groups_name(lookup, group))->text);
}

void rr_groups_add_share(rr_lookup *lookup, uint32_t entry) {
    rr_command_pass(&lookup->out);
    rr_buffer_printf(&lookup->out, RR_GROUP_INDENT "%s× ",
                     rr_text_count(rr_count_tree_count(&lookup->counts, entry)).text);
}

void rr_groups_add_site(rr_lookup *lookup, uint32_t entry, uint32_t group, const char *verb) {
    if (rr_count_tree_count(&lookup->counts, entry) == rr_count_tree_count(&lookup->counts, group))
        rr_buffer_string(&lookup->out, RR_GROUP_INDENT);
    else
        rr_groups_add_share(lookup, entry);
    rr_buffer_printf(&lookup->out, "%s at ", verb);
    rr_bytes method;
    uint32_t name = rr_count_tree_name(&lookup->counts, entry, &method);
    rr_lookup_add_site(lookup, name, method);
    rr_buffer_byte(&lookup->out, '\n');
}

void rr_groups_add_chains(rr_lookup *lookup, uint32_t group) {
    size_t count;
    const uint32_t *chains = rr_count_tree_ranked(&lookup->counts, group, RR_FACET_CHAINS, &count);
    size_t shown = lookup->all_frames ? count : RR_MIN(count, (size_t)RR_GROUP_VARIANTS_MOST);
    for (size_t at = 0; at < shown; at++) {
        rr_bytes chain = rr_count_tree_variant(&lookup->counts, chains[at]);
        if (count > 1) {
            rr_groups_add_share(lookup, chains[at]);
            rr_buffer_string(&lookup->out, chain.size ? "called\n" : "with no further callers\n");
        }
        rr_lookup_add_chain(lookup, chain, RR_GROUP_INDENT "  ");
    }
    if (shown < count)
        rr_buffer_printf(&lookup->out, RR_GROUP_INDENT "and by %s other way%s (see --all-frames)\n",
                         rr_text_count(count - shown).text, count - shown == 1 ? "" : "s");
    rr_groups_add_uncounted(lookup, group, RR_FACET_CHAINS, "callers");
}

void rr_groups_add_uncounted(rr_lookup *lookup, uint32_t group, uint32_t facet, const char *variants) {
    uint64_t uncounted = rr_count_tree_uncounted(&lookup->counts, group, facet);
    if (uncounted)
        rr_buffer_printf(&lookup->out, RR_GROUP_INDENT "and %s× with further %s, too many to tell apart\n",
                         rr_text_count(uncounted).text, variants);
}

void rr_groups_add_rest(rr_lookup *lookup, size_t count, size_t limit) {
    if (count > limit)
        rr_buffer_printf(&lookup->out, RR_GROUP_INDENT "and %s more (see --limit)\n",
                         rr_text_count(count - limit).text);
}
