import { check } from "tapgate";

export default function () {
  const order: any = undefined;
  check.ok(order.id); // fails: TypeError
}
