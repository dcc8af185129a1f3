#include "performers.h"

#include "agent/agent.h"
#include "ci/ci.h"
#include "git/git.h"
#include "github/actions.h"
#include "github/chores.h"

const ActionKind performers[] = {
    {"probe", LANE_PROBE, NULL, perform_probes},
    {"recheck", LANE_PROBE, NULL, perform_probes},
    {"inspect", LANE_READ, perform_inspect, NULL},
    {"agent", LANE_AGENT, perform_agent, NULL},
    {"run", LANE_AGENT, perform_run, NULL},
    {"merge_base", LANE_GIT, perform_merge_base, NULL},
    {"carry", LANE_GIT, perform_carry, NULL},
    {"push", LANE_GIT, perform_push, NULL},
    {"patch", LANE_GIT, perform_patch, NULL},
    {"offer", LANE_WRITE, perform_offer, NULL},
    {"rerun", LANE_WRITE, perform_rerun, NULL},
    {"reply", LANE_WRITE, perform_reply, NULL},
    {"request_review", LANE_WRITE, perform_request_review, NULL},
    {"mark_ready", LANE_WRITE, perform_mark_ready, NULL},
    {"open_pr", LANE_WRITE, perform_open_pr, NULL},
    {"dispatch", LANE_WRITE, perform_dispatch, NULL},
    {"merge", LANE_WRITE, perform_merge, NULL},
    {"dequeue", LANE_WRITE, perform_dequeue, NULL},
    {"comment", LANE_POST, perform_comment, NULL},
    {"post", LANE_POST, perform_post, NULL},
    {"authorize", LANE_READ, perform_authorize, NULL},
    {"poll", LANE_READ, perform_poll, NULL},
    {"discover", LANE_READ, perform_discover, NULL},
    {"notify", LANE_READ, perform_notify, NULL},
    {0},
};
