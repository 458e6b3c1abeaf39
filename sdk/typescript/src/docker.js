import bindings from "tapgate:scenario/docker@0.1.1";
import { guardFunction, guardMethods } from "./arguments.js";
import {
  describeType,
  getEntries,
  NOT_A_CONDITION,
  rejectProperties,
  requireInteger,
  toBytes,
  toMilliseconds,
  toOptionalMilliseconds,
  toOptionalText,
  toText,
  validateOptions,
} from "./conversions.js";
import { callHost } from "./failure.js";
import { disposeWithOwner } from "./handles.js";
import { Client } from "./http.js";
import { translatePattern } from "./pattern.js";

/** @typedef {import("../types/docker.d.ts").ProcessOptions} ProcessOptions */
/** @typedef {import("tapgate:scenario/docker@0.1.1").Spec} Spec */
/** @typedef {import("tapgate:scenario/docker@0.1.1").Invocation} Invocation */
/** @typedef {import("tapgate:scenario/docker@0.1.1").Container} ContainerHandle */
/** @typedef {import("tapgate:scenario/docker@0.1.1").Outcome} OutcomeHandle */

const PROCESS_OPTIONS = ["env", "user", "workdir", "stdin", "timeout"];
const RUN_OPTIONS = [
  "image",
  "variant",
  "command",
  "args",
  "mounts",
  "files",
  "name",
  "ports",
  "gate",
  ...PROCESS_OPTIONS,
];

/** The key of the method that adds a mount source to a spec. */
const MOUNT = Symbol();

/**
 * @param {(spec: Spec, target: string) => void} mount
 * @returns {any}
 */
const createMountSource = (mount) => ({ [MOUNT]: mount });

/** @param {unknown} value */
const toPort = (value) => requireInteger(value, "a port", 0xffff);

/** @param {unknown} value */
const toFileMode = (value) => value === undefined ? null : requireInteger(value, "a file's mode", 0o777);

/** @param {unknown} value */
const toLineCount = (value) => requireInteger(value ?? 1, "times", 0xffffffff);

/**
 * @param {unknown} value
 * @param {string} description
 */
function toArgumentList(value, description) {
  if (!Array.isArray(value)) {
    throw new TypeError(`${description} must be an array of strings, not ${describeType(value)}`);
  }
  return value.map((argument) => toText(argument, `an item of ${description}`));
}

/**
 * @template {Spec | Invocation} Builder
 * @param {Builder} builder
 * @param {ProcessOptions} options
 */
function configureProcess(builder, { env, user, workdir, stdin, timeout }) {
  for (const [name, value] of getEntries(env, "env")) {
    builder.env(toText(name, "a name in env"), toText(value, `\`${name}\``));
  }
  if (user !== undefined) builder.user(toText(user, "user"));
  if (workdir !== undefined) builder.workdir(toText(workdir, "workdir"));
  if (stdin !== undefined) builder.stdin(toBytes(stdin, "stdin"));
  if (timeout !== undefined) builder.timeout(toMilliseconds(timeout));
  return builder;
}

/**
 * @param {Spec} spec
 * @param {import("../types/docker.d.ts").Readiness} ready
 */
function configureReadiness(spec, ready) {
  validateOptions(ready, ["log", "times", "port", "http", "healthy", "command"], "ready");
  validateOptions(ready.http, ["port", "path"], "ready.http");
  if (ready.log !== undefined) spec.readyLog(translatePattern(ready.log), toLineCount(ready.times));
  else if (ready.times !== undefined) {
    throw new TypeError("ready.times counts the lines of ready.log, which is missing");
  }
  if (ready.port !== undefined) spec.readyPort(toPort(ready.port));
  if (ready.http) spec.readyHttp(toPort(ready.http.port), toText(ready.http.path ?? "/", "ready.http.path"));
  if (ready.healthy) spec.readyHealthy();
  if (ready.command !== undefined) spec.readyCommand(toArgumentList(ready.command, "ready.command"));
}

/** @param {import("../types/docker.d.ts").StartOptions} options */
function buildSpec(options) {
  const spec = configureProcess(new bindings.Spec(), options);
  if (options.image !== undefined) spec.image(toText(options.image, "image"));
  if (options.variant !== undefined) spec.ofVariant(toText(options.variant, "variant"));
  if (options.name !== undefined) spec.name(toText(options.name, "name"));
  if (options.command !== undefined) spec.command(toArgumentList(options.command, "command"));
  if (options.args !== undefined) spec.args(toArgumentList(options.args, "args"));
  if (options.gate) spec.gate();
  if (options.ready !== undefined) configureReadiness(spec, options.ready);
  for (const port of options.ports ?? []) spec.port(toPort(port));
  for (const [target, source] of getEntries(options.mounts, "mounts")) {
    if (!source?.[MOUNT]) {
      throw new TypeError(
        `mount docker.volume(), .fixtures(), .out() or .hostMount() at ${target}, not ${describeType(source)}`,
      );
    }
    source[MOUNT](spec, toText(target, "a mount's path"));
  }
  for (const [path, file] of getEntries(options.files, "files")) {
    if (file?.contents !== undefined) validateOptions(file, ["contents", "mode"], `the file ${path}`);
    spec.file(
      toText(path, "a file's path"),
      toBytes(file?.contents ?? file, `the file ${path}`),
      toFileMode(file?.mode),
    );
  }
  return spec;
}

class ContainerFiles {
  #handle;

