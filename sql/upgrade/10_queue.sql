-- The old tables stand aside until 50_queue.sql has moved their rows.
ALTER TABLE public.ship_continuations SET SCHEMA ship_internal;
