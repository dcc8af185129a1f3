// Usage: node peer-process.mjs PEER URL TEST WORKLOAD. Prints each probe's number and the time that it began.
import { now } from './common.mjs';
import { WORKLOADS } from './step.mjs';

const [name, url, test, workload] = process.argv.slice(2);
const { work } = await import(`./contenders/${name}.mjs`);

await work(url, test, { workload: WORKLOADS[workload], probe: ({ number }) => console.log(`${number} ${now()}`) });
