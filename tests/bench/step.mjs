// One step as a peer takes it: it parses the reply that ship gets, and writes the rows that ship writes.
// Its job carries the session's state, so it reads no table. It applies one rule, not ship's policy.
import { HEAD, PULL_REQUESTS, headOf } from './reply.mjs';

const replies = PULL_REQUESTS.map((text) => text.split(HEAD));

const SETTLED = { configured: true, had_checks: true, was_undrafted: true, history: { had_jobs: true } };

const LIMITS = {
  max_ship_iterations: 50,
  fix_attempts_per_signature_cap: 3,
  max_retries: 10,
  review_oscillation: 3,
  qa_oscillation: 3,
  max_spend_usd: 20,
  unpriced_run_usd: 1,
  usd_per_million_tokens: 10,
  check_grace: 30_000,
  stall_after: 600_000,
  retry_delay: 2000,
  review_bot_wait: 1_200_000,
  no_change_memory: 86_400_000,
};

function readFacts(pr) {
  const { checkSuites, statusCheckRollup } = pr.commits.nodes[0].commit;
  return {
    head: pr.headRefOid,
    branch: pr.headRefName,
    base: pr.baseRef.target.oid,
    base_branch: pr.baseRefName,
    default_branch: 'main',
    default_head: pr.baseRef.target.oid,
    openness: pr.state.toLowerCase(),
    merge_state: pr.mergeStateStatus.toLowerCase(),
    base_colour: 'green',
    base_has_checks: true,
    can_squash: true,
    pushed_at: Date.parse(checkSuites.nodes[0].createdAt),
    run_count: checkSuites.nodes.length,
    checks: statusCheckRollup.contexts.nodes.map((check) => ({
      name: check.name,
      id: check.databaseId,
      run: check.checkSuite.workflowRun.databaseId,
      app: check.checkSuite.app.databaseId,
      colour: check.conclusion === 'SUCCESS' ? 'green' : undefined,
    })),
    runs: checkSuites.nodes.map(({ workflowRun, databaseId }) => ({
      name: workflowRun.workflow.name,
      id: workflowRun.databaseId,
      suite: databaseId,
    })),
  };
}

function decide({ id, pr, n, state, deadline }) {
  const facts = readFacts(JSON.parse(replies[n % replies.length].join(headOf(pr))));
  const { head, branch, base_branch, checks } = facts;
  const running = checks.filter((check) => !check.colour).map((check) => check.name);
  const listed = running.slice(0, 5).join(', ') + (running.length > 5 ? ' and more' : '');
  const detail = `Waiting for checks: ${listed} on ${head.slice(0, 7)}.`;
  const now = Date.now();
  const on_head = { since: facts.pushed_at, waiting_since: now, check_count: checks.length, waiting_on: detail };
  const paths = [`issues/${pr}`, `commits/${head}/check-runs?per_page=100`, `commits/${head}/status`];
  return {
    row: [
      id,
      n,
      head,
      detail,
      JSON.stringify({ kind: 'pending_checks', status: 'active', reason: 'waiting', detail, head }),
      JSON.stringify({ state, standing: { deadline, pr }, event: { kind: 'facts', facts }, limits: LIMITS, now }),
    ],
    next: {
      id,
      pr,
      deadline,
      n: n + 1,
      state: { reason: 'waiting', detail, head, branch, base_branch, on_head, ...SETTLED },
      watch: paths.map((path) => ({ path, etag: String(n) })),
    },
  };
}

// Arrays in binary form, which neither side has to escape: the fastest way found to send a batch.
function textArray(texts) {
  const bytes = Buffer.allocUnsafe(texts.reduce((sum, text) => sum + 4 + 3 * text.length, 20));
  let at = [1, 0, 25, texts.length, 1].reduce((offset, word) => bytes.writeInt32BE(word, offset), 0);
  for (const text of texts) {
    const length = bytes.write(text, at + 4);
    at = bytes.writeInt32BE(length, at) + length;
  }
  return bytes.subarray(0, at);
}

