import { check, must } from "tapgate";

type Task = () => Promise<unknown>;
type Start = (task: Task, resolve: (value: unknown) => void) => Promise<unknown>;

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

// The ways in which queues hand a task's result back.
const adopts: Start = async (task, resolve) => {
  const result = (async () => task())();
  resolve(result);
  await result;
};
const awaits: Start = async (task, resolve) => resolve(await task());
const chains: Start = (task, resolve) => task().then(resolve);

/** Queues the task, and starts it from an attempt that is then discarded. */
async function startedByAnAttempt(start: Start, task: Task) {
  const queue: Task[] = [];
  const queued = new Promise((resolve) => queue.push(() => start(task, resolve)));
  let attempts = 0;
  await must.eventually(async () => {
    check.greater(++attempts, 1);
    await queue.shift()?.();
  });
  await queued;
}

export default async function () {
  await startedByAnAttempt(adopts, async () => check.ok(false)); // fails: queued outside
  await startedByAnAttempt(adopts, async () => check.ok(!await sleep(1).then(() => true))); // fails: queued outside
  await startedByAnAttempt(adopts, () => sleep(1).then(() => check.ok(false))); // fails: queued outside
  await startedByAnAttempt(awaits, async () => check.ok(false)); // fails: queued outside
  await startedByAnAttempt(chains, async () => check.ok(false)); // fails: queued outside
  await startedByAnAttempt(chains, async () => check.eventually(() => false, { timeout: 5 })); // fails: queued outside
  // This one ends after the poll has.
  const leaves: Start = async (task, resolve) => void awaits(task, resolve);
  await startedByAnAttempt(leaves, async () => (check.ok(false), await sleep(200))); // fails: queued outside
  for (const start of [adopts, awaits, chains]) await startedByAnAttempt(start, async () => check.ok(true));
}
