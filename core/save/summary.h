/* What the traced program itself says of a trace that it has saved. These need nothing from Ruby. They append
 * text that is fit for a terminal or a log, and append nothing if the file cannot be read or memory runs out.
 */
#ifndef RR_SAVE_SUMMARY_H
#define RR_SAVE_SUMMARY_H

#include "base/buffer.h"

/* The sentence of the unit that the file was saved for. */
void rr_summary_sentence(rr_buffer *out, const char *path);

/* The slowest tests with their sentences, and the lines that cost all tests most. Nothing if no test ran. */
void rr_summary_of_suite(rr_buffer *out, const char *path);

#endif
