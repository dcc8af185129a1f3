// What /proc says of the processes that a test started.
import { readFileSync, readdirSync } from 'node:fs';

function describe(pid) {
  try {
    const [, name, rest] = /\((.*)\) (.*)/s.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'));
    const fields = rest.split(' ');
    return { pid: Number(pid), name, state: fields[0], parent: Number(fields[1]), startedAt: fields[19] };
  } catch {
    return undefined;
  }
}

/** Every process in a runner's sandboxes. */
export function sandboxed(runnerPid) {
  const all = readdirSync('/proc').filter(Number).map(describe).filter(Boolean);
  const children = (pid) => all.filter(({ parent }) => parent === pid);
  const family = (member) => [member, ...children(member.pid).flatMap(family)];
  return children(runnerPid)
    .filter(({ name }) => name === 'bwrap')
    .flatMap(family);
}

export function isAlive({ pid, startedAt }) {
  const now = describe(pid);
  return now?.startedAt === startedAt && now.state !== 'Z';
}

export const residentKib = (pid) => Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);

export const openFiles = (pid) => readdirSync(`/proc/${pid}/fd`).length;
