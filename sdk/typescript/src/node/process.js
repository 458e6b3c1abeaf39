// `process`. Whatever depends on the case is read on first use, since this module is evaluated into the snapshot.

import runtime from "tapgate:javascript/runtime";
import files from "tapgate:scenario/files@0.1.1";
import log from "tapgate:scenario/log@0.1.1";
import tests from "tapgate:scenario/tests@0.1.1";
import { recordError, recordFailure, recordUnsupported } from "../failure.js";
import { UTC_NAMES } from "../globals/intl/date-time-format.js";
import { isTestFile } from "../runtime/mode.js";
import { loadBuiltin } from "../runtime/module-exports.js";
import { resolveImport } from "../runtime/module-resolution.js";
import { createImporter } from "../runtime/modules.js";
import { nextTick } from "./callbacks.js";
import { createTypeError, validateType } from "./errors.js";
import { EventEmitter } from "./events/emitter.js";
import { readFile } from "./fs/read.js";
import { ARCHITECTURE, PLATFORM } from "./os.js";
import { WORKING_DIRECTORY } from "./path.js";
import { defineLazyProperties } from "./properties.js";
import { Readable } from "./stream/readable.js";
import { Writable } from "./stream/writable.js";
import { defineUnsupported, defineUnsupportedProperties, throwUnsupported } from "./unsupported.js";
import { parseEnv } from "./util/parse-env.js";

/** The release whose behavior these modules follow. */
const NODE_VERSION = "26.10.0";
const EXECUTABLE_PATH = "/usr/bin/node";
const NOBODY_ID = 65_534;
const NANOSECONDS_PER_SECOND = 1e9;

/** As in Node.js, an assigned value is converted to a string. */
function createEnvironment() {
  return new Proxy(Object.fromEntries(files.listEnvironment()), {
    set(variables, name, value) {
      // Node.js would apply it to the local methods of `Date`.
      if (name === "TZ" && value && !UTC_NAMES.includes(value)) throwUnsupported(`the time zone TZ=${value}`);
      return Reflect.set(variables, name, `${value}`);
    },
  });
}

/** @type {(fd: number, level: "info" | "warn") => unknown} */
function createOutputStream(fd, level) {
  /** @type {(chunk: Uint8Array, encoding: string, callback: () => void) => void} */
  const write = (chunk, _, callback) => {
    log.write(level, chunk.toString().replace(/\n$/, ""));
    callback();
  };
  return Object.assign(new Writable({ write }), { fd, _isStdio: true });
}

/** @param {number[]} [start] */
function readHighResolutionTime(start = [0, 0]) {
  if (!Array.isArray(start)) throw createTypeError("time", "Array", start);
  const nanoseconds = Math.round(runtime.now() * 1e6) - start[0] * NANOSECONDS_PER_SECOND - start[1];
  const seconds = Math.floor(nanoseconds / NANOSECONDS_PER_SECOND);
  return [seconds, nanoseconds - seconds * NANOSECONDS_PER_SECOND];
}
readHighResolutionTime.bigint = () => BigInt(Math.round(runtime.now() * 1e6));

/**
 * Ending the process would skip the remaining tests, so it fails the case even if the error is caught.
 * @param {string} call
 */
function failOnExit(call) {
  throw recordUnsupported(`${call} was called; a test cannot end the process`);
}

/** @type {import("./properties.js").Methods} */
const FUNCTIONS = {
  nextTick,
  hrtime: readHighResolutionTime,
  cwd: () => WORKING_DIRECTORY,
  uptime: () => runtime.now() / 1000,
  umask: () => 0o022,
  getuid: () => NOBODY_ID,
  geteuid: () => NOBODY_ID,
  getgid: () => NOBODY_ID,
  getegid: () => NOBODY_ID,
  getBuiltinModule(specifier) {
    validateType(specifier, "id", "string");
    try {
      const target = resolveImport(createImporter(`${WORKING_DIRECTORY}/index.js`), specifier, true);
      return target?.startsWith("node:") ? loadBuiltin(target) : undefined;
    } catch {
      return undefined;
    }
  },
  exit: (code) => failOnExit(`process.exit(${code ?? ""})`),
  abort: () => failOnExit("process.abort()"),
  emitWarning(warning, type, code) {
    const options = typeof type === "object" ? type : { type, code };
    const error = warning instanceof Error ? warning : new Error(validateType(warning, "warning", "string"));
    if (error !== warning) error.name = typeof options?.type === "string" ? options.type : "Warning";
    if (typeof options?.code === "string") Object.assign(error, { code: options.code });
    log.write("warn", String(error).toWellFormed());
    nextTick(() => process.emit("warning", error));
  },
  loadEnvFile(path = ".env") {
    for (const [name, value] of Object.entries(parseEnv(readFile(path, "utf8")))) process.env[name] ??= value;
  },
};

/** @type {any} */
export const process = Object.assign(new EventEmitter(), FUNCTIONS, {
  version: `v${NODE_VERSION}`,
  platform: PLATFORM,
  arch: ARCHITECTURE,
  title: "node",
  pid: 1,
  ppid: 0,
  argv: [EXECUTABLE_PATH],
  argv0: "node",
  execArgv: [],
  execPath: EXECUTABLE_PATH,
  features: {},
  exitCode: undefined,
});

/** Calls the listeners that Node.js calls before it exits. An error in one, or a nonzero `exitCode`, is a failure. */
export function finishProcess() {
  const canFail = process.exitCode || process.listenerCount("beforeExit") + process.listenerCount("exit") > 0;
  // Any test of the file can be the cause of such a failure.
  if (canFail && isTestFile()) tests.disableRetry();
  try {
    for (const name of ["beforeExit", "exit"]) process.emit(name, process.exitCode ?? 0);
  } catch (error) {
    recordError(error);
  }
  if (Number(process.exitCode ?? 0) !== 0) recordFailure(`process.exitCode is ${process.exitCode}, not 0`, undefined);
}

// The browser build of a package may detect Node.js by these, and then use modules that its `browser` field has
// emptied. Scenarios have always loaded such builds, so only a test file is identified as Node.js.
defineLazyProperties(process, {
  versions: () => isTestFile() ? { node: NODE_VERSION } : {},
  release: () => ({ name: isTestFile() ? "node" : "tapgate" }),
  env: createEnvironment,
  stdin: () => Object.assign(new Readable({ read: () => process.stdin.push(null) }), { fd: 0 }),
  stdout: () => createOutputStream(1, "info"),
  stderr: () => createOutputStream(2, "warn"),
});
Object.defineProperty(process, Symbol.toStringTag, {
  get: () => isTestFile() ? "process" : undefined,
  configurable: true,
});

defineUnsupported(
  process,
  "process",
  `binding dlopen chdir kill execve cpuUsage threadCpuUsage resourceUsage memoryUsage constrainedMemory availableMemory
   getActiveResourcesInfo ref unref setUncaughtExceptionCaptureCallback addUncaughtExceptionCaptureCallback
   hasUncaughtExceptionCaptureCallback setSourceMapsEnabled reallyExit openStdin getgroups
   initgroups setgroups setegid seteuid setgid setuid`,
);
defineUnsupportedProperties(
  process,
  "process",
  "config report finalization allowedNodeEnvironmentFlags moduleLoadList debugPort",
);
