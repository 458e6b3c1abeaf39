// The fixtures of `test.extend`.

import { validateArguments } from "../arguments.js";
import { describeType } from "../conversions.js";
import { createDeferred, onSettled, Promise } from "../runtime/promise.js";
import { reportUnknownOptions } from "./options.js";
import { listDestructuredNames } from "./parameters.js";

/** @typedef {(cleanup: () => unknown) => void} AddCleanup */

/**
 * @typedef {object} Fixture
 * @property {string} name
 * @property {(context: object, addCleanup: AddCleanup) => unknown} create Returns the value, or a promise of an
 *   object that holds it.
 * @property {string[]} dependencyNames
 * @property {boolean} isAutomatic
 * @property {"test" | "file" | "worker"} scope
 * @property {Fixture} [overridden] The earlier fixture of this name, on which this one can depend.
 */
/** @typedef {Map<string, Fixture>} FixtureMap */

/**
 * The values that exist for one test, one file or the whole instance.
 * @typedef {{ values: Map<Fixture, unknown>, addCleanup: AddCleanup }} FixtureScope
 */

const OPTION_KEYS = ["auto", "scope", "injected"];
const SCOPES = ["test", "file", "worker"];

/**
 * @param {FixtureMap | undefined} baseFixtures
 * @param {any[]} args An object of definitions; or a name, optional options, and a value or a function that returns it.
 * @returns {FixtureMap}
 */
export function extendFixtures(baseFixtures, args) {
  const fixtures = new Map(baseFixtures);
  /** @type {(name: string, definition: any, options: any, adapt: (setup: Function) => Fixture["create"]) => void} */
  const addFixture = (name, definition, options, adapt) => {
    reportUnknownOptions(options, OPTION_KEYS, `the fixture \`${name}\``);
    const overridden = fixtures.get(name);
    const scope = options.scope ?? overridden?.scope ?? "test";
    if (!SCOPES.includes(scope)) throw new TypeError(`the scope of the fixture \`${name}\` cannot be "${scope}"`);
    const isFunction = typeof definition === "function";
    fixtures.set(name, {
      name,
      create: isFunction ? adapt(definition) : () => ({ value: definition }),
      dependencyNames: isFunction ? getRequestedNames(definition, 0, `the fixture \`${name}\``) : [],
      isAutomatic: options.auto ?? overridden?.isAutomatic ?? false,
      scope,
      overridden,
    });
  };
  validateArguments(() => {
    const [first] = args;
    if (typeof first === "string") {
      return addFixture(first, args.at(-1), args.length > 2 ? args[1] : {}, adaptReturningSetup);
    }
    if (Object(first) !== first) {
      throw new TypeError(`\`extend\` needs an object of fixtures, not ${describeType(first)}`);
    }
    for (const [name, definition] of Object.entries(first)) {
      const hasOptions = Array.isArray(definition) && OPTION_KEYS.some((key) => key in Object(definition[1]));
      addFixture(name, hasOptions ? definition[0] : definition, hasOptions ? definition[1] : {}, adaptYieldingSetup);
    }
  });
  return fixtures;
}

/** @type {(body: Function, parameterIndex: number, label: string) => string[]} */
export function getRequestedNames(body, parameterIndex, label) {
  const names = listDestructuredNames(body, parameterIndex);
  if (names) return names;
  throw new TypeError(
    `${label} must destructure its context, as in \`({ name }) => …\`, since that selects the fixtures`,
  );
}

/**
 * Adapts a function that passes its value to `use`, and whose code after that is the teardown.
 * @param {Function} setup
 * @returns {Fixture["create"]}
 */
function adaptYieldingSetup(setup) {
  return (context, addCleanup) => {
    const creation = createDeferred("none");
    const release = createDeferred("none");
    const completion = createDeferred("none");
    const use = (/** @type {unknown} */ value) => {
      addCleanup(() => {
        release.resolve();
        return completion.promise;
      });
      creation.resolve({ value });
      return release.promise;
    };
    completion.resolve(setup(context, use));
    onSettled(
      completion.promise,
      () => creation.reject(new Error("a fixture returned without calling `use`")),
      creation.reject,
    );
    return creation.promise;
  };
}

/**
 * Adapts a function that returns its value, and passes its teardown to `onCleanup`.
 * @param {Function} setup
 * @returns {Fixture["create"]}
 */
function adaptReturningSetup(setup) {
  return (context, onCleanup) => Promise.resolve(setup(context, { onCleanup })).then((value) => ({ value }));
}

/**
 * Creates the requested and the automatic fixtures that do not exist yet, and stores their values in `context`.
 * @param {FixtureMap} fixtures
 * @param {string[]} requestedNames
 * @param {any} context
 * @param {Record<Fixture["scope"], FixtureScope>} scopes
 * @returns {Generator<unknown, void, any>}
 */
export function* setUpFixtures(fixtures, requestedNames, context, scopes) {
  /** @type {(fixture: Fixture, dependents: Fixture[]) => Generator<unknown, void, any>} */
  const setUpFixture = function* (fixture, dependents) {
    if (dependents.includes(fixture)) {
      throw new Error(`the fixtures form a cycle: ${[...dependents, fixture].map(({ name }) => name).join(" -> ")}`);
    }
    const { values, addCleanup } = scopes[fixture.scope];
    if (!values.has(fixture)) {
      for (const name of fixture.dependencyNames) {
        const dependency = name === fixture.name ? fixture.overridden ?? fixture : fixtures.get(name);
        if (dependency) yield* setUpFixture(dependency, [...dependents, fixture]);
      }
      values.set(fixture, (yield fixture.create(context, addCleanup)).value);
    }
    context[fixture.name] = values.get(fixture);
  };
  for (const fixture of fixtures.values()) {
    if (fixture.isAutomatic || requestedNames.includes(fixture.name)) yield* setUpFixture(fixture, []);
  }
}
