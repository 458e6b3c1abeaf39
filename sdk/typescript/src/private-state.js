// Detects state of a class instance that its enumerable properties do not show.

/** An access to a private member that is not a method call. */
const PRIVATE_FIELD_ACCESS = /\.#[\w$\u0080-\uffff]+(?![\w$(])/;

/** @param {object} instance */
export function hasPrivateState(instance) {
  const keys = Reflect.ownKeys(instance);
  // An error's `stack` and `message` are own properties that are not enumerable.
  if (!(instance instanceof Error) && keys.length !== Object.keys(instance).length) return true;
  let prototype = Object.getPrototypeOf(instance);
  while (prototype !== null && prototype !== Object.prototype && prototype !== Error.prototype) {
    if (PRIVATE_FIELD_ACCESS.test(String(prototype.constructor)) || hasExternalGetter(instance, prototype)) return true;
    prototype = Object.getPrototypeOf(prototype);
  }
  return false;
}

/**
 * Whether a getter reads state from outside the instance, such as a WeakMap. It then differs on a shallow copy.
 * @param {object} instance
 * @param {object} prototype
 */
function hasExternalGetter(instance, prototype) {
  const copy = Object.create(Object.getPrototypeOf(instance), Object.getOwnPropertyDescriptors(instance));
  return Object.values(Object.getOwnPropertyDescriptors(prototype)).some(({ get: getter }) => {
    if (!getter) return false;
    try {
      const original = getter.call(instance);
      const copied = getter.call(copy);
      return Object(copied) !== copied && !Object.is(original, copied);
    } catch {
      return true;
    }
  });
}
