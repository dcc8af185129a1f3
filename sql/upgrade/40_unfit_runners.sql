ALTER TABLE ship_internal.runners ADD unfit_until timestamptz;
