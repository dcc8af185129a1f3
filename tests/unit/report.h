/* TAP lines for table-driven tests. */
#ifndef SHIP_TESTS_REPORT_H
#define SHIP_TESTS_REPORT_H

#include <stdbool.h>
#include <stdio.h>

#define EACH(item, table)                                                                          \
    for (__typeof__(&(table)[0]) item = (table);                                                   \
         (item) < (table) + sizeof(table) / sizeof *(table);                                       \
         (item)++) /* NOLINT(bugprone-macro-parentheses) */

static inline void print_on_one_line(const char *text) {
    for (size_t i = 0; text[i] && i < 400; i++)
        printf((unsigned char)text[i] < ' ' ? "\\x%02x" : "%c", (unsigned char)text[i]);
}

/* `got` is shown after a failure. */
static inline void report(bool passed, const char *name, const char *got) {
    printf("%s - ", passed ? "ok" : "not ok");
    print_on_one_line(name);
    if (!passed) {
        printf(" # got: ");
        print_on_one_line(got ? got : "NULL");
    }
    printf("\n");
}

#endif
