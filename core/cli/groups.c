#include "cli/groups.h"

#include "base/text.h"
#include "cli/terminal.h"

size_t rr_groups_limit(const rr_command *command, const char *value) {
    uint64_t limit = value ? rr_command_number(command, "--limit", value) : RR_GROUPS_DEFAULT;
    return limit ? limit : SIZE_MAX;
}

uint32_t rr_groups_name(const rr_inquiry *inquiry, uint32_t group) {
    rr_bytes text;
    return rr_tally_name(&inquiry->tally, group, &text);
}

uint32_t rr_groups_count_site(rr_inquiry *inquiry, uint32_t parent, uint32_t facet, const rr_span *span) {
    return rr_tally_add(&inquiry->tally, parent, facet, span->name, rr_inquiry_text(inquiry, span, "method"));
}

void rr_groups_add_count(rr_inquiry *inquiry, uint32_t group) {
    rr_command_pass(&inquiry->out);
    rr_buffer_printf(&inquiry->out, "%9s  ", rr_text_count(rr_tally_count(&inquiry->tally, group)).text);
}

void rr_groups_add_heading(rr_inquiry *inquiry, uint32_t group) {
    rr_groups_add_count(inquiry, group);
    rr_styled(&inquiry->out, RR_STYLE_BOLD, rr_inquiry_name(inquiry, rr_groups_name(inquiry, group))->text);
}

void rr_groups_add_share(rr_inquiry *inquiry, uint32_t entry) {
    rr_command_pass(&inquiry->out);
    rr_buffer_printf(&inquiry->out, RR_GROUP_INDENT "%s× ",
                     rr_text_count(rr_tally_count(&inquiry->tally, entry)).text);
}

void rr_groups_add_site(rr_inquiry *inquiry, uint32_t entry, uint32_t group, const char *verb) {
    if (rr_tally_count(&inquiry->tally, entry) == rr_tally_count(&inquiry->tally, group))
        rr_buffer_string(&inquiry->out, RR_GROUP_INDENT);
    else
        rr_groups_add_share(inquiry, entry);
    rr_buffer_printf(&inquiry->out, "%s at ", verb);
    rr_bytes method;
    uint32_t name = rr_tally_name(&inquiry->tally, entry, &method);
    rr_inquiry_add_site(inquiry, name, method);
    rr_buffer_byte(&inquiry->out, '\n');
}

void rr_groups_add_chains(rr_inquiry *inquiry, uint32_t group) {
    size_t count;
    const uint32_t *chains = rr_tally_ranked(&inquiry->tally, group, RR_FACET_CHAINS, &count);
    size_t shown = inquiry->all_frames ? count : RR_MIN(count, (size_t)RR_GROUP_VARIANTS_MOST);
    for (size_t at = 0; at < shown; at++) {
        rr_bytes chain = rr_tally_variant(&inquiry->tally, chains[at]);
        if (count > 1) {
            rr_groups_add_share(inquiry, chains[at]);
            rr_buffer_string(&inquiry->out, chain.size ? "called\n" : "with no further callers\n");
        }
        rr_inquiry_add_chain(inquiry, chain, RR_GROUP_INDENT "  ");
    }
    if (shown < count)
        rr_buffer_printf(&inquiry->out, RR_GROUP_INDENT "and by %s other way%s (see --all-frames)\n",
                         rr_text_count(count - shown).text, count - shown == 1 ? "" : "s");
    rr_groups_add_uncounted(inquiry, group, RR_FACET_CHAINS, "callers");
}

void rr_groups_add_uncounted(rr_inquiry *inquiry, uint32_t group, uint32_t facet, const char *variants) {
    uint64_t uncounted = rr_tally_uncounted(&inquiry->tally, group, facet);
    if (uncounted)
        rr_buffer_printf(&inquiry->out, RR_GROUP_INDENT "and %s× with further %s, too many to tell apart\n",
                         rr_text_count(uncounted).text, variants);
}

void rr_groups_add_rest(rr_inquiry *inquiry, size_t count, size_t limit) {
    if (count > limit)
        rr_buffer_printf(&inquiry->out, RR_GROUP_INDENT "and %s more (see --limit)\n",
                         rr_text_count(count - limit).text);
}
