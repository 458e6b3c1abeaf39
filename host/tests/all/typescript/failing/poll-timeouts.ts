import { check, must } from "tapgate";

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

export default async function () {
  check.eventually(() => false, { timeout: 20, name: "returned false" }); // fails: returned false
  check.eventually(() => [].find(Boolean), { timeout: 20, name: "found nothing" }); // fails: found nothing
  const soon = { timeout: 20 };
  await check.eventually(async () => [].find(Boolean), soon); // fails: returned undefined
  check.eventually(() => [0].filter(Boolean), soon); // fails: returned []
  await check.eventually(async () => ({}), soon); // fails: returned {}
  check.eventually(function () { // fails: returned undefined
    return [].find(Boolean);
  }, soon);
  const beside = setInterval(() => check.ok(true), 1);
  await check.eventually(() => new Promise((resolve) => setTimeout(resolve, 5, null)), soon); // fails: returned null
  await check.eventually(async () => { // fails: made no check
    await sleep(5);
  }, soon);
  clearInterval(beside);
  await must.eventually(async () => {
    await sleep(1);
    must.ok(false, "the last attempt"); // fails: the last attempt
  }, { timeout: 20 });
  check.ok(false, "is never reached");
}
