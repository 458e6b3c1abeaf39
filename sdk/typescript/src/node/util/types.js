// node:util/types. Where the language allows it, a check tests the value's internal slots and not its prototype.

/** @type {(method: Function | undefined) => (value: unknown) => boolean} */
const createBrandCheck = (method) => (value) => {
  if (typeof value !== "object") return false;
  try {
    method?.call(value);
    return true;
  } catch {
    return false;
  }
};

/** @type {(prototype: object, name: string | symbol) => Function | undefined} */
const findGetter = (prototype, name) => Object.getOwnPropertyDescriptor(prototype, name)?.get;

/** @type {(...tags: string[]) => (value: unknown) => boolean} */
const createTagCheck = (...tags) => (value) => tags.includes(Object.prototype.toString.call(value).slice(8, -1));

const getTypedArrayTag = findGetter(Object.getPrototypeOf(Uint8Array.prototype), Symbol.toStringTag);

/** @type {(value: unknown) => string | undefined} */
export const getTypedArrayName = (value) => getTypedArrayTag?.call(value);

/** @type {Record<string, (value: any) => boolean>} */
export const types = {
  isArgumentsObject: createTagCheck("Arguments"),
  isArrayBuffer: createBrandCheck(findGetter(ArrayBuffer.prototype, "byteLength")),
  isSharedArrayBuffer: createBrandCheck(findGetter(SharedArrayBuffer.prototype, "byteLength")),
  isAnyArrayBuffer: (value) => types.isArrayBuffer(value) || types.isSharedArrayBuffer(value),
  isArrayBufferView: ArrayBuffer.isView,
  isDataView: (value) => ArrayBuffer.isView(value) && !getTypedArrayName(value),
  isTypedArray: (value) => getTypedArrayName(value) !== undefined,
  isDate: createBrandCheck(Date.prototype.getTime),
  isMap: createBrandCheck(Map.prototype.has),
  isSet: createBrandCheck(Set.prototype.has),
  isWeakMap: createBrandCheck(WeakMap.prototype.has),
  isWeakSet: createBrandCheck(WeakSet.prototype.has),
  isRegExp: (value) => value !== RegExp.prototype && hasRegExpSource(value),
  isNativeError: Error.isError,
  isPromise: (value) => value instanceof Promise,
  isMapIterator: createTagCheck("Map Iterator"),
  isSetIterator: createTagCheck("Set Iterator"),
  isGeneratorFunction: createTagCheck("GeneratorFunction", "AsyncGeneratorFunction"),
  isGeneratorObject: createTagCheck("Generator", "AsyncGenerator"),
  isAsyncFunction: createTagCheck("AsyncFunction", "AsyncGeneratorFunction"),
  isModuleNamespaceObject: createTagCheck("Module"),
  isKeyObject: createTagCheck("KeyObject"),
  isCryptoKey: createTagCheck("CryptoKey"),
  isExternal: () => false,
  isBoxedPrimitive: (value) => BOXED_TYPES.some(({ name }) => types[`is${name}Object`](value)),
};

const hasRegExpSource = createBrandCheck(findGetter(RegExp.prototype, "source"));

export const BOXED_TYPES = [Number, String, Boolean, BigInt, Symbol];
for (const { name, prototype } of BOXED_TYPES) types[`is${name}Object`] = createBrandCheck(prototype.valueOf);

const ELEMENT_TYPES = "Uint8 Uint8Clamped Uint16 Uint32 Int8 Int16 Int32 Float16 Float32 Float64 BigInt64 BigUint64";
for (const name of ELEMENT_TYPES.split(" ")) {
  types[`is${name}Array`] = (value) => getTypedArrayName(value) === `${name}Array`;
}
