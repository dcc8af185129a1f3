ALTER TABLE public.ship_intents
    ADD guarded text[] NOT NULL DEFAULT '{}',
    ADD afterwards text,
    ADD afterwards_detail text NOT NULL DEFAULT '';
