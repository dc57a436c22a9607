/* Takes the values out of an SQL statement, in one pass. Strings, numbers and booleans become "?" and
 * comments are dropped. Where the end of one depends on a server's settings, or on a dialect that is not
 * known, the rest of the statement goes too. */
#ifndef RR_BASE_SQL_H
#define RR_BASE_SQL_H

#include "base/buffer.h"

typedef enum { RR_SQL_UNKNOWN, RR_SQL_SQLITE, RR_SQL_POSTGRESQL, RR_SQL_MYSQL, RR_SQL_SERVER } rr_sql_dialect;

/* By the name of a database adapter, such as "Mysql2". */
rr_sql_dialect rr_sql_dialect_of(const char *adapter);

/* Appends. `sql` is UTF-8, or near it, and may have been cut anywhere. */
void rr_sql_scrub(rr_buffer *out, rr_bytes sql, rr_sql_dialect dialect);

#endif
