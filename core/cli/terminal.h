/* What stdout can show: its width, and a little colour unless NO_COLOR is set. */
#ifndef RR_CLI_TERMINAL_H
#define RR_CLI_TERMINAL_H

#include "base/buffer.h"

/* 0 if stdout is no terminal. */
size_t rr_terminal_width(void);

typedef enum { RR_STYLE_PLAIN, RR_STYLE_BOLD, RR_STYLE_DIM } rr_text_style;

/* These append nothing unless stdout takes colour. */
void rr_style_begin(rr_buffer *out, rr_text_style style);
void rr_style_end(rr_buffer *out, rr_text_style style);

/* Appends `text`, escaped, in that style. */
void rr_styled(rr_buffer *out, rr_text_style style, const char *text);

#endif