/**
 * Each workload has its tables, the first jobs, and `write`, which gives the parameters of `sql`
 * and the next jobs. `sql` is a list of CTEs, to which a peer may add its own enqueue.
 */
export const WORKLOADS = {
  equal: {
    tables: `
      CREATE TABLE sessions (LIKE ship_intents INCLUDING ALL) WITH (fillfactor = 85);
      CREATE TABLE history (LIKE ship_iterations INCLUDING ALL);
      INSERT INTO sessions SELECT * FROM ship_intents`,
    firstJobs: `SELECT id, pr_number AS pr, 1 AS n, (extract(epoch FROM deadline_at) * 1000)::int8::float8 AS deadline
                FROM sessions`,
    parameters: 6,
    sql: `
      x AS (SELECT * FROM unnest($1::uuid[], $2::int[], $3::text[], $4::text[], $5::text[], $6::text[])
                          x (id, n, head, detail, verdict, inputs)),
      s AS (UPDATE sessions s SET head_sha = x.head, base_ref = 'main', reason = 'waiting', detail = x.detail,
                                  title = 'Retry uploads that time out', updated_at = now()
            FROM x WHERE s.id = x.id AND s.id = ANY ($1)),
      h AS (INSERT INTO history (intent_id, iteration_n, kind, verdict_json, inputs)
            SELECT id, n, 'probe', verdict::jsonb, inputs::json FROM x)`,
    write(jobs) {
      const steps = jobs.map(decide);
      const column = (i) => steps.map(({ row }) => row[i]);
      return {
        values: [column(0), column(1), ...[2, 3, 4, 5].map((i) => textArray(column(i)))],
        next: steps.map(({ next }) => next),
      };
    },
  },
  narrow: {
    tables: `
      CREATE TABLE sessions (id int PRIMARY KEY, n int NOT NULL DEFAULT 0, updated_at timestamptz);
      CREATE TABLE history (id int, n int, finished_at timestamptz DEFAULT now(), PRIMARY KEY (id, n));
      INSERT INTO sessions (id) SELECT pr_number FROM ship_intents`,
    firstJobs: 'SELECT id, 1 AS n FROM sessions',
    parameters: 2,
    sql: `
      x AS (SELECT * FROM unnest($1::int[], $2::int[]) x (id, n)),
      s AS (UPDATE sessions s SET n = x.n, updated_at = now() FROM x WHERE s.id = x.id AND s.id = ANY ($1)),
      h AS (INSERT INTO history (id, n) SELECT id, n FROM x)`,
    write: (jobs) => ({
      values: [jobs.map(({ id }) => id), jobs.map(({ n }) => n)],
      next: jobs.map(({ id, n }) => ({ id, n: n + 1 })),
    }),
  },
};

/** The history row of a step that sees a second check finish, with its numbers and the head commit masked. */
export async function sampleRow(db, history) {
  const row = await db.value(
    `SELECT jsonb_build_array(kind, verdict_json, inputs::jsonb)::text FROM ${history}
     WHERE verdict_json->>'detail' LIKE '%: build,%' AND inputs::jsonb#>>'{state,detail}' LIKE '%: typecheck,%' LIMIT 1`,
  );
  return row?.replace(/\be+\d*"/g, 'HEAD"').replace(/[\d.]*\d/g, '0');
}

/** Lets the handlers that run in one turn of the event loop share a commit. */
export function sharingCommits(most, commit) {
  let open;
  return (job) => {
    if (!open || open.jobs.length >= most) {
      const batch = (open = { jobs: [] });
      batch.committed = new Promise(setImmediate).then(() => {
        if (open === batch) open = undefined;
        return commit(batch.jobs);
      });
    }
    const index = open.jobs.push(job) - 1;
    return open.committed.then((results) => results?.[index]);
  };
}
