/*
 * The little of a backend that extension/facts needs, so that it can be fuzzed outside one. Each
 * palloc is a malloc, so that ASan sees its edges.
 */
#ifndef SHIP_FUZZ_SERVER_H
#define SHIP_FUZZ_SERVER_H

#include <setjmp.h>

/* Where jsonb_in goes when it refuses a text. */
extern jmp_buf server_refusal;

/* Frees all that was allocated, as the end of a transaction does. */
void server_reset(void);

/* The linker puts this in place of the server's functions that no input should reach. */
void server_unreached(void);

#endif
