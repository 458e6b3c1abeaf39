// The host owns the connections, so an Agent only holds options and limits concurrency.

import { EventEmitter } from "../node/events/emitter.js";
import { throwUnsupported } from "../node/unsupported.js";
import { getCurrentScope } from "../runtime/scope.js";
import { enqueueTick } from "../runtime/tasks.js";

/** The options that would change where a request goes, or whom it trusts. */
const CONNECTION_OPTIONS = ["socketPath", "createConnection", "lookup", "localAddress", "localPort", "proxyEnv"];
const TLS_OPTIONS = [
  "ca",
  "cert",
  "key",
  "pfx",
  "crl",
  "secureContext",
  "checkServerIdentity",
  "ciphers",
  "secureProtocol",
  "minVersion",
  "maxVersion",
];

export const TLS_REMEDY = "set `ca` or `client_cert` on the surface";

/** @type {(protocol: string, defaultPort: number) => new (options?: object) => any} */
export const createAgentClass = (protocol, defaultPort) =>
  class Agent extends EventEmitter {
    /** @param {any} [options] */
    constructor(options = {}) {
      super();
      const { keepAlive = false, keepAliveMsecs = 1000, maxSockets = Infinity, maxFreeSockets = 256 } = options;
      Object.assign(this, { protocol, defaultPort, keepAlive, keepAliveMsecs, maxSockets, maxFreeSockets });
      Object.assign(this, { options: { ...options }, requests: {}, sockets: {}, freeSockets: {} });
    }

    destroy() {}
  };

/**
 * Throws if the options of a request or its agent need a connection other than the host's.
 * @type {(options: any, agent: any) => void}
 */
export function rejectConnectionOptions(options, agent) {
  if (agent.addRequest || agent.createConnection) {
    throwUnsupported(`the custom agent ${agent.constructor?.name}`, "set `proxy` on the surface");
  }
  const findOption = (/** @type {string[]} */ names) => names.find((name) => options[name] ?? agent.options?.[name]);
  const connectionOption = findOption(CONNECTION_OPTIONS);
  if (connectionOption) throwUnsupported(`the option \`${connectionOption}\` of http.request`);
  const tlsOption = findOption(TLS_OPTIONS);
  if (tlsOption) throwUnsupported(`the option \`${tlsOption}\` of https.request`, TLS_REMEDY);
}

/**
 * For each agent and each authority, the requests that are running or waiting, in order.
 * @type {WeakMap<object, Map<string, (() => void)[]>>}
 */
const requestQueues = new WeakMap();

/**
 * Calls `start` once fewer than `agent.maxSockets` requests run, and returns a function that releases the slot.
 * @type {(agent: { maxSockets: number }, authority: string, start: () => void) => () => void}
 */
export function acquireSocketSlot(agent, authority, start) {
  const queues = requestQueues.get(agent) ?? new Map();
  const queue = queues.get(authority) ?? [];
  requestQueues.set(agent, queues.set(authority, queue));
  const maxCount = agent.maxSockets || Infinity;
  const scope = getCurrentScope();
  const startLater = () => enqueueTick(() => queue.includes(startLater) && start(), scope);
  if (queue.push(startLater) <= maxCount) startLater();
  return () => {
    const index = queue.indexOf(startLater);
    if (index < 0) return;
    queue.splice(index, 1);
    if (index < maxCount) queue[maxCount - 1]?.();
  };
}
