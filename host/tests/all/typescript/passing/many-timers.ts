import { check } from "tapgate";

const TIMER_COUNT = 100_000;

export default async function () {
  const fired: number[] = [];
  const ids = Array.from({ length: TIMER_COUNT }, (_, index) => setTimeout(() => fired.push(index), 0));
  for (let index = 1; index < TIMER_COUNT; index += 2) clearTimeout(ids[index]);
  await new Promise((resolve) => setTimeout(resolve, 0));
  check.equal(fired.length, TIMER_COUNT / 2);
  check.ok(fired.every((index, position) => index === 2 * position), "the timers fire in order");

  const delays: number[] = [];
  await Promise.all(
    [300, 0, 200, 100].map((delay) => new Promise((resolve) => setTimeout(() => resolve(delays.push(delay)), delay))),
  );
  check.sorted(delays);
}
