// Times how long a dead or frozen runner's work waits for another runner.
import { eventually } from './patience.mjs';

/** Ask while it is still connected. */
export const runnerId = (db, { name }) =>
  db.value(
    `SELECT r.id FROM ship_internal.runners r JOIN pg_stat_activity a ON a.pid = r.backend_pid
     WHERE r.gone_at IS NULL AND a.application_name = $1`,
    name,
  );

export const leasesOf = (db, id) =>
  db.rows(`SELECT id, lease, lease_until FROM ship_internal.queue work WHERE runner_id = $1 AND lease IS NOT NULL`, id);

/** The time at which each of these actions has been seen with a new lease, or done. */
export async function takenOver(db, leases) {
  let waiting = leases;
  await eventually('the work is taken over', async () => {
    waiting = await db.rows(
      `SELECT id, old.lease FROM ship_internal.queue work JOIN unnest($1::uuid[], $2::uuid[]) old (id, lease) USING (id)
       WHERE work.lease = old.lease OR (work.lease IS NULL AND due_at <= now())`,
      waiting.map(({ id }) => id),
      waiting.map(({ lease }) => lease),
    );
    return waiting.length === 0;
  });
  return Date.now();
}
