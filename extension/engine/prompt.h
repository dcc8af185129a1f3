/* What an agent is told: its role's text, its task's, and the evidence, fenced as data. */
#ifndef SHIP_ENGINE_PROMPT_H
#define SHIP_ENGINE_PROMPT_H

#include "engine/step.h"

typedef struct Prompt {
    Text text, schema, preview_url;
    Text requests; /* what people asked for, oldest first */
} Prompt;

/* The step is the probe that decided on the run. */
Prompt write_prompt(const Step *step);

#endif
