-- Which sessions a webhook wakes, and which commands it brings.
\pset format unaligned
BEGIN;
CREATE FUNCTION pg_temp.send(event text, payload jsonb, delivery text DEFAULT gen_random_uuid()::text)
RETURNS int LANGUAGE sql AS $$
    SELECT ship_ingest(event, delivery, '{"repository": {"id": 9, "full_name": "Acme/Widgets"}}' || payload);
$$;
SELECT count(ship_start('acme/widgets#' || n)) FROM generate_series(1, 2) n;
UPDATE ship_intents SET head_sha = 'head' || pr_number, base_ref = 'main';
UPDATE ship_continuations SET action = 'probe', wake_at = now() + '1h';

-- By number, once per delivery.
SELECT pg_temp.send('pull_request', '{"action": "synchronize", "pull_request": {"number": 1}}', 'again')
FROM generate_series(1, 2);
SELECT pr_number, wake_at < now() + '1min' AS due FROM ship_intents JOIN ship_continuations ON id = intent_id ORDER BY 1;
SELECT owner, repo, github_id, webhook_at IS NOT NULL AS heard FROM ship_internal.repos;

SELECT what, pg_temp.send(event, payload::jsonb) AS woken FROM (VALUES
    ('a status, by commit', 'status', '{"sha": "head2"}'),
    ('a deployment', 'deployment_status', '{"deployment": {"sha": "head2"}}'),
    ('a check that names no PR', 'check_run', '{"action": "completed", "check_run": {"head_sha": "head1", "pull_requests": []}}'),
    ('a check on a newer head', 'check_run', '{"action": "created", "check_run": {"head_sha": "new", "pull_requests": [{"number": 1, "base": {"repo": {"id": 9}}}]}}'),
    ('a PR of another repository', 'check_run', '{"action": "created", "check_run": {"head_sha": "new", "pull_requests": [{"number": 1, "base": {"repo": {"id": 8}}}]}}'),
    ('the same commit in a fork', 'status', '{"sha": "head2", "repository": {"id": 8, "full_name": "fork/widgets"}}'),
    ('a new name', 'status', '{"sha": "head2", "repository": {"id": 9, "full_name": "acme/gizmos"}}'),
    ('a rename', 'repository', '{"action": "renamed", "repository": {"id": 9, "full_name": "acme/gizmos"}}'),
    ('a review', 'pull_request_review', '{"action": "submitted", "review": {"state": "approved"}, "pull_request": {"number": 1}}'),
    ('ship''s own reply', 'pull_request_review_comment', '{"action": "created", "comment": {"body": "Done.\n\n<!-- ship:x -->"}, "pull_request": {"number": 1}}'),
    ('the review around it', 'pull_request_review', '{"action": "submitted", "review": {"state": "commented", "body": null}, "pull_request": {"number": 1}}'),
    ('a push to the base', 'push', '{"ref": "refs/heads/main"}'),
    ('a tag of that name', 'push', '{"ref": "refs/tags/main"}'),
    ('CI on the base', 'check_suite', '{"action": "completed", "check_suite": {"head_branch": "main"}}'),
    ('an assignment', 'pull_request', '{"action": "assigned", "pull_request": {"number": 1}}'),
    ('a star', 'star', '{"action": "created"}')) cases (what, event, payload);

UPDATE ship_continuations SET wait_for = '{base}' WHERE intent_id = ship_id('acme/widgets#2');
SELECT pg_temp.send('check_suite', '{"action": "completed", "check_suite": {"head_branch": "main"}}') AS waits_for_base;

-- A ghost counts once, and wakes nothing.
SELECT pg_temp.send('workflow_run', '{"action": "completed", "workflow_run": {"id": 5, "name": "", "event": "push", "path": "BuildFailed",
    "status": "completed", "conclusion": "startup_failure", "head_sha": "head1"}}') FROM generate_series(1, 2);
SELECT reason, key, intent_id = ship_id('acme/widgets#1') AS its_session FROM ship_internal.savings;

