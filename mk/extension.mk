# The extension, by PGXS. The top Makefile runs this in build/pg<major>/.

ROOT := ../..
include $(ROOT)/mk/common.mk

MODULE_big = ship
OBJS := $(patsubst %.c,%.o,$(call sources,extension common))
EXTENSION = ship
RELEASED = 0.1.0
DATA_built = ship--$(SHIP_VERSION).sql ship--$(RELEASED)--$(SHIP_VERSION).sql ship--$(RELEASED).sql
VPATH = $(ROOT)
NO_INSTALLCHECK = 1

PG_CPPFLAGS = $(SHIP_CPPFLAGS) -I$(ROOT)/extension
PG_CFLAGS = $(SHIP_CFLAGS) -Wno-declaration-after-statement -fno-semantic-interposition
# -Bsymbolic: a server function of the same name must never stand in for one of ours.
SHLIB_LINK = -lyaml -lm -Wl,-Bsymbolic

PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

# The server may have been built by a newer compiler than this one.
override CFLAGS := $(filter-out -Wmissing-variable-declarations,$(CFLAGS))

$(OBJS): %.o: %.c $(ROOT)/ship.control
	$(call compile,$(CC) $(CFLAGS) $(CPPFLAGS))

parts = $(sort $(wildcard $(ROOT)/sql/$(1).sql))
join_parts = awk 'FNR == 1 && NR > 1 { print "" } 1'

ship--$(SHIP_VERSION).sql: $(ROOT)/sql/install $(call parts,install/*)
	$(join_parts) $(filter %.sql,$^) >$@

# The upgrade runs the install script again, between its own parts: see sql/upgrade/README.md.
ship--$(RELEASED)--$(SHIP_VERSION).sql: ship--$(SHIP_VERSION).sql $(ROOT)/sql/upgrade $(call parts,upgrade/*)
	sed -E -e '/^\\echo/d' -e 's/^CREATE (FUNCTION|PROCEDURE|AGGREGATE|VIEW|TRIGGER) /CREATE OR REPLACE \1 /' \
		-e 's/^CREATE (SCHEMA|TABLE|SEQUENCE|INDEX|UNIQUE INDEX) /&IF NOT EXISTS /' $< | \
		$(join_parts) $(call parts,upgrade/[!5-9]*) - $(call parts,upgrade/[5-9]*) >$@

# With this, a backup of the released version can be restored and then upgraded.
ship--$(RELEASED).sql: $(ROOT)/sql/upgrade/ship--$(RELEASED).sql.gz
	gzip -dc $< >$@

-include $(OBJS:.o=.d)
