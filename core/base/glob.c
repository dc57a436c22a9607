/* The pattern becomes a list of steps, and all the steps that the path so far can reach advance together, so
 * nothing is ever tried twice. */
#include "base/glob.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/text.h"

typedef enum { LITERAL, ONE, SET, STAR, ANYTHING, MAYBE_FOLDERS, OPEN, COMMA, CLOSE, END } step_type;

typedef struct {
    step_type type;
    uint32_t character;
    rr_bytes set;   /* what stands between the brackets */
    size_t link;    /* OPEN and COMMA: the group's next COMMA or its CLOSE */
    bool now, next; /* reached before, and after, the current character */
} step;

typedef struct {
    size_t open, last;
} group;

typedef struct {
    RR_ARRAY(step) steps;
    RR_ARRAY(group) groups;
} program;

/* A byte that is not UTF-8 is a character of its own, outside Unicode. */
static uint32_t take(rr_bytes *text) {
    uint32_t character;
    size_t size = rr_utf8_next(*text, &character);
    if (size == 0) character = 0x110000U + text->data[size++];
    *text = (rr_bytes){text->data + size, text->size - size};
    return character;
}

static bool skip(rr_bytes *text, char wanted) {
    if (text->size == 0 || text->data[0] != (uint8_t)wanted) return false;
    take(text);
    return true;
}

static uint32_t take_quoted(rr_bytes *text) {
    if (text->size > 1) skip(text, '\\');
    return take(text);
}

static bool take_set(rr_bytes *glob, rr_bytes *set) {
    rr_bytes rest = *glob;
    if (!skip(&rest, '!')) skip(&rest, '^');
    while (rest.size) {
        take_quoted(&rest);
        if (!skip(&rest, ']')) continue;
        *set = (rr_bytes){glob->data, glob->size - rest.size - 1};
        *glob = rest;
        return true;
    }
    return false;
}

static bool in_set(rr_bytes set, uint32_t character) {
    bool negated = skip(&set, '!') || skip(&set, '^');
    while (set.size) {
        uint32_t low = take_quoted(&set);
        uint32_t high = set.size > 1 && skip(&set, '-') ? take_quoted(&set) : low;
        if (character >= low && character <= high) return !negated;
    }
    return negated;
}

static step *add(program *program, step_type type, uint32_t character) {
    step *added = RR_PUSH(program->steps);
    *added = (step){.type = type, .character = character};
    return added;
}

static bool at_start_of_part(const program *program) {
    if (program->steps.count == 0) return true;
    const step *last = &program->steps.items[program->steps.count - 1];
    return last->character == '/' || last->type == OPEN || last->type == COMMA;
}

static void add_stars(program *program, rr_bytes *glob) {
    bool doubled = false;
    while (skip(glob, '*')) doubled = true;
    bool whole = doubled && at_start_of_part(program);
    if (whole && skip(glob, '/')) {
        add(program, MAYBE_FOLDERS, 0);
        add(program, ANYTHING, 0);
        add(program, LITERAL, '/');
        return;
    }
    bool last = glob->size == 0 || (program->groups.count && strchr(",}", glob->data[0]));
    add(program, whole && last ? ANYTHING : STAR, 0);
}

static void add_to_group(program *program, step_type type, uint32_t character) {
    group *innermost = &program->groups.items[program->groups.count - 1];
    program->steps.items[innermost->last].link = program->steps.count;
    innermost->last = program->steps.count;
    add(program, type, character);
    if (type == CLOSE) program->groups.count--;
}

