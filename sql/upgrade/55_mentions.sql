-- A session that a mention started never ends a draft or merges. In 0.1.0 only its command shows that.
UPDATE ship_internal.states s SET state = state || '{"by_mention": true}'
FROM (SELECT DISTINCT ON (c.intent_id) c.intent_id, c.verb
      FROM ship_internal.commands c JOIN public.ship_intents i ON i.id = c.intent_id
      WHERE c.outcome = 'taken' AND c.actor = i.created_by_user AND c.created_at <= i.created_at
      ORDER BY c.intent_id, c.verb = 'ship' DESC, c.issued_at) starter
WHERE starter.intent_id = s.intent_id AND starter.verb = 'instruct';