-- However often the base moves, a crowd is probed at one pace.
SELECT count(ship_start('acme/widgets#' || n)) FROM generate_series(3, 100) n;
UPDATE ship_intents SET base_ref = 'main';
UPDATE ship_continuations SET action = 'probe', wake_at = now() + '1h';
SELECT pg_temp.send('push', '{"ref": "refs/heads/main"}') FROM generate_series(1, 3);
SELECT count(*) FILTER (WHERE wake_at <= now() + '1min') AS in_a_minute, max(wake_at) - now() AS last
FROM ship_continuations;

SELECT pg_temp.send('pull_request', '{"action": "closed", "pull_request": {"number": 50}}');
SELECT wake_at < now() + '5s' AS skips_its_turn FROM ship_continuations WHERE intent_id = ship_id('acme/widgets#50');

-- No shape of JSON is an error.
SELECT count(*), sum(pg_temp.send(event, jsonb_build_object('action', action) || (
           SELECT jsonb_object_agg(key, odd) FROM unnest('{pull_request,issue,comment,review,label,check_run,check_suite,
               workflow_run,deployment,branches,sha,ref,before,number}'::text[]) key)))
FROM unnest('{pull_request,pull_request_review,pull_request_review_comment,issues,issue_comment,check_run,check_suite,
             workflow_run,status,push,deployment,repository}'::text[]) event,
     unnest('{created,completed,closed,labeled,deleted,submitted,renamed}'::text[]) action,
     jsonb_array_elements('[null, "x", -1.5e40, [[]], {"number": 1e30, "id": [], "pull_requests": 3, "conclusion": 4},
         {"number": 777, "id": 1, "name": "bot:stop", "body": "bot:stop", "user": {"type": "User", "login": "a"},
          "created_at": "2020-13-45T00:00:00Z", "updated_at": "2020-13-45T00:00:00Z"}]') odd;
SELECT sum(ship_ingest('push', NULL, odd)), ship_ingest(NULL, NULL, NULL)
FROM jsonb_array_elements('[null, 1, [], {"repository": 1}, {"repository": {"full_name": "a/.."}}]') odd;

-- Commands that arrive out of order.
CREATE FUNCTION pg_temp.say(id int, login text, body text, ago interval) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    chore ship_internal.chores;
BEGIN
    PERFORM pg_temp.send('issue_comment', jsonb_build_object('action', 'created',
        'issue', '{"number": 1, "pull_request": {}}'::jsonb,
        'comment', jsonb_build_object('id', id, 'body', body, 'created_at', now() - ago, 'issue_url', '',
                                      'user', jsonb_build_object('login', login, 'type', 'User'))));
    SELECT * INTO chore FROM ship_internal.chores WHERE kind = 'authorize';
    chore.args := ship_internal.prepare_authorize(chore);
    PERFORM ship_internal.finish_authorize(chore, '{"people": {"alice": "write", "rita": "read"}}');
    RETURN (SELECT concat_ws(': ', outcome, answer) FROM ship_internal.commands WHERE github_id = id);
END $$;
SELECT pg_temp.say(1, 'alice', 'bot:abort-ship', '1 hour') AS before_the_session;
SELECT pg_temp.say(3, 'alice', '@ship resume', '10s');
SELECT pg_temp.say(2, 'alice', '@ship pause', '20s') AS overtaken;
SELECT pg_temp.say(4, 'alice', 'bot:ship', '8 days') IS NULL AS too_old;
SELECT ship_internal.finish_post('{"id": 5}');
SELECT pg_temp.say(5, 'alice', 'bot:stop', '0') IS NULL AS own_post;
SELECT status FROM ship_intents WHERE pr_number = 1;

-- Replies and look-ups are bounded.
SELECT pg_temp.say(n, 'rita', 'bot:stop', '0') FROM generate_series(10, 15) n;
SELECT count(*) FILTER (WHERE said LIKE 'denied: %') AS answered
FROM (SELECT pg_temp.say(n, 'stranger' || n, 'bot:stop', '0') FROM generate_series(20, 49) n) s (said);
SELECT count(pg_temp.say(n, 'alice', 'bot:ship', '0')) FROM generate_series(50, 99) n;
SELECT count(*) AS replies FROM ship_internal.chores WHERE kind = 'post';
ROLLBACK;