static void compile(program *program, rr_bytes glob) {
    while (glob.size) {
        bool quoted = glob.data[0] == '\\';
        uint32_t character = take_quoted(&glob);
        uint32_t sign = quoted ? 0 : character;
        rr_bytes set;
        if (sign == '*') {
            add_stars(program, &glob);
        } else if (sign == '[' && take_set(&glob, &set)) {
            add(program, SET, 0)->set = set;
        } else if (sign == '{') {
            *RR_PUSH(program->groups) = (group){program->steps.count, program->steps.count};
            add(program, OPEN, character);
        } else if ((sign == ',' || sign == '}') && program->groups.count) {
            add_to_group(program, sign == ',' ? COMMA : CLOSE, character);
        } else {
            add(program, sign == '?' ? ONE : LITERAL, character);
        }
    }
    add(program, END, 0);
    for (size_t unclosed = 0; unclosed < program->groups.count; unclosed++) {
        size_t at = program->groups.items[unclosed].open;
        do program->steps.items[at].type = LITERAL;
        while ((at = program->steps.items[at].link));
    }
}

/* Takes the moves that use up no character. They all lead forward, so one pass finds them. */
static void spread(step *steps, size_t count) {
    for (size_t at = 0; at < count; at++) {
        step *here = &steps[at];
        here->now = here->next;
        here->next = false;
        if (!here->now || here->type <= SET || here->type == END) continue;
        steps[here->type == COMMA ? here->link : at + 1].next = true;
        if (here->type == MAYBE_FOLDERS) steps[at + 3].next = true;
        if (here->type != OPEN) continue;
        for (size_t comma = here->link; steps[comma].type == COMMA; comma = steps[comma].link)
            steps[comma + 1].next = true;
    }
}

static bool advance(step *steps, size_t count, uint32_t character) {
    bool alive = false;
    for (step *here = steps; here < steps + count; here++) {
        if (!here->now) continue;
        bool in_name = character != '/';
        if (here->type == ANYTHING || (here->type == STAR && in_name))
            alive = here->next = true;
        else if ((here->type == LITERAL && here->character == character) || (here->type == ONE && in_name) ||
                 (here->type == SET && in_name && in_set(here->set, character)))
            alive = here[1].next = true;
    }
    return alive;
}

bool rr_glob_match(const char *glob, const char *path) {
    /* Most globs are a folder and all that is below it, and need no program. */
    size_t plain = strcspn(glob, "*?[{\\");
    if (strncmp(glob, path, plain) != 0) return false;
    if (plain && glob[plain - 1] == '/' && path[plain] && strchr(path, '\0')[-1] != '/' &&
        !strstr(path + plain - 1, "//") &&
        (strcmp(glob + plain, "**") == 0 || strcmp(glob + plain, "**/*") == 0))
        return true;

    program program = {0};
    compile(&program, rr_bytes_of(glob));
    step *steps = program.steps.items;
    size_t count = program.steps.count;
    steps[0].next = true;
    spread(steps, count);
    bool alive = true;
    for (rr_bytes rest = rr_bytes_of(path); rest.size && alive;) {
        alive = advance(steps, count, take(&rest));
        spread(steps, count);
    }
    bool matched = steps[count - 1].now;
    free(steps);
    free(program.groups.items);
    return matched;
}

static const char *without_dot(const char *path) {
    while (strncmp(path, "./", 2) == 0) path += 2;
    return path;
}

bool rr_glob_match_file(const char *glob, const char *path, const char *folder) {
    glob = without_dot(glob);
    /* A path like "<internal:kernel>" or "(eval)" names no file, and so lies in no folder. */
    if (!path[0] || path[0] == '<' || path[0] == '(') return path[0] && rr_glob_match(glob, path);
    rr_buffer absolute = {0};
    if (!rr_path_is_absolute(path)) rr_buffer_printf(&absolute, "%s/%s", folder, without_dot(path));
    const char *whole = rr_path_is_absolute(path) ? path : rr_buffer_terminated(&absolute);
    size_t size = strlen(folder);
    bool found = rr_glob_match(glob, whole) || (strncmp(whole, folder, size) == 0 && whole[size] == '/' &&
                                                rr_glob_match(glob, whole + size + 1));
    rr_buffer_free(&absolute);
    return found;
}
