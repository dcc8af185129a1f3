# The extension, by PGXS. The top Makefile runs this in build/pg<major>/.

ROOT := ../..
include $(ROOT)/mk/common.mk

MODULE_big = ship
OBJS := $(patsubst %.c,%.o,$(call sources,extension common))
EXTENSION = ship
DATA_built = ship--$(SHIP_VERSION).sql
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

$(DATA_built): $(ROOT)/sql/install $(sort $(wildcard $(ROOT)/sql/install/*.sql))
	awk 'FNR == 1 && NR > 1 { print "" } 1' $(filter %.sql,$^) >$@

-include $(OBJS:.o=.d)
