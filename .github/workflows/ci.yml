name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      PG_CONFIG: /usr/lib/postgresql/15/bin/pg_config
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install PostgreSQL 15 and 18, and the clang tools whose output the sources match
        run: |
          sudo /usr/share/postgresql-common/pgdg/apt.postgresql.org.sh -y
          sudo apt-get install -y postgresql-{15,18} postgresql-server-dev-{15,18} clang-{format,tidy}-14
          echo /usr/lib/llvm-14/bin >>"$GITHUB_PATH"
      - name: Let the agents' sandbox make user namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
