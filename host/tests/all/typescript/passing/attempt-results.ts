import { check, must, step } from "tapgate";

const options = { timeout: 1000 };
let callCount = 0;

function listOrders(): number[] {
  check.ok(true, "the helper's own check");
  return ++callCount < 3 ? [] : [7];
}

function verifyOrders() {
  check.equal(listOrders().map((id) => id), [7]);
}

async function verifyOrdersLater(delay: number) {
  await new Promise((resolve) => setTimeout(resolve, delay));
  verifyOrders();
}

class Shop {
  verify(): void {
    verifyOrders();
  }
  async verifyLater() {
    await verifyOrdersLater(1);
  }
}

const shop = new Shop();

export default async function () {
  check.equal(must.eventually(() => listOrders().find((id) => id === 7), options), 7);
  check.equal(callCount, 3);
  check.equal(must.eventually(() => ({ count: listOrders().length - 1 }), options), { count: 0 });

  must.eventually(verifyOrders, options);
  must.eventually(() => verifyOrders(), options);
  must.eventually(() => shop.verify(), options);
  must.eventually(() => void listOrders(), options);
  must.eventually(() => listOrders().forEach((id) => check.equal(id, 7)), options);
  must.eventually(() => step("block", () => { verifyOrders(); }), options);
  must.eventually(() => step("reference", verifyOrders), options);
  must.eventually(() => step("call", () => shop.verify()), options);
  must.eventually(() => callCount > 0 ? verifyOrders() : shop.verify(), options);
  await must.eventually(() => Promise.resolve(7).then((id) => { check.contains(listOrders(), id); }), options);
  callCount = 0;
  const findOrder = () => listOrders()[0];
  check.equal(must.eventually(() => step("search", () => findOrder()), options), 7);
  must.eventually(function () {
    if (listOrders().length === 0) return false;
    check.equal(listOrders(), [7]);
  }, options);
  await must.eventually(() => verifyOrdersLater(1), options);
  await must.eventually(async () => await verifyOrdersLater(1), options);
  await must.eventually(() => new Shop().verifyLater(), options);
  await must.eventually(async () => {
    return verifyOrders();
  }, options);
  await must.eventually(() => Promise.all([1, 2].map(async (delay) => { await verifyOrdersLater(delay); })), options);
}
