-- Scores the logs and runs under :data, and fails if any falls short.
CREATE TEMP TABLE readings AS
SELECT entry->>'file' AS file, entry, reading.*
FROM string_to_table(trim(pg_read_file(:'data' || '/logs/index.jsonl'), E'\n'), E'\n') line,
     LATERAL (SELECT line::jsonb AS entry) parsed,
     ship_read_log(pg_read_binary_file(:'data' || '/logs/' || (entry->>'file'))) reading;

-- Each recording with what its index says happened. Those of jobs alone get a run that failed.
CREATE TEMP TABLE recordings AS
SELECT file, expected, annotated, pg_read_file(:'data' || '/actions/' || file || '.json')::jsonb AS reply,
       pg_read_file(:'data' || '/actions/' || split_part(file, '.', 1) || '.annotations.json', 0, 1000000, true)::jsonb AS notes
FROM (VALUES
    ('awaiting-approval.runs', 'needs_approval', NULL),
    ('cancelled-by-request.run', 'untested', NULL),
    ('failed-step.job', 'failed', NULL),
    ('lost-runner-1.jobs', 'untested', '81948748273'),
    ('lost-runner-2.job', 'untested', '87583325043'),
    ('never-ran.jobs', 'billing', '63730323137'),
    ('startup-failure.runs', 'bad_workflow', NULL),
    ('stuck-after-passing.jobs', 'untested', NULL),
    ('timed-out-1.jobs', 'timed_out', '94981012788'),
    ('timed-out-2.jobs', 'untested', NULL)
) AS labels(file, expected, annotated);

CREATE TEMP TABLE checks AS
SELECT 'facts' AS measure, file, spellings->>0 AS subject,
       EXISTS (SELECT FROM jsonb_array_elements_text(spellings) s WHERE strpos(excerpt, s) > 0) AS passed
FROM readings, jsonb_array_elements(entry->'must_contain') spellings
UNION ALL
SELECT 'causes', file, cause, cause = entry->>'cause' FROM readings WHERE entry->>'cause' IS NOT NULL
UNION ALL
SELECT 'signatures', a.file, b.file, (a.signature = b.signature) = (a.entry->>'pair' LIKE 'same%')
FROM readings a JOIN readings b
  ON (a.entry->>'pair' LIKE 'same%' AND a.entry->'pair' = b.entry->'pair' AND a.file < b.file)
  OR a.entry->>'pair' || '.log' = 'differs-from:' || b.file
UNION ALL
SELECT 'runs', file, expected, expected = ship_judge_run(run, '[]')
FROM recordings, jsonb_array_elements(coalesce(reply->'workflow_runs', jsonb_build_array(reply))) run
WHERE file LIKE '%.run%'
UNION ALL
SELECT 'runs', file, expected,
       expected = ship_judge_run('{"name": "CI", "status": "completed", "conclusion": "failure"}',
                                 coalesce(reply->'jobs', jsonb_build_array(reply)),
                                 jsonb_build_object(coalesce(annotated, ''), notes))
FROM recordings WHERE file LIKE '%.job%';

SELECT measure, file, left(subject, 80) AS missed FROM checks WHERE NOT passed ORDER BY 1, 2;
SELECT measure, count(*) FILTER (WHERE passed) AS right, count(*) AS of FROM checks GROUP BY 1 ORDER BY 1;

DO $$
BEGIN
    IF EXISTS (SELECT FROM checks GROUP BY measure
               HAVING avg(passed::int) < CASE measure WHEN 'facts' THEN 0.95 ELSE 1 END) THEN
        RAISE EXCEPTION 'below target: 95%% of the facts, and all of the rest';
    END IF;
END $$;
