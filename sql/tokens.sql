\set SHOW_CONTEXT never
\pset format unaligned
SET ROLE ship_operator;
SELECT ship_create_token('deploys', ' Operator ') AS token \gset
SELECT ship_create_token('deploys') <> :'token' AS another, ship_create_token('brief', 'reader', '1 us') ~ '^ship_[0-9a-f]{64}$' AS shaped;
SELECT name, role, expires_at FROM ship_tokens ORDER BY role;
SELECT ship_create_token('');
SELECT ship_create_token(E'two\nlines');
SELECT ship_create_token('x', 'admin');
SELECT ship_create_token('x', 'reader', '-1 day');
RESET ROLE;

-- Only a hash is kept.
SELECT count(*) FROM ship_internal.tokens t WHERE strpos(t::text, substr(:'token', 6)) > 0;
SELECT * FROM ship_internal.token_holder(encode(sha256(:'token'), 'hex'));

SET ROLE ship_reader;
SELECT ship_create_token('mine', 'operator');
SELECT ship_revoke_token('deploys');
SET ROLE ship_operator;
SELECT ship_revoke_token('deploys');
SELECT ship_revoke_token('deploys');
RESET ROLE;
SELECT * FROM ship_internal.token_holder(encode(sha256(:'token'), 'hex'));
