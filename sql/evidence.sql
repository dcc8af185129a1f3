-- Builders for the parts of GitHub's replies that matter. Times are seconds from the run's start.
CREATE FUNCTION at(seconds int) RETURNS text LANGUAGE sql RETURN
    to_char(timestamp '2026-01-01' + seconds * interval '1s', 'YYYY-MM-DD"T"HH24:MI:SS"Z"');
CREATE FUNCTION run(conclusion text, name text DEFAULT 'CI', event text DEFAULT 'pull_request')
RETURNS jsonb LANGUAGE sql RETURN jsonb_build_object(
    'name', name, 'event', event, 'conclusion', conclusion,
    'status', CASE WHEN conclusion IS NULL THEN 'in_progress' ELSE 'completed' END);
-- A job whose steps all have one name, and each last as long as the job.
CREATE FUNCTION job(id int, conclusion text, steps text[], began int DEFAULT 0, ended int DEFAULT 600,
                    name text DEFAULT 'build', step text DEFAULT 'Run make')
RETURNS jsonb LANGUAGE sql RETURN jsonb_build_array(run(conclusion, name) || jsonb_build_object(
    'id', id, 'created_at', at(began), 'completed_at', at(ended),
    'steps', (SELECT coalesce(jsonb_agg(jsonb_build_object(
                  'name', step, 'conclusion', c, 'started_at', at(began), 'completed_at', at(ended))), '[]')
              FROM unnest(steps) c)));
CREATE FUNCTION note(id int, message text) RETURNS jsonb LANGUAGE sql RETURN
    jsonb_build_object(id, jsonb_build_array(jsonb_build_object('message', message)));

-- The run alone.
SELECT story, ship_judge_run(run, jobs) FROM (VALUES
    ('success', run('success'), NULL::jsonb),
    ('success without a name', run('success', '', 'push'), '[]'),
    ('skipped', run('skipped'), '[]'),
    ('running', run(NULL), NULL),
    ('re-run, with the old conclusion', run('success') || '{"status": "queued"}', '[]'),
    ('nothing known', '{}', NULL),
    ('unknown conclusion', run('splendid'), job(1, 'success', '{success}')),
    ('stale', run('stale'), '[]'),
    ('awaiting approval', run('action_required'), '[]'),
    ('ghost', run('startup_failure', '', 'push'), NULL),
    ('ghost in a webhook', run('startup_failure', NULL, 'push'), NULL),
    ('named, failed to start', run('startup_failure', 'CI', 'push'), '[]'),
    ('scheduled, failed to start', run('startup_failure', '', 'schedule'), '[]'),
    ('failed without jobs', run('failure', '.github/workflows/ci.yml'), '[]'),
    ('cancelled before any job', run('cancelled'), '[]'),
    ('unreadable jobs', run('failure'), NULL),
    ('an error for jobs', run('failure'), '{"message": "Not Found"}'),
    ('rubbish for a job', run('failure'), '[7]'),
    ('a job without its steps', run('failure'), '[{"conclusion": "failure"}]'),
    ('the whole reply', run('failure'), jsonb_build_object('total_count', 1, 'jobs', job(1, 'failure', '{}'))),
    ('one page of two', run('failure'), jsonb_build_object('total_count', 101, 'jobs', job(1, 'failure', '{}')))
) AS cases(story, run, jobs);

