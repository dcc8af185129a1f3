-- A runner of the old version that is still connected is no longer known, so it gets no work.
-- The worker takes back its leases.
UPDATE ship_internal.runners SET gone_at = clock_timestamp() WHERE gone_at IS NULL;
