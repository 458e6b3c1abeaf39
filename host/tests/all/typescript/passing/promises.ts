import { check, step } from "tapgate";

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

async function* numbers(closed: string[]) {
  try {
    yield await Promise.resolve(1);
    yield* [2, Promise.resolve(3)];
    await sleep(1);
    yield 4;
  } finally {
    await sleep(1);
    closed.push("closed");
  }
}

class Base {
  name() {
    return "base";
  }
}

class Derived extends Base {
  #suffix = "!";
  async describe(prefix = ">") {
    await sleep(1);
    return [prefix, super.name(), await (async () => this.#suffix)(), arguments.length].join("");
  }
}

export default async function () {
  const order: string[] = [];
  setTimeout(() => order.push("timer"));
  clearTimeout(setTimeout(() => order.push("cleared")));
  queueMicrotask(() => order.push("microtask"));
  Promise.resolve().then(() => order.push("then"));
  order.push("sync");
  await sleep(1);
  check.equal(order, ["sync", "microtask", "then", "timer"]);

  const started = performance.now();
  await sleep(30);
  check.atLeast(performance.now() - started, 30);

  check.equal(await Promise.all([sleep(2).then(() => 1), 2, { then: (done: any) => done(3) }]), [1, 2, 3]);
  check.equal(await Promise.race([sleep(20), Promise.resolve("first")]), "first");
  check.equal(await Promise.any([Promise.reject(1), 2]), 2);
  check.equal(await Promise.any([Promise.reject(1)]).catch((error) => error.errors), [1]);
  check.equal(await Promise.allSettled([Promise.reject("no")]), [{ status: "rejected", reason: "no" }]);
  check.equal(await Promise.reject(1).finally(() => 2).catch((reason) => reason), 1);
  check.equal(await new Derived().describe(), ">base!0");

  const late = Promise.reject(new Error("handled later"));
  await sleep(1);
  check.equal(await late.catch((error) => error.message), "handled later");

  const closed: string[] = [];
  check.equal(await Array.fromAsync(numbers(closed)), [1, 2, 3, 4]);
  for await (const number of numbers(closed)) if (number === 2) break;
  check.equal(closed, ["closed", "closed"]);

  let ticks = 0;
  await new Promise<void>((resolve) => {
    const id = setInterval(() => ++ticks === 3 && (clearInterval(id), resolve()), 1);
  });
  check.equal(await step("a step gives its value", async () => ticks), 3);
}
