// Chromium, from CHROMIUM or the PATH.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const PATIENCE_MS = 60_000;

export async function launchBrowser() {
  const { chromium } = await import('playwright-core'); // it ends the process on Node.js 18
  const candidates = process.env.PATH.split(delimiter).flatMap((folder) =>
    ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)),
  );
  const executablePath = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
  assert.ok(executablePath, 'install Chromium, or set CHROMIUM to its path');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

/** `page.problems` collects script errors, breaches of the content policy and requests to other hosts. */
export async function openPage(browser, link, options = {}) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(PATIENCE_MS);
  page.problems = [];
  page.on('pageerror', (error) => page.problems.push(error.stack));
  page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && page.problems.push(message.text()));
  page.on('request', (request) => new URL(request.url()).host !== new URL(link).host && page.problems.push(request.url()));
  await page.goto(link);
  return page;
}
