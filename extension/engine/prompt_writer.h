/* What the parts of a prompt share. */
#ifndef SHIP_ENGINE_PROMPT_WRITER_H
#define SHIP_ENGINE_PROMPT_WRITER_H

#include "engine/step.h"

#define BLOCK_BYTES 65536

typedef struct Writer {
    const Step *step;
    const Session *session;
    const State *state;
    StringInfoData text, requests;
} Writer;

/* Each writes nothing if the body is blank. Data is fenced, so that it cannot pass for a rule. */
void write_section(Writer *writer, Text heading, Text body);
void write_data(Writer *writer, Text heading, Text body);

void write_findings(Writer *writer, Role critic, Text heading);

/* prompt_builder.c */
void write_builders_task(Writer *writer);
void write_builder_evidence(Writer *writer);
void write_failures(Writer *writer);

/* prompt_errand.c */
void write_errand(Writer *writer);

/* prompt_remarks.c */
void write_subject(Writer *writer);
void write_discussions(Writer *writer);
void write_threads(Writer *writer);

#endif
