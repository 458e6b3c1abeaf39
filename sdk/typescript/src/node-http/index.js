// The client half of node:http and node:https, and the parts of the other network modules that HTTP clients load.

import { URL } from "../globals/url.js";
import { defineUnsupported } from "../node/unsupported.js";
import { createAgentClass } from "./agent.js";
import { ClientRequest } from "./client-request.js";
import { IncomingMessage } from "./incoming-message.js";
import { OutgoingMessage, validateHeaderName, validateHeaderValue } from "./outgoing-message.js";
import { METHODS, STATUS_CODES } from "./status-codes.js";

const SERVER_REMEDY = "start the application outside the test, and declare its URL as a surface";
const SOCKET_REMEDY = "use fetch() or node:http";

/** @param {unknown} input */
function convertUrlToOptions(input) {
  const { protocol, hostname, port, pathname, search, username, password } = /** @type {any} */ (new URL(input));
  const auth = username || password ? decodeURIComponent(`${username}:${password}`) : undefined;
  return { protocol, hostname, port, path: pathname + search, auth };
}

/** @type {(name: string, defaultPort: number) => Record<string, unknown>} */
function createClientModule(name, defaultPort) {
  const Agent = createAgentClass(`${name}:`, defaultPort);
  /** @param {any[]} args A URL, options or both, and then a callback. */
  const request = (...args) => {
    const callback = typeof args.at(-1) === "function" ? args.pop() : undefined;
    const hasUrl = typeof args[0] === "string" || args[0] instanceof URL;
    const options = hasUrl ? { ...convertUrlToOptions(args[0]), ...args[1] } : args[0];
    return new ClientRequest({ ...options, agent: options?.agent || exports.globalAgent }, callback);
  };
  const get = (/** @type {any[]} */ ...args) => request(...args).end();
  const exports = { Agent, globalAgent: new Agent({ keepAlive: true }), request, get };
  return defineUnsupported(exports, name, "createServer Server", SERVER_REMEDY);
}

const IPV4_ADDRESS = /^(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(?:\.(?!$)|$)){4}$/;
const isIPv4 = (/** @type {unknown} */ text) => IPV4_ADDRESS.test(`${text}`);
const isIPv6 = (/** @type {unknown} */ text) =>
  /^[\da-f:.]+(%[\w.:-]+)?$/i.test(`${text}`) && URL.canParse(`http://[${`${text}`.split("%")[0]}]`);

/** @type {(name: string, exports: object, serverNames: string, clientNames: string) => object} */
const createSocketModule = (name, exports, serverNames, clientNames) =>
  defineUnsupported(defineUnsupported(exports, name, serverNames, SERVER_REMEDY), name, clientNames, SOCKET_REMEDY);

const HTTP2_CONSTANTS = {
  HTTP2_HEADER_AUTHORITY: ":authority",
  HTTP2_HEADER_HOST: "host",
  HTTP2_HEADER_METHOD: ":method",
  HTTP2_HEADER_PATH: ":path",
  HTTP2_HEADER_SCHEME: ":scheme",
  HTTP2_HEADER_SET_COOKIE: "set-cookie",
  HTTP2_HEADER_STATUS: ":status",
  NGHTTP2_CANCEL: 8,
};

const httpMembers = {
  ClientRequest,
  IncomingMessage,
  OutgoingMessage,
  METHODS,
  STATUS_CODES,
  maxHeaderSize: 16384,
  validateHeaderName,
  validateHeaderValue,
};

export const HTTP_MODULES = {
  http: defineUnsupported(
    Object.assign(createClientModule("http", 80), httpMembers),
    "http",
    "ServerResponse",
    SERVER_REMEDY,
  ),
  https: createClientModule("https", 443),
  http2: createSocketModule("http2", { constants: HTTP2_CONSTANTS }, "createServer createSecureServer", "connect"),
  net: createSocketModule(
    "net",
    { isIPv4, isIPv6, isIP: (/** @type {unknown} */ text) => isIPv4(text) ? 4 : isIPv6(text) ? 6 : 0 },
    "createServer Server",
    "connect createConnection Socket BlockList SocketAddress",
  ),
  tls: createSocketModule(
    "tls",
    {},
    "createServer Server",
    "connect TLSSocket createSecureContext checkServerIdentity",
  ),
};
