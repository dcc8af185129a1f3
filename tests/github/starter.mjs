// The project that a new repository starts with: one test, which CI really runs.

export const FIXED = { 'answer.txt': '42\n' };
export const BROKEN = { 'answer.txt': '41\n', 'feature.txt': 'A feature.\n' };

export const STARTER = {
  ...FIXED,
  'README.md': '# Widgets\n',
  'test.sh': `answer=$(cat answer.txt)
if [ "$answer" != 42 ]; then
  echo "not ok 1 - the answer is right"
  echo "AssertionError: expected answer.txt to hold 42, found '$answer'"
  exit 1
fi
echo "ok 1 - the answer is right"
`,
  '.github/workflows/ci.yml': `name: CI
on:
  push:
    branches: [main]
  pull_request:
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: sh test.sh
`,
};
