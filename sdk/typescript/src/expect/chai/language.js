// The members of a Chai chain that assert nothing.

export const CHAI_WORDS = "to be been is that which and has have with at of same but does still also".split(" ");

/** @type {Record<string, Record<string, boolean>>} */
export const CHAI_FLAGS = {
  deep: { deep: true },
  nested: { nested: true },
  own: { own: true },
  ordered: { ordered: true },
  itself: { itself: true },
  any: { any: true },
  all: { any: false },
};

/**
 * The members that are a method when called, and set flags otherwise, as in `include.members`.
 * @type {Record<string, Record<string, boolean>>}
 */
export const CHAI_CALLABLE_FLAGS = {
  a: {},
  an: {},
  include: { contains: true },
  includes: { contains: true },
  contain: { contains: true },
  contains: { contains: true },
  length: { length: true },
  lengthOf: { length: true },
};

/**
 * Expands keys that list several names, such as "equal equals eq".
 * @template T
 * @param {Record<string, T>} table
 * @returns {Record<string, T>}
 */
export function expandAliases(table) {
  return Object.fromEntries(
    Object.entries(table).flatMap(([names, value]) => names.split(" ").map((name) => [name, value])),
  );
}
