import { check, select } from "tapgate";

class Opaque {
  #state = Math.random();
}

export default async function () {
  const promise = Promise.resolve(false);
  check.ok(promise); // fails: is an `await` missing
  check.notEqual({ promise }, 1); // fails: is an `await` missing
  check.ok(Math.random); // fails: not a condition
  check.equal(Math.random, Math.random); // fails: a function cannot be compared
  check.equal(new Opaque(), new Opaque()); // fails: Opaque cannot be compared
  check.matches(undefined!, /undefined/); // fails: must be a string
  check.lacks(undefined!, "secret", "nothing to look in"); // fails: nothing to look in
  check.lacks([{ id: 1 }], { id: undefined }); // fails: is a property misspelt
  check.notEqual(({ id: 1 } as any).idd, 1); // fails: differs from everything
  check.notEqual(1, ({ id: 1 } as any).idd); // fails: differs from everything
  check.ok(select([{ id: 1 }], "$[?@.id == 9]")); // fails: the collection is empty
  check.ok(new Set()); // fails: the collection is empty
  check.equal([Number("a")], [Number("b")]); // fails: cannot be read as JSON
  check.ok(404, 200 as any); // fails: the name of a check must be a string
  check.schema(undefined, { type: "object" }); // fails: not JSON
  check.fileAbsent("out/a.txt"); // fails: starts inside out/
  check.fileAbsent("*.txt"); // fails: does not support wildcards
  check.status(200 as any, 200); // fails: a response is needed
}
