version: 1
x-careful: &careful
  checkpoint: true
agents:
  planner:
    <<: *careful
    prompt: |
      Keep plans short.
      Name the café's files.
  reviewer:
    checkpoint: true
    harness: codex
    model: gpt-5
retries:
  maxRetries: 5
limits:
  maxSpendUsd: 7.5
deployments:
  preview:
    envName: preview
    workflow: preview.yml
autoMerge: false
ignoredChecks: ["codecov/*"]
setup: npm ci
