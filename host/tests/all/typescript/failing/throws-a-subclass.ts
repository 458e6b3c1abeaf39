import { check } from "tapgate";

class ShopError extends Error {}

class SoldOut extends ShopError {
  constructor(sku: string) {
    super(`no more ${sku}`);
  }
}

export default function () {
  check.ok(true);
  throw new SoldOut("tea"); // fails: no more tea
}
