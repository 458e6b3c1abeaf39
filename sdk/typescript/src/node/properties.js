// Defines the properties of modules and prototypes.

/** The web APIs are installed after these modules are evaluated, so they are read from here when they are used. */
export const globals = /** @type {any} */ (globalThis);

/**
 * Defines properties that are computed on first use, after the snapshot, and can be assigned.
 * @template {object} T
 * @param {T} target
 * @param {Record<string, () => unknown>} factories
 */
export function defineLazyProperties(target, factories, enumerable = true) {
  for (const [name, createValue] of Object.entries(factories)) {
    /** @param {unknown} value */
    const set = (value) => {
      Object.defineProperty(target, name, { value, writable: true, configurable: true, enumerable });
      return value;
    };
    Object.defineProperty(target, name, { get: () => set(createValue()), set, configurable: true, enumerable });
  }
  return target;
}

/**
 * Exports the globals in `names`, which are separated by spaces.
 * @type {<T extends object>(target: T, names: string) => T}
 */
export function exportGlobals(target, names) {
  return defineLazyProperties(target, Object.fromEntries(names.split(" ").map((name) => [name, () => globals[name]])));
}

/**
 * Defines the getters and setters of `source` on `target`, as a class body would.
 * @type {(target: object, source: object & ThisType<any>) => void}
 */
export function defineAccessors(target, source) {
  for (const [name, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(source))) {
    Object.defineProperty(target, name, { ...descriptor, enumerable: false });
  }
}

/**
 * Packages call the constructors of Node.js without `new`, as in `Writable.call(this)`, so these are not classes.
 * @type {(child: Function, parent: Function) => void}
 */
export function extendConstructor(child, parent) {
  Object.setPrototypeOf(child.prototype, parent.prototype);
  Object.setPrototypeOf(child, parent);
}

/**
 * Like `instanceof`, without `Symbol.hasInstance`.
 * @type {(value: any, constructor: Function) => boolean}
 */
export const isInstance = (value, constructor) => Object.prototype.isPrototypeOf.call(constructor.prototype, value);

/**
 * A table of methods. Their arguments are validated at run time.
 * @typedef {Record<string | symbol, (this: any, ...args: any[]) => any>} Methods
 */
