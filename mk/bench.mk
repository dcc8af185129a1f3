# make bench [QUICK=1] [T="steps latency idle"]: ship beside its peers. docs/performance.md has the rest.

.PHONY: bench

BENCH_CLUSTER = scripts/cluster with tests/bench/durably

build/bench-runner: build/release/tests/bench/runner.o \
		$(filter-out %/runner/main.o,$(RUNNER_SOURCES:%.c=build/release/%.o))
	@echo '  LINK  $@'
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(RUNNER_LIBS) -o $@

bench: all build/bench-runner
	@scripts/deps server bench
	@$(BENCH_CLUSTER) node tests/bench/peers.mjs $(T)
