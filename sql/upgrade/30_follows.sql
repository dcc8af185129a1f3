ALTER TABLE public.ship_intents ADD first_session uuid;
ALTER TABLE ship_internal.runners ADD follows boolean NOT NULL DEFAULT false;
ALTER TABLE ship_internal.watches
    ADD settings text NOT NULL DEFAULT '',
    ADD rules jsonb DEFAULT '[]',
    ADD sweeps boolean NOT NULL DEFAULT false;
