/* The arguments of a reply: the round's answers, each with the marker that finds it again. */
#include "postgres.h"

#include "engine/orders.h"
#include "engine/voice.h"
#include "facts/probe.h"

#define SHARED_POST_BYTES 48000

static void put_reply(Document *args, Text thread, Text body, const Answer *last) {
    open_object(args, NULL);
    put_text_if_any(args, "thread", thread);
    put_text(args, "body", body);
    put_text(args, "marker", reply_marker(last->through, last->edited_at));
    put_flag(args, "resolve", !blank(thread) && last->fixed && !last->stays_open);
    close_object(args);
}

/* The conversation has no threads, so its answers share one comment, which names each remark. */
void put_replies(Document *args, const Session *session) {
    const State *state = &session->state;
    const Answer *last = NULL;
    Text shared = "";
    Text markers = "";
    int sharers = 0;

    EACH (answer, state->unsent)
        sharers += answer->in_conversation;
    open_array(args, "replies");
    EACH (answer, state->unsent) {
        Text marker = reply_marker(answer->through, answer->edited_at);

        if (answer->in_conversation) {
            shared = psprintf("%s**To `%s`:**\n\n%s\n\n", shared, answer->author ?: "the reviewer",
                              reply_body(session, answer,
                                         least(POST_BYTES, SHARED_POST_BYTES / Max(sharers, 1))));
            markers = psprintf("%s\n%s", markers, marker);
            last = answer;
        } else {
            put_reply(args, answer->thread,
                      psprintf("%s\n\n%s", reply_body(session, answer, POST_BYTES), marker),
                      answer);
        }
    }
    if (last != NULL)
        put_reply(args, NULL, psprintf("%s%s", shared, markers + 1), last);
    close_array(args);
}
