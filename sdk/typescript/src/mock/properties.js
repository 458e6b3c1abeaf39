// Replaces a property, and restores it later.

/**
 * Returns the descriptor of an own or inherited property.
 * @type {(object: any, key: PropertyKey) => PropertyDescriptor | undefined}
 */
export function findDescriptor(object, key) {
  if (object === null) return;
  return Object.getOwnPropertyDescriptor(object, key) ?? findDescriptor(Object.getPrototypeOf(object), key);
}

/**
 * Defines an own property, and returns a function that undoes it.
 * @param {object} object
 * @param {PropertyKey} key
 * @param {PropertyDescriptor} descriptor
 */
export function overrideProperty(object, key, descriptor) {
  const previous = Object.getOwnPropertyDescriptor(object, key);
  const enumerable = findDescriptor(object, key)?.enumerable ?? true;
  Object.defineProperty(object, key, { ...descriptor, enumerable, configurable: previous?.configurable ?? true });
  return () => void (previous ? Object.defineProperty(object, key, previous) : Reflect.deleteProperty(object, key));
}

/** @type {(object: object, key: PropertyKey, value: unknown) => () => void} */
export const overrideValue = (object, key, value) => overrideProperty(object, key, { value, writable: true });

/** Functions that each undo one change. */
export class RestoreStack {
  /** @type {Set<() => void>} */
  #actions = new Set();

  /**
   * Returns a function that runs `action` unless it has already run.
   * @param {() => void} action
   */
  add(action) {
    this.#actions.add(action);
    return () => void (this.#actions.delete(action) && action());
  }

  restoreAll() {
    const actions = [...this.#actions].reverse();
    this.#actions.clear();
    for (const action of actions) action();
  }
}
