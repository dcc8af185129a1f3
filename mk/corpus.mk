# make test-corpus DATA=path scores real CI data, which is not part of the project. See docs/ci.md.

.PHONY: test-corpus

CORPUS_PSQL = scripts/cluster with psql -Xq -v ON_ERROR_STOP=1 -c 'CREATE EXTENSION IF NOT EXISTS ship'

test-corpus: extension
	$(if $(wildcard $(DATA)/logs/index.jsonl),,$(error DATA must name a folder with logs/index.jsonl and actions/))
	@$(CORPUS_PSQL) -v data='$(abspath $(DATA))' -f tests/corpus/score.sql
