import { check } from "tapgate";

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

class Counter {
  #step = 1;
  constructor(private readonly start: number) {}
  next = async () => this.start + this.#step;
  async *[Symbol.asyncIterator]() {
    yield* [this.start, await this.next()];
  }
}

const counted: number[] = [];
for await (const count of new Counter(1)) counted.push(count);

export default async function () {
  check.equal(counted satisfies number[], [1, 2]);

  const timeout = new Promise((_, reject) => setTimeout(reject, 20, new Error("too slow")));
  check.equal(await Promise.race([new Counter(2).next(), timeout]), 3);

  console.time("background");
  void sleep(1);
  Promise.reject(new Error("ignored")).catch(() => {});
  console.timeEnd("background");
}
