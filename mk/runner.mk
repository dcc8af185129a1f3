# The runner: build/ship, and build/asan/ship under sanitizers for the tests.

CFLAGS ?= -O2 -g
SANITIZE = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

PACKAGES = glib-2.0 gio-2.0 libpq libcurl jansson libcrypto libmicrohttpd yaml-0.1
PACKAGE_CPPFLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES)))
RUNNER_CPPFLAGS = $(SHIP_CPPFLAGS) -Irunner $(PACKAGE_CPPFLAGS)
RUNNER_LIBS = -Wl,--as-needed $(shell pkg-config --libs $(PACKAGES)) -lm -pthread

RUNNER_SOURCES := $(call sources,runner common)

runner: build/ship

build/ship: $(RUNNER_SOURCES:%.c=build/release/%.o)
build/ship build/bench-runner:
	@echo '  LINK  $@'
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(RUNNER_LIBS) -o $@

build/asan/ship: $(RUNNER_SOURCES:%.c=build/asan/%.o)
build/asan/ship build/asan/bench-runner:
	@echo '  LINK  $@'
	@$(CC) $(SANITIZE) $^ $(RUNNER_LIBS) -o $@

build/release/%.o: %.c ship.control
	$(call compile,$(CC) $(SHIP_CFLAGS) $(CFLAGS) $(RUNNER_CPPFLAGS) $(CPPFLAGS))

build/asan/%.o: %.c ship.control
	$(call compile,$(CC) $(SHIP_CFLAGS) $(SANITIZE) $(RUNNER_CPPFLAGS))

-include $(shell find build/release build/asan build/fuzz -name '*.d' 2>/dev/null)
