// Plays stories side by side, on a cluster of its own, until enough faults have happened.
import { Cluster } from '../e2e/operations/cluster.mjs';
import { Faults } from './faults.mjs';
import { Random } from './random.mjs';
import { Stage } from './stage.mjs';
import { STORIES } from './stories.mjs';
import { tally } from './writes.mjs';

const RUNNERS = 3;
const NAMES = Object.keys(STORIES);

/** The seed fixes the order of stories and faults, but not how they fall against each other. */
export async function chaos({ seed, count }) {
  const cluster = await Cluster.start();
  try {
    const stage = await Stage.open({ seed, runners: RUNNERS, cluster: { PGHOST: cluster.host } });
    const faults = new Faults({ stage, cluster, random: new Random(seed, 'faults') });
    const choice = new Random(seed, 'stories');
    const lane = async (first) => {
      await stage.play(first);
      while (faults.happened.length < count) await stage.play(choice.pick(NAMES));
    };
    await Promise.all([faults.inflict(count), ...NAMES.map(lane)]);
    const problems = await stage.close();
    const log = await cluster.log();
    return {
      problems: [...problems, ...(log.match(/.*(terminated by signal|deadlock detected|ship could not).*/g) ?? [])],
      faults: tally(faults.happened),
      struck: tally(faults.struck),
      stories: tally(stage.plays.map(({ name }) => name)),
      writes: stage.github.writes.length,
      agentRuns: stage.world.agent.runs.length,
      killedWithAgents: stage.fleet.agentsKilled,
      takeovers: faults.takeovers,
    };
  } finally {
    await cluster.destroy();
  }
}
