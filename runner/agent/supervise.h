/* Runs one sandbox to its end. Afterwards nothing in it is alive. */
#ifndef SHIP_AGENT_SUPERVISE_H
#define SHIP_AGENT_SUPERVISE_H

#include "agent/capture.h"
#include "agent/proxy.h"
#include "agent/relay.h"
#include "agent/transcript.h"
#include "agent/usage.h"
#include "process.h"

typedef enum Cause {
    ENDED_ITSELF,
    ENDED_UNSTARTED, /* the sandbox did not come up */
    ENDED_BY_CANCEL,
    ENDED_BY_DEADLINE,
    ENDED_BY_RELAY,
    ENDED_BY_EXCESS
} Cause;

typedef struct Ending {
    Cause cause;
    int code;
    char excess[128];
} Ending;

typedef struct Supervision {
    Action *action;
    Transcript *transcript;
    Allowance allowance;
    gint64 deadline;  /* monotonic */
    Relay *relay;     /* may be NULL */
    Capture *capture; /* if not NULL, it too gets the output */
    Proxy *proxy;     /* if not NULL, each host that it refuses is named in the transcript */
} Supervision;

/* The command is bubblewrap, with --info-fd 3, running launch.sh. */
Ending supervise(const Supervision *supervision, Invocation command);

#endif
