name: CI
on:
  push: {branches: ['**', '!v[0-9]+'], paths: &paths ['src/**/*.c', '**.md']}
  pull_request_target: {types: [opened, synchronize], paths-ignore: *paths}
jobs:
  test:
    name: Test ${{ inputs.os }}
    if: ${{ !cancelled() && !github.event.pull_request.draft }}
    strategy: {matrix: {os: [a, b]}}
    outputs: {a: b}
    steps:
      - {uses: actions/checkout@v4, with: {ref: '${{ github.head_ref }}'}}
      - run: |
          cat <<EOF | grep "$(date)" >&2
          EOF
          if CI=1 make test; then exit; fi
  call: {needs: [test], uses: ./.github/workflows/b.yml}
