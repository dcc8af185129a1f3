/* Posts that are made once: each is skipped if one by ship's login ends with its marker. */
#ifndef SHIP_GITHUB_POST_H
#define SHIP_GITHUB_POST_H

#include "action.h"

/* Comments on a pull request or ticket. Returns the comment's id. */
json_t *post_comment(Action *action, json_int_t number, const char *body, const char *marker);

/* The same, but a comment that exists is given this body, which must end with the marker. */
json_t *post_or_edit(Action *action, json_int_t number, const char *body, const char *marker);

/* Replaces a comment's body. Returns its id. */
json_t *post_edit(Action *action, json_int_t id, const char *body);

/* Replies in a review thread. Returns the comment's id, or JSON null if the thread is gone. */
json_t *post_in_thread(Action *action, const char *thread, const char *body, const char *marker,
                       bool resolve);

/* Unless a review or a comment has the marker. One with no `comments` is posted as a comment. */
json_t *post_review(Action *action, json_int_t number, json_t *review, const char *marker);

#endif
