# make chaos [FAULTS=1000] [SEED=1], make memory [ACTIONS=100000] and make test-sql-asan.
# docs/guarantees.md describes them.

.PHONY: chaos memory test-sql-asan

chaos: extension build/asan/ship tests/node_modules
	@node tests/chaos/run.mjs

build/asan/bench-runner: build/asan/tests/bench/runner.o \
		$(filter-out %/runner/main.o,$(RUNNER_SOURCES:%.c=build/asan/%.o))
	@$(CC) $(SANITIZE) $^ $(RUNNER_LIBS) -o $@

memory: all build/asan/ship build/bench-runner build/asan/bench-runner tests/node_modules
	@scripts/cluster with node tests/chaos/memory.mjs
