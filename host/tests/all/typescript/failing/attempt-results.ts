import { check } from "tapgate";

const options = { timeout: 10 };

function listOrders(): { isPaid: boolean }[] {
  check.ok(true, "the helper's own check");
  return [{ isPaid: false }];
}

function findPaidOrder() {
  for (const order of listOrders()) if (order.isPaid) return order;
}

async function fetchPaidOrder() {
  return await Promise.resolve(findPaidOrder());
}

export default async function () {
  check.eventually(() => listOrders().find((order) => order.isPaid), options); // fails: returned undefined
  check.eventually(() => listOrders().filter((order) => order.isPaid), options); // fails: returned []
  check.eventually(() => listOrders().length - 1, options); // fails: returned 0
  check.eventually(() => listOrders().map((order) => order.isPaid), options); // fails: use .every()
  check.eventually(() => listOrders().values(), options); // fails: an iterator
  check.eventually(() => listOrders().slice(1).map(() => {}), options); // fails: returned []
  check.eventually(findPaidOrder, options); // fails: returned undefined
  check.eventually(() => findPaidOrder(), options); // fails: returned undefined
  check.eventually(() => { // fails: returned null
    check.ok(true);
    return null;
  }, options);
  await check.eventually(fetchPaidOrder, options); // fails: returned undefined
  await check.eventually(async () => await fetchPaidOrder(), options); // fails: returned undefined
  check.eventually(() => new Error("not ready"), options); // fails: not ready
}
