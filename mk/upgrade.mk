# What the upgrade tests compare with.

.PHONY: stored-names

stored-names: extension
	@scripts/cluster with psql -Xq -v ON_ERROR_STOP=1 -c 'CREATE EXTENSION ship' \
		-c '\copy (SELECT * FROM ship_internal.stored_names() ORDER BY 1) TO tests/upgrade/names/$(SHIP_VERSION).tsv'
