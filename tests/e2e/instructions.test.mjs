// What the base branch tells an agent. agents.test.mjs shows that no CLI reads the pull request's own.
import assert from 'node:assert/strict';
import { BRANCH, actionScenario } from './harness/actions.mjs';

const PROJECT = {
  files: {
    'AGENTS.md': 'Root. See @docs/style.md, and ask @alice. Not `@docs/code.md`, @../outside or @/etc/passwd.\r\n',
    'CLAUDE.md': '@AGENTS.md\n',
    'docs/style.md': 'Style. @./deeper.md\n',
    'docs/deeper.md': 'Deeper. @../AGENTS.md\n',
    'docs/code.md': 'Code.\n',
    'near/AGENTS.md': 'Near.\n',
    'far/AGENTS.md': 'Far.\n',
    '.claude/rules/a.md': 'Rule.\n',
    '.claude/rules/huge.md': 'Huge.\n'.repeat(100_000),
    '.claude/skills/tidy/SKILL.md': '---\r\nname: tidy\r\ndescription: >-\r\n  Tidies\r\n  things.\r\n---\r\nSteps.\r\n',
    '.claude/skills/tidy/script.sh': 'Script.\n',
  },
};

actionScenario("quotes the base's instructions that fit, and lists the rest", PROJECT, async ({ repo, actions, serve }) => {
  repo.openPr({ branch: BRANCH, files: { 'near/code': '\n', 'docs/style.md': 'Ours.\n', 'new/AGENTS.md': 'Ours.\n' }, ci: ['none'] });
  await serve();
  const { output } = await actions.done(
    `sed -n '/^## The project/,$p' /tmp/run; cd /ship/base; cat far/AGENTS.md .claude/skills/tidy/script.sh; wc -c <.claude/rules/huge.md`,
  );
  assert.deepEqual(output.match(/^(\w+\.|- .*|\d+$)/gm), [
    ...['Root.', 'Style.', 'Deeper.', 'Rule.', 'Near.'],
    '- /ship/base/.claude/rules/huge.md',
    '- /ship/base/.claude/skills/tidy/SKILL.md: Tidies things.',
    '- /ship/base/far/AGENTS.md',
    ...['Far.', 'Script.', String(256 << 10)],
  ]);
  assert.doesNotMatch(output, /Ours/);
});
