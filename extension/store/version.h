/* New files on the server leave each database's tables and functions at their old version. */
#ifndef SHIP_STORE_VERSION_H
#define SHIP_STORE_VERSION_H

/* Whether this database's ship is the library's. If not, it says so at that level. */
bool schema_is_current(int level);

/* The same as an error, and cached. The cache learns of a commit a moment after its rows show. */
void require_current_schema(void);

#endif
