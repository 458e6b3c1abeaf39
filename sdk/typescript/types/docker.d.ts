import type { Client, ClientOptions } from "./http.d.ts";

/** Containers, under the lane's `docker` grant. They are removed when the case ends. */
export const docker: {
  /** Runs a container until it exits. Any exit code is an outcome. */
  run(options?: RunOptions): Outcome;
  /** Starts a container, and returns once it is ready. */
  start(options?: StartOptions): Container;
  /** New, empty storage that the case's containers can share. */
  volume(): Volume;
  /** For `mounts`: a disposable copy of a directory under the row's `fixtures`, by default all of them. */
  fixtures(path?: string): MountSource;
  /** For `mounts`: the case's `out/`. The regular files written there are kept with the reports. */
  out(): MountSource;
  /** For `mounts`: one of the registry's `[mounts]`. */
  hostMount(name: string): MountSource;
};

declare const mountable: unique symbol;

/** What can be mounted. */
export interface MountSource {
  readonly [mountable]: true;
}

export interface Volume extends MountSource {
  /** The same volume, mounted read-only. */
  readOnly(): MountSource;
}

export interface ProcessOptions {
  /** A secret's placeholder becomes its value where the secret's `reveal_to` names the image. */
  env?: Record<string, string | number>;
  /** A name, `uid` or `uid:gid`. */
  user?: string | number;
  workdir?: string;
  stdin?: string | Uint8Array;
  /** In milliseconds: for the end of `run` and `exec`, or for `start` to be ready. The container is then killed. */
  timeout?: number;
}

export interface RunOptions extends ProcessOptions {
  /** With neither this nor `variant`, the container is of the case's own variant. */
  image?: string;
  /** Takes a variant's image, command, environment, secrets and mounts. */
  variant?: string;
  /** Runs exactly this, in place of the variant's command or the image's entry point. No shell reads it. */
  command?: readonly string[];
  /** What follows the command, or else the image's entry point. */
  args?: readonly string[];
  /** By their paths in the container. */
  mounts?: Record<string, MountSource>;
  /** By their paths in the container. The mode is 0o644, or 0o755 for a file that starts with `#!`. */
  files?: Record<string, string | Uint8Array | { contents: string | Uint8Array; mode?: number }>;
  /** The host name at which the case's other containers reach it. */
  name?: string;
  /** Ports that it listens on. Two running containers of a pod cannot declare the same one. */
  ports?: readonly number[];
  /** Puts its output under the fatal gate. */
  gate?: boolean;
}

export interface StartOptions extends RunOptions {
  ready?: Readiness;
}

/** Every condition that is given must hold. */
export interface Readiness {
  /** A regular expression that a line of its output matches. */
  log?: string | RegExp;
  /** How many lines must match `log`; by default one. */
  times?: number;
  /** A port that accepts a connection. */
  port?: number;
  /** A GET that answers with a 2xx. The path is `/` by default. */
  http?: { port: number; path?: string };
  /** Its image's health check passes. */
  healthy?: boolean;
  /** A command that exits 0 inside it. */
  command?: readonly string[];
}

export interface ContainerFiles {
  /** A file at an absolute path, as text. */
  file(path: string): string;
  fileBytes(path: string): Uint8Array<ArrayBuffer>;
}

/** How a container or a command ended. */
export interface Outcome extends ContainerFiles {
  readonly exitCode: number;
  readonly stdout: string;
  readonly stderr: string;
  readonly stdoutBytes: Uint8Array<ArrayBuffer>;
}

export interface Container extends ContainerFiles {
  /** The host name at which the case's other containers reach it. */
  readonly name: string;
  /** Runs a command inside it, and waits until the command exits. */
  exec(argv: readonly string[], options?: ProcessOptions): Outcome;
  /** A client for one of its ports. It needs no `http` rule. */
  http(port: number, options?: ClientOptions): Client;
  /** Its output so far, across restarts. */
  logs(): string;
  /** Waits for lines that it has printed since it last started. */
  waitForLog(pattern: string | RegExp, options?: { times?: number; timeout?: number }): void;
  writeFile(path: string, contents: string | Uint8Array, options?: { mode?: number }): void;
  /** Copies a file or a directory to a path under the case's `out/`. */
  copyOut(path: string, to: string): void;
  /** Waits until it exits. */
  wait(options?: { timeout?: number }): Outcome;
  /** Sends its stop signal, and kills it after `grace` milliseconds (10,000). */
  stop(options?: { grace?: number }): void;
  /** Kills it, or sends it a signal such as `"HUP"`. */
  kill(signal?: string): void;
  /** Starts it again with the same files, name and address, and returns once it is ready. */
  restart(): void;
  pause(): void;
  unpause(): void;
  /** Disconnects it from the other containers; the scenario still reaches it. Not supported in a pod. */
  disconnect(): void;
  /** Restores its network connection, as `restart` also does. */
  reconnect(): void;
}
