// What must hold after every scenario, and what to show when one fails.

const SHOWN_LINES = 40;
const ROUTINE = /action=comment msg="done/;

export async function audit({ db, github, agent, ship }) {
  const replayed = await db.rows(
    `SELECT format('ship_replay differs at iteration %s: %s, now %s', r.iteration_n, r.decided_then, r.decided_now) AS problem
     FROM ship_intents i, ship_replay(i.id) r WHERE r.differs`,
  );
  const spent = await db.rows(
    `SELECT format('spent_usd is %s, but the iterations cost %s', i.spent_usd, total) AS problem
     FROM ship_intents i,
          LATERAL (SELECT coalesce(sum(cost_usd), 0) AS total FROM ship_iterations WHERE intent_id = i.id) costs
     WHERE i.spent_usd <> total`,
  );
  return [...[...replayed, ...spent].map((row) => row.problem), ...observedProblems({ github, agent, ship })];
}

export function observedProblems({ github, agent, ship }) {
  return [
    ...new Set([
      ...github.violations,
      ...agent.problems,
      ...ship.processes.flatMap((command) => command.problems),
    ]),
  ];
}

const section = (title, lines) => (lines.length ? [`--- ${title}`, ...lines.slice(-SHOWN_LINES)] : []);

async function sessionStories(db) {
  const sessions = await db.rows(
    `SELECT i.id, format('#%s is %s; %s: %s', coalesce(issue_number, pr_number), status, w.diagnosis, w.detail) AS title
     FROM (SELECT * FROM ship_intents ORDER BY terminated_at DESC NULLS FIRST LIMIT 4) i, ship_why(i.id) w`,
  );
  const stories = sessions.map(async ({ id, title }) => {
    const rows = await db.rows(
      `SELECT format('%s %s %s', iteration_n, kind, left((verdict_json - 'head' - 'status')::text, 400)) AS line
       FROM ship_iterations WHERE intent_id = $1 ORDER BY iteration_n`,
      id,
    );
    return section(
      title,
      rows.map((row) => row.line),
    );
  });
  return (await Promise.all(stories)).flat();
}

export async function evidence(world) {
  const { db, github, ship } = world;
  const refused = github.requests.filter(
    ({ status, operation }) => status >= 400 && !(status === 401 && operation === 'git-fetch'),
  );
  return [
    ...(await sessionStories(db).catch((error) => [`--- the database cannot be read: ${error.message}`])),
    ...section('problems', observedProblems(world)),
    ...section('refused by GitHub', [
      ...new Set(refused.map(({ status, method, path }) => `${status} ${method} ${path}`)),
    ]),
    ...ship.processes.flatMap(({ args, pid, log }) =>
      section(
        `ship ${args.join(' ')} (${pid})`,
        log.split('\n').filter((line) => line && !ROUTINE.test(line)),
      ),
    ),
  ].join('\n');
}