  /** @param {ContainerHandle | OutcomeHandle} handle */
  constructor(handle) {
    this.#handle = handle;
    disposeWithOwner(this, handle);
  }

  /** @param {string} path */
  file(path) {
    return callHost(() => this.#handle.fileText(toText(path, "a path")));
  }

  /** @param {string} path */
  fileBytes(path) {
    return callHost(() => this.#handle.file(toText(path, "a path")));
  }
}

class Outcome extends ContainerFiles {
  #handle;

  /** @param {() => OutcomeHandle} runCommand */
  constructor(runCommand) {
    const handle = callHost(runCommand);
    super(handle);
    this.#handle = handle;
  }

  // A getter, since the host tracks whether the scenario reads it.
  get exitCode() {
    return this.#handle.exitCode();
  }

  get [NOT_A_CONDITION]() {
    return "the outcome of a command is neither true nor false; check its exitCode";
  }

  get stdout() {
    return this.#handle.stdout();
  }

  get stderr() {
    return this.#handle.stderr();
  }

  get stdoutBytes() {
    return this.#handle.stdoutBytes();
  }
}

rejectProperties(Outcome, { code: "exitCode", status: "exitCode", output: "stdout" });

class Container extends ContainerFiles {
  #handle;

  /** @param {ContainerHandle} handle */
  constructor(handle) {
    super(handle);
    this.#handle = handle;
    this.name = handle.name();
  }

  /**
   * @param {readonly string[]} argv
   * @param {ProcessOptions} options
   */
  exec(argv, options = {}) {
    validateOptions(options, PROCESS_OPTIONS, "exec");
    return new Outcome(() =>
      this.#handle.exec(configureProcess(new bindings.Invocation(toArgumentList(argv, "a command")), options))
    );
  }

  /**
   * @param {number} port
   * @param {import("../types/http.d.ts").ClientOptions} [options]
   * @returns {any} Its HTTP methods are added to the prototype, where the type checker does not see them.
   */
  http(port, options) {
    return new Client(callHost(() => this.#handle.http(toPort(port))), options);
  }

  logs() {
    return callHost(() => this.#handle.logs());
  }

  /**
   * @param {string | RegExp} pattern
   * @param {{ times?: number, timeout?: number }} options
   */
  waitForLog(pattern, options = {}) {
    validateOptions(options, ["times", "timeout"], "waitForLog");
    callHost(() =>
      this.#handle.waitForLog(
        translatePattern(pattern),
        toLineCount(options.times),
        toOptionalMilliseconds(options.timeout),
      )
    );
  }

  /**
   * @param {string} path
   * @param {string | Uint8Array} contents
   * @param {{ mode?: number }} options
   */
  writeFile(path, contents, options = {}) {
    validateOptions(options, ["mode"], "writeFile");
    callHost(() =>
      this.#handle.writeFile(toText(path, "a path"), toBytes(contents, "a file"), toFileMode(options.mode))
    );
  }

  /**
   * @param {string} path
   * @param {string} to
   */
  copyOut(path, to) {
    callHost(() => this.#handle.copyOut(toText(path, "a path"), toText(to, "a path under out/")));
  }

  /** @param {{ timeout?: number }} options */
  wait(options = {}) {
    validateOptions(options, ["timeout"], "wait");
    return new Outcome(() => this.#handle.wait(toOptionalMilliseconds(options.timeout)));
  }

  /** @param {{ grace?: number }} options */
  stop(options = {}) {
    validateOptions(options, ["grace"], "stop");
    callHost(() => this.#handle.stop(toOptionalMilliseconds(options.grace)));
  }

  /** @param {string} [signal] */
  kill(signal) {
    callHost(() => this.#handle.kill(toOptionalText(signal, "a signal")));
  }

  restart() {
    callHost(() => this.#handle.restart());
  }

  pause() {
    callHost(() => this.#handle.pause());
  }

  unpause() {
    callHost(() => this.#handle.unpause());
  }

  disconnect() {
    callHost(() => this.#handle.disconnect());
  }

  reconnect() {
    callHost(() => this.#handle.reconnect());
  }
}

/** @type {typeof import("../types/docker.d.ts").docker} */
export const docker = {
  run(options = {}) {
    validateOptions(options, RUN_OPTIONS, "docker.run");
    return new Outcome(() => bindings.run(buildSpec(options)));
  },
  start(options = {}) {
    validateOptions(options, [...RUN_OPTIONS, "ready"], "docker.start");
    return new Container(callHost(() => bindings.start(buildSpec(options))));
  },
  volume() {
    const handle = callHost(() => bindings.Volume.create());
    const createSource = (/** @type {boolean} */ readOnly) =>
      createMountSource((spec, target) => spec.mountVolume(target, handle, readOnly));
    return { ...createSource(false), readOnly: guardFunction("readOnly", () => createSource(true)) };
  },
  fixtures: (path = ".") =>
    createMountSource((spec, target) => spec.mountFixtures(target, toText(path, "a fixture's path"))),
  out: () => createMountSource((spec, target) => spec.mountOut(target)),
  hostMount: (name) => createMountSource((spec, target) => spec.mountHost(target, toText(name, "a mount's name"))),
};

guardMethods(ContainerFiles.prototype);
guardMethods(Container.prototype, { exec: 2, waitForLog: 2, writeFile: 3, wait: 1, stop: 1 });
guardMethods(docker, { run: 1, start: 1, fixtures: 1 });
