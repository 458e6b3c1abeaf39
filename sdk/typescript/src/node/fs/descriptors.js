// File descriptors, file handles and read streams. Opening a file reads all of it.

import { toByteView } from "../buffer/bytes.js";
import { formatBytes } from "../buffer/index.js";
import { toPromiseFunction } from "../callbacks.js";
import { validateInteger } from "../errors.js";
import { Readable } from "../stream/readable.js";
import { defineUnsupported, rejectOptions } from "../unsupported.js";
import { Stats } from "./metadata.js";
import { createSystemError, parseOptions, readFile, rejectWriteFlags, toPath } from "./read.js";

/** @type {Map<unknown, { contents: Uint8Array, position: number }>} */
const openFiles = new Map();
/** The standard streams have the descriptors 0 to 2. */
let lastDescriptor = 2;

/** @type {(descriptor: unknown, syscall: string) => { contents: Uint8Array, position: number }} */
function getOpenFile(descriptor, syscall) {
  const file = openFiles.get(validateInteger(descriptor, "fd"));
  if (!file) throw createSystemError("bad-descriptor", syscall);
  return file;
}

/** @type {import("../properties.js").Methods} */
export const DESCRIPTOR_FUNCTIONS = {
  open(path, flag) {
    openFiles.set(lastDescriptor + 1, { contents: readFile(path, { flag }), position: 0 });
    return ++lastDescriptor;
  },
  close(descriptor) {
    getOpenFile(descriptor, "close");
    openFiles.delete(descriptor);
  },
  fstat: (descriptor) => new Stats(false, getOpenFile(descriptor, "fstat").contents.length),
  read(descriptor, buffer, ...args) {
    const file = getOpenFile(descriptor, "read");
    const options = typeof args[0] === "object" ? args[0] : { offset: args[0], length: args[1], position: args[2] };
    const target = toByteView(buffer, "buffer").subarray(validateInteger(options?.offset ?? 0, "offset"));
    const length = validateInteger(options?.length ?? target.length, "length", 0, target.length);
    const isSequential = (options?.position ?? -1) < 0;
    const start = isSequential ? file.position : Number(options.position);
    const bytes = file.contents.subarray(start, start + length);
    target.set(bytes);
    if (isSequential) file.position += bytes.length;
    return bytes.length;
  },
  readFile(source, options) {
    if (typeof source !== "number") return readFile(source, options);
    const file = getOpenFile(source, "read");
    const bytes = new Uint8Array(file.contents.subarray(file.position));
    file.position += bytes.length;
    return formatBytes(bytes, parseOptions(options).encoding);
  },
};

/** @type {(path: unknown, flags?: unknown) => object} */
export function openFileHandle(path, flags) {
  const { open, close, fstat, read, readFile } = DESCRIPTOR_FUNCTIONS;
  const handle = {
    fd: open(path, flags),
    stat: toPromiseFunction(() => fstat(handle.fd)),
    readFile: toPromiseFunction((options) => readFile(handle.fd, options)),
    read: toPromiseFunction((buffer, ...args) => ({ bytesRead: read(handle.fd, buffer, ...args), buffer })),
    close: toPromiseFunction(() => {
      if (handle.fd >= 0) close(handle.fd);
      handle.fd = -1;
    }),
    createReadStream: (/** @type {unknown} */ options) => new ReadStream(path, options),
    [Symbol.asyncDispose]: () => handle.close(),
  };
  const names = "write writev writeFile appendFile truncate chmod chown utimes sync createWriteStream readLines readv";
  return defineUnsupported(handle, "FileHandle", names);
}

export class ReadStream extends Readable {
  /** @type {Uint8Array | undefined} */
  #contents;
  #options;
  bytesRead = 0;

  /**
   * @param {unknown} path
   * @param {unknown} [options]
   */
  constructor(path, options) {
    const parsedOptions = parseOptions(options);
    rejectOptions(parsedOptions, "fs.createReadStream", ["fd", "fs"]);
    rejectWriteFlags(parsedOptions.flags);
    super(parsedOptions);
    this.#options = parsedOptions;
    this.path = toPath(path);
    // form-data recognizes a file stream by these properties.
    this.fd = /** @type {number | null} */ (null);
    this.start = parsedOptions.start;
    this.end = parsedOptions.end ?? Infinity;
  }

  get pending() {
    return this.fd === null;
  }

  /** @param {(error?: unknown) => void} callback */
  _construct(callback) {
    this.#contents = readFile(this.path).subarray(this.#options.start, this.end + 1);
    this.fd = ++lastDescriptor;
    callback();
    this.emit("open", this.fd);
    this.emit("ready");
  }

  /** @param {number} size */
  _read(size) {
    const chunk = this.#contents?.subarray(this.bytesRead, this.bytesRead + size);
    this.bytesRead += chunk?.length ?? 0;
    this.push(chunk?.length ? chunk : null);
  }

  /** @param {() => void} [callback] */
  close(callback) {
    if (callback) this.once("close", callback);
    this.destroy();
  }
}
