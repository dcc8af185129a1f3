/* What ci.c, which reads GitHub Actions, shares with other_checks.c. */
#ifndef SHIP_FACTS_CI_READER_H
#define SHIP_FACTS_CI_READER_H

#include "facts/inspection.h"

typedef struct Reader {
    CiEvidence ci;
    Artifacts *excerpts;
    Text workflow; /* the file of the run that is being read, if the runner sent it */
} Reader;

/* ci.c. Each gives the finding its cause and its signature, and keeps its excerpt and its link. */
void sign_by_log(Reader *reader, Finding *finding, Text base64);
void sign_by_words(Reader *reader, Finding *finding, Text words);

/* One short line, for a sentence to a person. */
Text quotable(Text words);
/* NULL unless it is a plain web address. */
Text link_at(Json subject, const char *path);

/* other_checks.c */
void read_check(Reader *reader, Json check);
void read_status(Reader *reader, Json status);

#endif
