ALTER TABLE public.ship_intents ADD errand_number int, ADD purpose text;
