// What ship costs GitHub, and how fast it hears of a change, against the stand-in with its limits on.
// Usage: make bench-github [T="NAME..."]
import { createHmac, randomUUID } from 'node:crypto';
import { Agent, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { BROKEN, FIXED, READY, createDatabase, createWorld, until } from '../e2e/harness/index.mjs';

const DEFAULTS = { poll_interval: '25s', check_grace: '30s', retry_delay: '2s', comment_delay: '2s' };
const HOUR_MS = 3_600_000;
const PATIENCE_MS = 600_000;
const FOLLOWS = 5000;
const FOLLOW_SPEED = 125;
/** Time for each follow to be looked at once: 6.25 hours, at that speed. */
const FOLLOW_ROUND_MS = 180_000;

const isProbe = ({ body }) => /pullRequest\(/.test(body?.query ?? '');
const percentile = (values, p) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * p) - 1];
const round = (value) => Number(value.toFixed(1));
const used = ({ limits }) => ({ rest: limits.used('core'), graphql: limits.used('graphql') });

/** Starts sessions whose CI never ends, and waits until they and their comments have settled. */
async function waitingFleet({ repo, ship, db }, count, options) {
  const prs = repo.openPrs(count, { ci: ['hold'] });
  const runner = await ship.serve(options);
  if (options.webhooks) repo.ci.status(prs[0].head, 'first webhook', 'pending');
  await db.rows('SELECT ship_start(ref) FROM unnest($1::text[]) ref', prs.map(({ ref }) => ref));
  const busy = `SELECT EXISTS (SELECT FROM ship_intents WHERE head_sha = '' OR tracking_comment_id IS NULL)
                    OR EXISTS (SELECT FROM ship_internal.chores WHERE kind = 'comment')`;
  await until('the fleet settles', async () => !(await db.value(busy)), PATIENCE_MS);
  return { prs, runner };
}

/** Copies a followed session's rows for other pull requests, which is far quicker than running a session on each. */
async function copyFollow(db, model, prs) {
  const copy = (table, key, changes) =>
    `INSERT INTO ${table} SELECT (jsonb_populate_record(NULL::${table},
         replace(replace(to_jsonb(t)::text, $2, pr.head), $1::text, pr.id::text)::jsonb || ${changes})).*
     FROM ${table} t, pr WHERE t.${key} = $1::text::uuid`;
  const numbered = `jsonb_build_object('pr_number', pr.number)`;
  const queued = `jsonb_build_object('id', CASE WHEN t.kind IS NULL THEN pr.id ELSE gen_random_uuid() END, 'lease', NULL,
    'due_at', now() + random() * $5::interval, 'recheck_at', NULL, 'probe_args', jsonb_build_object('pr', pr.number))`;
  await db.rows(
    `WITH pr AS MATERIALIZED (SELECT *, gen_random_uuid() AS id FROM unnest($3::int[], $4::text[]) AS given (number, head)),
     intents AS (${copy('ship_intents', 'id', numbered)}), follows AS (${copy('ship_internal.follows', 'session', numbered)}),
     steps AS (${copy('ship_iterations', 'intent_id', `'{"inputs": null}'`)}),
     states AS (${copy('ship_internal.states', 'intent_id', `'{}'`)}) ${copy('ship_internal.queue', 'session', queued)}`,
    ...[model.id, model.subject.head, prs.map(({ number }) => number), prs.map(({ head }) => head), `${FOLLOW_ROUND_MS} ms`],
  );
}

/** What the next `realMs` cost, as a rate an hour. Limits per minute would not hold at another speed. */
async function hourlyCost(github, realMs, speed = 1) {
  const ms = realMs * speed;
  const [before, requests] = [used(github), github.requests.length];
  github.limits.set({ secondary: speed === 1 });
  await sleep(realMs);
  const after = used(github);
  return {
    rest_per_hour: Math.round(((after.rest - before.rest) * HOUR_MS) / ms),
    graphql_points_per_hour: Math.round(((after.graphql - before.graphql) * HOUR_MS) / ms),
    requests_per_minute: Math.round(((github.requests.length - requests) * 60_000) / ms),
    refused: github.limits.refused.primary + github.limits.refused.secondary,
  };
}

function signedStatus({ github, repo }, runner, sha, agent) {
  const repository = { id: repo.id, full_name: repo.fullName };
  const body = JSON.stringify({ sha, state: 'pending', repository, padding: 'x'.repeat(8000) });
  const headers = {
    'content-type': 'application/json',
    'x-github-event': 'status',
    'x-github-delivery': randomUUID(),
    'x-hub-signature-256': `sha256=${createHmac('sha256', github.webhooks.secret).update(body).digest('hex')}`,
  };
  return new Promise((resolve, reject) => {
    request(`${runner.url}/webhook`, { method: 'POST', headers, agent }, (reply) =>
      reply.resume().statusCode < 300 ? resolve() : reject(new Error(`webhook answered ${reply.statusCode}`)),
    )
      .on('error', reject)
      .end(body);
  });
}

