import * as tapgate from "tapgate";
import { check } from "tapgate";

class Money {
  currency = "EUR";
  #cents: number;
  constructor(cents: number) {
    this.#cents = cents;
  }
}

const balances = new WeakMap<object, number>();

class Account {
  owner = "ann";
  constructor(balance: number) {
    balances.set(this, balance);
  }
  get balance() {
    return balances.get(this);
  }
}

export default function () {
  const body: any = { id: 1 };
  check.equal(body.absent, undefined);
  check.equal(undefined, body.absent);
  check.equal(body.absent, void 0);
  check.equal(body.absent, body.id === 1 ? undefined : 1);
  tapgate.check.equal(body.absent, undefined);
  const query = new URLSearchParams("a=1");
  check.equal(query.get("typo"), query.get("otherTypo")); // fails: returned null
  check.equal(query.get("absent"), null);
  check.equal(body.typo, body.otherTypo); // fails: is or contains undefined
  (check.equal as any)(body.typo); // fails: is an argument missing
  (check.equal as any)(body.id); // fails: is an argument missing
  check.equal([body.id, body.typo], [1, body.otherTypo]); // fails: is or contains undefined
  check.subset({ id: body.typo }, { id: body.otherTypo }); // fails: is or contains undefined
  check.sameItems([body.typo], [body.otherTypo]); // fails: is or contains undefined
  check.contains([body.typo], body.otherTypo); // fails: is or contains undefined
  check.equal(new Date("x"), new Date("y")); // fails: an invalid Date
  check.equal(new Money(1), new Money(2)); // fails: private state
  check.equal([new (class extends Money {})(1)], [new Money(2)]); // fails: private state
  check.equal(new Account(1), new Account(2)); // fails: private state
  check.equal(new Error("a", { cause: 1 }), new Error("a", { cause: 2 }), "causes"); // fails: causes
  check.notEqual("tea", /tea/); // fails: a RegExp differs
}
