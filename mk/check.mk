# Tests, fuzzers and linters. T=<names> narrows a suite.

.PHONY: installcheck test test-programs test-extension test-unit test-sql test-isolation test-e2e unit-programs fuzz lint format
.SECONDARY:

PURE_SOURCES := $(call sources,extension/policy) $(SHARED_SOURCES)
SERVER_HEADERS = -isystem $(shell $(PG_CONFIG) --includedir-server)
chosen = $(or $(basename $(notdir $(T))),$(basename $(notdir $(wildcard $(1)/*.c))))

# From an archive, a program takes only what it uses: the policy needs an allocator from its host.
build/asan/pure.a: $(PURE_SOURCES:%.c=build/asan/%.o)
build/fuzz/pure.a: $(PURE_SOURCES:%.c=build/fuzz/%.o)
build/asan/pure.a build/fuzz/pure.a:
	@rm -f $@ && $(AR) rcs $@ $^

unit-programs: $(addprefix build/unit/,$(call chosen,tests/unit))

build/unit/%: build/asan/tests/unit/%.o build/asan/pure.a
	@mkdir -p $(@D)
	@$(CC) $(SANITIZE) $^ $(RUNNER_LIBS) -o $@

build/unit/github_host: build/asan/runner/github/host.o

test-programs: unit-programs extension build/asan/ship

test:
	@scripts/deps build server sandbox test
	+@$(MAKE) test-programs
	@scripts/test unit sql isolation e2e

# As PGXS has it: against the installed extension, in the server that the PG variables name.
installcheck:
	@SHIP_CLUSTER=installed scripts/test sql isolation

test-extension: extension
	@scripts/test sql isolation

test-unit: unit-programs
test-sql test-isolation: extension
test-e2e: extension build/asan/ship tests/node_modules
test-unit test-sql test-isolation test-e2e:
	@T='$(T)' scripts/test $(@:test-%=%)

tests/node_modules:
	@scripts/deps test

FUZZ_SECONDS ?= 10

build/fuzz/%.o: %.c
	$(call compile,clang $(SHIP_CFLAGS) $(SANITIZE) -fsanitize=fuzzer-no-link $(RUNNER_CPPFLAGS))

build/fuzzers/%: build/fuzz/tests/fuzz/%.o build/fuzz/pure.a
	@mkdir -p $(@D)
	@clang $(SANITIZE) -fsanitize=fuzzer $(filter %.o,$^) $(filter %.a,$^) $(FUZZ_LIBS) $(RUNNER_LIBS) -o $@

build/fuzzers/agent_output: $(patsubst %,build/fuzz/runner/%.o,agent/transcript agent/meter agent/pick json_text secrets)

# The facts are server code. An error other than a refused text is a crash, and nothing writes jsonb.
FACTS_OBJECTS := $(patsubst %.c,build/fuzz/%.o,$(call sources,extension/facts tests/fuzz/server))
UNREACHED = errstart errstart_cold errcode errmsg errmsg_internal errfinish ProcessInterrupts \
	pushJsonbValue JsonbValueToJsonb int64_to_numeric
$(FACTS_OBJECTS) build/fuzz/tests/fuzz/facts.o: RUNNER_CPPFLAGS += $(SERVER_HEADERS)
build/fuzzers/facts: $(FACTS_OBJECTS)
build/fuzzers/facts: FUZZ_LIBS = $(UNREACHED:%=-Wl,--defsym=%=server_unreached) \
	-L$(shell $(PG_CONFIG) --pkglibdir) -L$(shell $(PG_CONFIG) --libdir) -lpgcommon -lpgport

fuzz: $(addprefix build/fuzzers/,$(call chosen,tests/fuzz))
	@scripts/fuzz $(FUZZ_SECONDS) $^

lint:
	@scripts/deps build lint
	+@scripts/lint $(F)

tidy/extension/%: TIDY_FLAGS = $(SERVER_HEADERS)
tidy/tests/fuzz/%: TIDY_FLAGS = $(SERVER_HEADERS)
tidy/%:
	@found=$$(clang-tidy --quiet $* -- -std=gnu11 $(TIDY_FLAGS) $(RUNNER_CPPFLAGS) 2>&1) || \
		{ echo "$$found"; exit 1; }

format:
	@clang-format -i $(or $(F),$(shell find extension runner tests -name node_modules -prune -o -name '*.[ch]' -print))
