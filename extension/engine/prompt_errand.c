/* The adviser's brief: one question or one small job. */
#include "postgres.h"

#include "engine/prompt_writer.h"
#include "store/errands.h"
#include "store/records.h"
#include "text/embed.h"

EMBED(summarize_text, "extension/prompts/job_summarize.md");
EMBED(investigate_text, "extension/prompts/job_investigate.md");
EMBED(triage_text, "extension/prompts/job_triage.md");

void write_errand(Writer *writer) {
    const Text tasks[] = {[JOB_ASK] = "Answer the maintainer's question, which is at the end.",
                          [JOB_SUMMARIZE] = summarize_text,
                          [JOB_INVESTIGATE] = investigate_text,
                          [JOB_TRIAGE] = triage_text,
                          [JOB_REBASE] = NULL};

    write_failures(writer);
    write_threads(writer);
    write_data(writer, "Where ship's own work on this stands", status_beside(writer->session));
    write_section(writer, "Your task", tasks[writer->state->errand.job]);
    write_section(writer, "The question", artifact_body(writer->session, "question", ""));
}
