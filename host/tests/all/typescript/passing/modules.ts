import { check } from "tapgate";
import Square, * as shapes from "./lib/shapes.ts";
import { bump, Colour, count, Shape } from "./lib/shapes";
import data from "./lib/data.json" with { type: "json" };

export default async function () {
  const square: Shape = new Square(2);
  check.equal({ ...square }, { side: 2, sides: 4 });
  check.equal([Colour.Red, shapes.Colour.Green], [0, "green"]);
  bump();
  check.equal(count, 1, "bindings are live");
  check.equal((await import("./lib/counter.ts")).count, 1, "a module is evaluated once");
  check.equal(data.id, 9007199254740993n);
}
