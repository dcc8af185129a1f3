ALTER TABLE public.ship_intents ADD kind text NOT NULL DEFAULT 'pull_request', ADD ticket_source text, ADD ticket_ref text;
UPDATE public.ship_intents SET kind = 'mission', ticket_source = 'github', ticket_ref = '#' || issue_number
WHERE issue_number IS NOT NULL;
ALTER TABLE ship_internal.commands ADD ticket_source text, ADD ticket_ref text NOT NULL DEFAULT '';
