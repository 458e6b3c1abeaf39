import { check, must } from "tapgate";

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

export default async function () {
  let attempts = 0;
  const value = must.eventually(() => {
    if (++attempts === 1) throw new Error("not yet");
    must.greater(attempts, 2);
    check.equal(attempts, 4);
    return "done";
  });
  check.equal([value, attempts], ["done", 4]);

  const rows: number[] = [];
  setTimeout(() => rows.push(7), 20);
  check.equal(check.eventually(() => rows.find((row) => row > 0)), 7, "timers run between attempts");

  // Each poll waits for the other, so neither may block the event loop.
  const counts = [0, 0];
  const waitForPeer = (own: number) =>
    must.eventually(async () => {
      counts[own]++;
      await sleep(2);
      must.atLeast(counts[1 - own], 3);
      return { own };
    });
  check.equal(await must.eventually(() => Promise.all([waitForPeer(0), waitForPeer(1)])), [{ own: 0 }, { own: 1 }]);
}
