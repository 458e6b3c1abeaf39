import bindings from "tapgate:scenario/crypto@0.1.1";
import { guardMethods } from "./arguments.js";
import { toBytes, toText } from "./conversions.js";
import { callHost } from "./failure.js";
import { parseJson, stringifyJson } from "./json.js";

/** @type {(algorithm: unknown, key: unknown) => [string, string]} */
const toKeyArguments = (algorithm, key) => [toText(algorithm, "the algorithm"), toText(key, "the key")];

/** @type {typeof import("../types/sign.d.ts").sign} */
export const sign = {
  digest: (algorithm, message) =>
    callHost(() => bindings.digest(toText(algorithm, "the algorithm"), toBytes(message, "a message"))),
  hmac: (algorithm, key, message) =>
    callHost(() => bindings.hmac(...toKeyArguments(algorithm, key), toBytes(message, "a message"))),
  verifyHmac: (algorithm, key, message, signature) =>
    callHost(() =>
      bindings.verifyHmac(
        ...toKeyArguments(algorithm, key),
        toBytes(message, "a message"),
        toText(signature, "a signature"),
      )
    ),
  jwt: (algorithm, key, claims) =>
    callHost(() => bindings.signJwt(...toKeyArguments(algorithm, key), stringifyJson(claims))),
  verifyJwt: (algorithm, key, token) =>
    parseJson(callHost(() => bindings.verifyJwt(...toKeyArguments(algorithm, key), toText(token, "a token")))),
};

guardMethods(sign);