const MEASURES = {
  async 'fleet-webhooks'(world) {
    // ship's timers run ten times as fast, so six minutes hold an hour's requests.
    await world.db.set({ poll_interval: '2500ms', check_grace: '3s', stall_after: '1min', retry_delay: '200ms' });
    await waitingFleet(world, 1000, { webhooks: true, app: true });
    return hourlyCost(world.github, HOUR_MS / 10, 10);
  },

  async 'fleet-follows'({ github, repo, ship, db }) {
    await db.set({ poll_interval: `${25_000 / FOLLOW_SPEED}ms`, check_grace: '240ms', stall_after: '4800ms', retry_delay: '16ms' });
    github.limits.set({ core: 1e9, graphql: 1e9 });
    const prs = repo.openPrs(FOLLOWS, { ci: ['pass'] });
    const [ready, drafts] = [prs.slice(0, FOLLOWS / 2), prs.slice(FOLLOWS / 2)];
    for (const pr of drafts) pr.draft = true;
    await repo.ci.idle();
    await ship.serve({ webhooks: true, app: true });
    repo.ci.status(repo.head(), 'first webhook', 'success');
    const models = [await ship.follow(ready[0]), await ship.follow(drafts[0])];
    await models[0].says(/Ready to merge/);
    await models[1].says(/marks the draft/);
    await sleep(3000);
    await copyFollow(db, models[0], ready.slice(1));
    await copyFollow(db, models[1], drafts.slice(1));
    await db.rows('ANALYZE');
    // ship itself has chosen the time of every look in the second round.
    await sleep(FOLLOW_ROUND_MS);
    const first = github.requests.length;
    const cost = await hourlyCost(github, FOLLOW_ROUND_MS, FOLLOW_SPEED);
    const looks = github.requests.slice(first).filter(isProbe).flatMap(({ body }) => Object.values(body.variables).filter(Number.isInteger));
    return {
      ...cost,
      looks_per_hour: Math.round((looks.length * HOUR_MS) / (FOLLOW_ROUND_MS * FOLLOW_SPEED)),
      looked_at: new Set(looks).size,
      sessions: await db.value('SELECT count(*)::int FROM ship_intents'),
    };
  },

  async 'fleet-polling'(world) {
    const { prs } = await waitingFleet(world, 100, { app: true });
    await sleep(60_000);
    const cost = await hourlyCost(world.github, 100_000);
    const delays = prs.slice(0, 25).map(async (pr, index) => {
      await sleep(index * 1000);
      const session = await world.ship.session(pr);
      const [known, began] = [(await session.iterations()).length, Date.now()];
      pr.runs[0].finish('pass');
      await until('it is noticed', async () => (await session.iterations()).length > known, PATIENCE_MS);
      return Date.now() - began;
    });
    return { ...cost, slowest_notice_s: round(Math.max(...(await Promise.all(delays))) / 1000) };
  },

  async webhooks(world) {
    const { prs, runner } = await waitingFleet(world, 300, { webhooks: true, app: true });
    const agent = new Agent({ keepAlive: true });
    await sleep(3000);
    const delays = [];
    for (const pr of prs) {
      const probe = world.github.pause((seen) => isProbe(seen));
      const began = performance.now();
      const answered = signedStatus(world, runner, pr.head, agent);
      await probe.reached;
      delays.push(performance.now() - began);
      probe.release();
      await answered;
      await sleep(50);
    }
    let sent = 0;
    const began = performance.now();
    const sender = async () => {
      while (performance.now() - began < 5000) await signedStatus(world, runner, prs[sent++ % 10].head, agent);
    };
    await Promise.all(Array.from({ length: 8 }, sender));
    const perSecond = Math.round((sent * 1000) / (performance.now() - began));
    agent.destroy();
    return { to_probe_p50_ms: round(percentile(delays, 0.5)), to_probe_p99_ms: round(percentile(delays, 0.99)), per_second: perSecond };
  },

  async 'red-to-ready'({ github, repo, agent, ship }) {
    const pr = repo.openPr({ files: BROKEN });
    agent.on('fix', { files: FIXED });
    await repo.ci.idle();
    github.limits.set({ secondary: true });
    await ship.serve({ webhooks: true });
    const session = await ship.start(pr);
    await until('it is ready', async () => (await session.row()).status === READY, PATIENCE_MS);
    await session.says(/Ready to merge/);
    const calls = github.requests.filter(({ operation }) => !operation?.startsWith('git-'));
    const by = {};
    for (const { operation } of calls) by[operation] = (by[operation] ?? 0) + 1;
    return { requests: calls.length, ...used(github), by };
  },
};

const asked = process.argv.slice(2);
for (const name of asked.length ? asked : Object.keys(MEASURES)) {
  if (!MEASURES[name]) throw new Error(`no measure ${name}; there are ${Object.keys(MEASURES).join(', ')}`);
  const db = await createDatabase(DEFAULTS);
  const world = await createWorld(db, { github: { validate: false } });
  try {
    console.log(JSON.stringify({ name, ...(await MEASURES[name](world)) }));
  } finally {
    await world.close();
    await db.drop();
  }
}
