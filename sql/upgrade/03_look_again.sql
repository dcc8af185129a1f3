-- What the old rules ordered is not carried out: an action this old gives way to a probe, and a
-- full one, so the new rules decide from the present facts.
UPDATE public.ship_continuations SET decided_at = least(decided_at, now() - interval '2 min'), recheck_at = NULL;