-- Steps and annotations.
SELECT story, ship_judge_run(run(conclusion), jobs, notes) FROM (VALUES
    ('a step failed', 'failure', job(1, 'failure', '{success,failure,skipped}'), NULL::jsonb),
    ('no runner took it', 'cancelled', job(1, 'cancelled', '{}'), NULL),
    ('the runner went away', 'failure', job(1, 'failure', '{success,cancelled,skipped}'), NULL),
    ('the runner died', 'failure', job(1, 'failure', '{success,NULL,NULL}'), NULL),
    ('a step failed after the cancellation', 'cancelled', job(1, 'cancelled', '{cancelled,failure}'), NULL),
    ('a step failed before the cancellation', 'cancelled', job(1, 'cancelled', '{failure,cancelled}'), NULL),
    ('an allowed failure', 'success', job(1, 'failure', '{failure}'), NULL),
    ('billing', 'failure', job(1, 'failure', '{}'), note(1, 'recent account payments have failed')),
    ('superseded', 'cancelled', job(1, 'cancelled', '{cancelled}'), note(1, 'a higher priority waiting request exists')),
    ('time limit', 'cancelled', job(1, 'cancelled', '{cancelled}'), note(1, 'exceeded the maximum execution time')),
    ('another job''s note', 'cancelled', job(1, 'cancelled', '{cancelled}'), note(2, 'exceeded the maximum execution time')),
    ('a test that talks of billing', 'failure', job(1, 'failure', '{failure}'), note(1, 'payments have failed')),
    ('a failure beside an untested job', 'failure', job(1, 'cancelled', '{}') || job(2, 'failure', '{failure}'), NULL),
    ('running, one job failed', NULL, job(1, NULL, '{}') || job(2, 'failure', '{failure}'), NULL),
    ('running, one job lost', NULL, job(1, NULL, '{}') || job(2, 'failure', '{}'), NULL)
) AS cases(story, conclusion, jobs, notes);

-- A job that failed a step, beside one that ran out of time at 600 s.
SELECT story, ship_judge_run(run('failure'), job(1, 'cancelled', '{cancelled}', name => 'test (a)') || other,
                             note(1, 'exceeded the maximum execution time')) FROM (VALUES
    ('a summary', job(2, 'failure', '{failure}', 601, 640, 'CI', 'Check the test results')),
    ('a summary known only by its timing', job(2, 'failure', '{failure}', 601, 603, 'x', 'y')),
    ('a summary of a summary', job(3, 'failure', '{failure}', 611, 612, 'all', 'Run exit 1')
                               || job(2, 'failure', '{failure}', 601, 610, 'x', 'Report status')),
    ('named like one, but ran alongside', job(2, 'failure', '{failure}', 0, 5, 'status', 'Check status')),
    ('named like one, but slow', job(2, 'failure', '{failure}', 601, 1500, 'status', 'Check status')),
    ('quick tests just afterwards', job(2, 'failure', '{failure}', 601, 603, 'gate', 'Run tests')),
    ('something quick, long afterwards', job(2, 'failure', '{failure}', 900, 903, 'x', 'y')),
    ('a summary and a real failure', job(2, 'failure', '{failure}', 601, 603, 'status', 'Run exit 1')
                                     || job(3, 'failure', '{failure}', 0, 599, 'test (b)')),
    ('two summaries without times', job(2, 'failure', '{failure}', NULL, NULL, 'status', 'y')
                                    || job(3, 'failure', '{failure}', NULL, NULL, 'result', 'y'))
) AS cases(story, other);

-- Two failures never explain each other away.
SELECT ship_judge_run(run('failure'), job(1, 'failure', '{failure}', 5, 5, 'status', 'y')
                                      || job(2, 'failure', '{failure}', 5, 5, 'result', 'y'));

SELECT ship_judge_run(NULL, NULL) IS NULL AS no_run;
SELECT ship_judge_run('[]', NULL);
SELECT ship_judge_run(run('failure'), jsonb_agg(n)) FROM generate_series(1, 5001) n;

-- Logs. The unit tests cover the reader itself.
SET ROLE ship_reader;
SELECT cause, length(signature), excerpt FROM ship_read_log(
    E'2026-01-01T00:00:00.0000000Z \033[31mFAILED\033[0m a.py::b\r\n##[error]Process completed with exit code 1.'::bytea);
SELECT log, (ship_read_log(log::bytea)).cause
FROM unnest(ARRAY['', 'fatal: Could not resolve host: a', 'Error: Bad credentials', '\x00ff80']) log;
SELECT ship_read_log(NULL) IS NULL AS no_log, ship_judge_run('{}', '[]');
