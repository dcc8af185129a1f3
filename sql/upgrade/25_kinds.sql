ALTER TABLE public.ship_intents ADD kind text NOT NULL DEFAULT 'pull_request';
UPDATE public.ship_intents SET kind = 'mission' WHERE issue_number IS NOT NULL;
