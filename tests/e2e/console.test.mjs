import assert from 'node:assert/strict';
import { after, before } from 'node:test';
import { launchBrowser, openPage } from './harness/browser.mjs';
import { BROKEN, FIXED, NODE_20, READY, scenario } from './harness/index.mjs';

const MARKUP = '<img src=x onerror=alert(1)><script>alert(2)</script>';
const PHONE = { viewport: { width: 320, height: 740 } };

let browser;
before(async () => {
  if (!NODE_20.skip) browser = await launchBrowser();
});
after(() => browser?.close());

async function signIn({ ship, t }, args = [], options = {}) {
  const { stdout } = await ship.cli(['console', ...args]);
  const page = await openPage(browser, stdout.trim(), options);
  t.after(() => page.close());
  return page;
}

const region = (page, name) => page.getByRole('region', { name, exact: true });
const button = (page, name) => page.getByRole('button', { name, exact: true });
const says = (page, text) => region(page, 'Why').getByRole('heading', { name: text }).waitFor();
const fitsWidth = (page) => page.evaluate('document.documentElement.scrollWidth <= innerWidth');

scenario('signs in, finds a held mission, sends changes, resumes it and sees it finish', NODE_20, async (world) => {
  const { repo, agent, ship } = world;
  agent.on('plan', { result: { plan: '1. Shout `HELLO`.' } }, { result: { plan: '1. Whisper **hello**.' } });
  agent.on('build', { files: { 'greeting.txt': 'hello\n' } });
  await ship.serve({ listen: true });
  const page = await signIn(world, ['--name', 'alice']);
  let loads = 0;
  page.on('load', () => loads++);
  await page.getByText('Nothing is going on').waitFor();
  assert.doesNotMatch(page.url(), /token/);

  const mission = await ship.mission(repo.openIssue({ title: 'Greet visitors' }), {
    agents: { planner: { checkpoint: true } },
  });
  await region(page, 'Needs you').getByRole('link', { name: 'Greet visitors' }).click();
  await says(page, 'Held after the planner');
  assert.match(await page.locator('[aria-current=step]').innerText(), /Plan\s+Planner hold/);
  await region(page, 'Plan').getByText('Shout HELLO.').waitFor();

  await button(page, 'Send changes').click();
  await page.keyboard.type('Say it quietly.');
  await page.keyboard.press('Control+Enter');
  await region(page, 'Plan').getByText('Whisper hello.').waitFor();
  assert.match(agent.runs[1].prompt, /Say it quietly\./);

  await button(page, 'Resume').click();
  await says(page, 'Ready to merge');
  await mission.reaches(READY);
  await region(page, 'QA evidence').getByRole('img', { name: 'Passed' }).waitFor();
  await region(page, 'Timeline').getByText('Resumed by alice.').waitFor();
  assert.equal(await button(page, 'Stop').count(), 0);

  await page.getByRole('link', { name: 'Insights' }).click();
  await region(page, 'Outcomes').getByRole('listitem', { name: /Ready or merged 1$/ }).waitFor();
  assert.deepEqual([loads, page.problems], [0, []]);
});

scenario('on a phone: text stays text, output is live, and Pause, Stop and Start again work', NODE_20, async (world) => {
  const { repo, agent, ship } = world;
  const log = `FAIL test_markup ${MARKUP} ${'wide'.repeat(60)}`;
  const pr = repo.openPr({ title: MARKUP, files: BROKEN, ci: [{ fail: log }] });
  agent.on('fix', { files: FIXED, sh: `echo '${MARKUP} thinking'; sleep 600` });
  await ship.serve({ listen: true });
  const session = await ship.start(pr);
  await ship.start(repo.openPr({ title: 'Another', ci: ['hold'] }));
  const page = await signIn(world, [], PHONE);

  await page.getByRole('link', { name: 'Another' }).waitFor();
  await page.keyboard.press('/');
  await page.keyboard.type('ONERROR');
  await page.getByRole('link', { name: 'Another' }).waitFor({ state: 'detached' });
  assert.ok(await fitsWidth(page));
  await region(page, 'Running').getByRole('link', { name: MARKUP }).press('Enter');
  await region(page, 'Agent output').getByText(`${MARKUP} thinking`).waitFor();
  await page.getByText('Log excerpt').first().click();
  await page.locator('details[open]').getByText(log).waitFor();
  assert.equal(await page.locator('main img, main script').count(), 0);
  assert.ok(await fitsWidth(page));

  await button(page, 'Pause').click();
  await says(page, 'Paused');
  assert.equal(await page.locator('details[open]').count(), 1);
  await button(page, 'Stop').click();
  await button(page, 'Cancel').click();
  assert.equal((await session.row()).status, 'paused');
  await button(page, 'Stop').click();
  await button(page, 'Stop for good').click();
  await says(page, 'Aborted');
  await button(page, 'Start again').click();
  await button(page, 'Pause').waitFor();
  assert.notEqual((await ship.session(pr)).id, session.id);
  assert.deepEqual(page.problems, []);
});

scenario('shows a read-only link, a missing session, an outage and a revoked link for what they are', NODE_20, async (world) => {
  const { repo, ship, db } = world;
  const runner = await ship.serve({ listen: true });
  const session = await ship.start(repo.openPr({ ci: ['hold'] }));
  await session.stop();
  const page = await signIn(world, ['--read-only', '--name', 'rita']);

  const { headers } = await fetch(runner.url);
  assert.match(headers.get('content-security-policy'), /^default-src 'none'; script-src 'self';/);
  await page.goto(`${runner.url}/#/sessions/${encodeURIComponent('acme/widgets#99')}`);
  await page.getByText('There is nothing here').waitFor();
  await page.goto(`${runner.url}/#/sessions/${session.id}`);
  await page.getByText('Your token can only read.').waitFor();
  assert.equal(await button(page, 'Resume').count(), 0);

  await runner.stop();
  await page.getByRole('alert').getByText('The runner does not answer').waitFor();
  await ship.serve({ args: ['--listen', new URL(runner.url).host] });
  await page.getByRole('alert').waitFor({ state: 'hidden' });

  await db.rows(`SELECT ship_revoke_token('rita')`);
  await page.getByText('That link has expired or was revoked.').waitFor();
  await page.goto((await ship.cli(['console'])).stdout.trim());
  await button(page, 'Sign out').click();
  await page.getByRole('heading', { name: 'Sign in to ship' }).waitFor();
  assert.deepEqual([await db.rows('TABLE ship_tokens'), page.problems], [[], []]);
});
