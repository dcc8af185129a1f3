\pset null '-'
SET ROLE ship_reader;

SELECT c.* FROM unnest(ARRAY[
    E'Looks good.\r\nBOT:SHIP --deadline 1h30m.',
    'bot:abort-ship',
    '@ship please pause',
    '@ship stop using the old API',
    '> @ship stop',
    'bot:ship --deadline soon',
    NULL]) body, ship_parse_command(body) c;

SELECT c.* FROM (VALUES
    ('bot:ship/deadline=2d', true),
    ('@ship stop', true),
    ('@ship stop', false),
    ('bot:ship --deadline 2', false)) v (body, is_label), ship_internal.read_command(body, is_label) c;

SELECT r.* FROM unnest('{<https://GitHub.com/Acme/Web/pull/12/files>,github.com/a/b/issues/3,a/b#4}'::text[]) ref,
    ship_internal.parse_ref(ref) r;
SELECT ship_internal.parse_ref('acme/..#1');
\echo :SQLSTATE
SELECT ship_internal.parse_duration('1.5 hours');
SELECT ship_internal.parse_duration('90');
\echo :SQLSTATE
SELECT ship_internal.inert('text', -1);
\echo :SQLSTATE

-- The trigger phrase is a setting, and inert text follows it.
RESET ROLE;
SET ship.trigger_phrase = 'robot';
SELECT (ship_parse_command('Robot stop')).verb AS new_phrase,
       (ship_parse_command('@ship stop')).verb AS old_phrase,
       (ship_parse_command(ship_internal.inert('Robot stop', 100))).verb AS inert;
SELECT ship_internal.inert('cc @alice', 100) = E'cc @\u200Balice' AS defused,
       octet_length(ship_internal.inert(repeat('@a ', 100000), 1000)) BETWEEN 900 AND 1000 AS cut;

-- Code stays as it is, in a block that it cannot close.
SELECT ship_internal.inert_comment('@a `@b`', 100) = E'@\u200Ba `@b`' AS span_kept,
       ship_internal.fenced(E'+@a <b>\n```\n', 'diff', 100) = E'````diff\n+@a <b>\n```\n````' AS block_kept,
       octet_length(ship_internal.fenced(repeat(E'@a\n', 100000), '', 1000)) BETWEEN 900 AND 1000 AS cut;

RESET ROLE;
SET standard_conforming_strings = off;
SELECT ship_internal.as_time('2026-01-02T03:04:05Z') IS NOT NULL AS is_read;
