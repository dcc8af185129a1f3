# Every real package manager in the sandbox. ONLY=<name> picks one.

.PHONY: test-ecosystems

test-ecosystems: extension build/asan/ship tests/node_modules
	@scripts/deps ecosystems
	@SHIP_BIN=$(CURDIR)/build/asan/ship SHIP_TEST_PATIENCE_MS=600000 scripts/cluster with \
		node --test --test-reporter=spec $(if $(ONLY),'--test-name-pattern=$(ONLY)') tests/ecosystems/managers.test.mjs
