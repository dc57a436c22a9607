#include "cli/groups.h"

#include "base/text.h"

size_t rr_groups_limit(const rr_command *command, const char *value) {
    uint64_t limit = value ? rr_command_number(command, "--limit", value) : RR_GROUPS_DEFAULT;
    return limit ? limit : SIZE_MAX;
}

void rr_groups_add_count(rr_inquiry *inquiry, uint64_t count) {
    if (inquiry->out.size >= 1 << 16) rr_command_print(&inquiry->out);
    rr_buffer_printf(&inquiry->out, "%9s  ", rr_text_count(count).text);
}

void rr_groups_add_share(rr_inquiry *inquiry, uint64_t share, uint64_t of) {
    rr_buffer_string(&inquiry->out, RR_GROUP_INDENT);
    if (share != of) rr_buffer_printf(&inquiry->out, "%s× ", rr_text_count(share).text);
}

void rr_groups_add_chains(rr_inquiry *inquiry, rr_tally *tally, uint32_t group) {
    size_t count;
    const uint32_t *chains = rr_tally_ranked(tally, group, RR_FACET_CHAINS, &count);
    size_t shown = inquiry->all_frames ? count : RR_MIN(count, (size_t)RR_GROUP_VARIANTS_MOST);
    for (size_t at = 0; at < shown; at++) {
        rr_bytes chain = rr_tally_key(tally, chains[at]);
        if (count > 1) {
            rr_groups_add_share(inquiry, rr_tally_count(tally, chains[at]), 0);
            rr_buffer_string(&inquiry->out, chain.size ? "called\n" : "with no further callers\n");
        }
        rr_inquiry_add_chain(inquiry, chain, RR_GROUP_INDENT "  ");
    }
    if (shown < count)
        rr_buffer_printf(&inquiry->out, RR_GROUP_INDENT "and by %s other ways (see --all-frames)\n",
                         rr_text_count(count - shown).text);
}

void rr_groups_add_rest(rr_inquiry *inquiry, size_t count, size_t limit) {
    if (count > limit)
        rr_buffer_printf(&inquiry->out, RR_GROUP_INDENT "and %s more (see --limit)\n",
                         rr_text_count(count - limit).text);
}
