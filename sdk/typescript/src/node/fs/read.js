// The synchronous functions of node:fs, over the `files` interface.

import files from "tapgate:scenario/files@0.1.1";
import { isTestFile } from "../../runtime/mode.js";
import { decodeText, findEncoding } from "../buffer/encodings.js";
import { formatBytes } from "../buffer/index.js";
import { createAbortError, createTypeError, createValueError } from "../errors.js";
import { ERROR_NUMBERS } from "../os.js";
import { pathModule, resolvePath } from "../path.js";
import { throwUnsupported } from "../unsupported.js";
import { convertFileUrlToPath } from "../url/index.js";
import { constants, Dirent, Stats } from "./metadata.js";

/** @type {Record<string, [string, string]>} */
const SYSTEM_ERRORS = {
  "not-found": ["ENOENT", "no such file or directory"],
  "not-directory": ["ENOTDIR", "not a directory"],
  "is-directory": ["EISDIR", "illegal operation on a directory"],
  "denied": ["EACCES", "permission denied"],
  "too-large": ["EFBIG", "file too large"],
  "failed": ["EIO", "i/o error"],
  "read-only": ["EROFS", "read-only file system"],
  "not-link": ["EINVAL", "invalid argument"],
  "bad-descriptor": ["EBADF", "bad file descriptor"],
};

/** @type {(kind: string, syscall: string, path?: string) => Error} */
export function createSystemError(kind, syscall, path) {
  const [code, description] = SYSTEM_ERRORS[kind];
  const error = new Error(`${code}: ${description}, ${syscall}${path === undefined ? "" : ` '${path}'`}`);
  const errno = -Reflect.get(ERROR_NUMBERS, code);
  return Object.assign(error, { errno, code, syscall }, path === undefined ? {} : { path });
}

/** @param {any} value */
export function toPath(value) {
  const path = value instanceof Uint8Array ? decodeText(value) : value?.href ? convertFileUrlToPath(value) : value;
  if (typeof path !== "string") throw createTypeError("path", "string Buffer URL", value);
  if (path.includes("\0")) {
    throw createValueError("path", path, "must be a string, Uint8Array, or URL without null bytes");
  }
  return path.toWellFormed();
}

/** @type {<T>(syscall: string, location: unknown, hostFunction: (path: string) => T) => T} */
function callFiles(syscall, location, hostFunction) {
  const path = toPath(location);
  // Every file would appear to be missing, which could pass a check.
  if (!isTestFile()) throwUnsupported("node:fs in a scenario", "use context.fixture(), or write a test file");
  if (path === "") throw createSystemError("not-found", syscall, path);
  try {
    return hostFunction(path);
  } catch (/** @type {any} */ error) {
    if (!error?.payload) throw error;
    throw error.payload === "is-directory"
      ? createSystemError(error.payload, "read")
      : createSystemError(error.payload, syscall, path);
  }
}

/** @param {any} options */
export function parseOptions(options) {
  const parsed = typeof options === "string" ? { encoding: options } : options ?? {};
  if (parsed.encoding && parsed.encoding !== "buffer" && !findEncoding(parsed.encoding)) {
    throw createValueError("encoding", parsed.encoding, "is invalid encoding");
  }
  if (parsed.signal?.aborted) throw createAbortError(parsed.signal.reason);
  return parsed;
}

/** @param {unknown} flags */
export function rejectWriteFlags(flags) {
  if ([undefined, null, "r", "rs", constants.O_RDONLY].includes(/** @type {any} */ (flags))) return;
  throwUnsupported(`opening a file with the flags ${flags}`, "files are read-only");
}

/** @type {(path: unknown, options?: any) => any} */
export function readFile(path, options) {
  const { encoding, flag } = parseOptions(options);
  rejectWriteFlags(flag);
  return formatBytes(callFiles("open", path, (path) => files.readFile(path)), encoding);
}

/** @type {(path: unknown, syscall: string) => { isDirectory: boolean, size: bigint }} */
const readMetadata = (path, syscall) => callFiles(syscall, path, (path) => files.getMetadata(path));

/** @type {(error: any) => boolean} */
const isMissingFileError = (error) => ["ENOENT", "ENOTDIR"].includes(error?.code);

/** @type {(syscall: string) => (path: unknown, options?: any) => Stats | undefined} */
const createStatFunction = (syscall) => (path, options) => {
  try {
    const { isDirectory, size } = readMetadata(path, syscall);
    return new Stats(isDirectory, options?.bigint ? size : Number(size));
  } catch (error) {
    if (options?.throwIfNoEntry !== false || !isMissingFileError(error)) throw error;
  }
};

/** @type {(location: unknown, options?: any) => any[]} */
function readDirectory(location, options) {
  const { encoding, withFileTypes, recursive } = parseOptions(options);
  const root = toPath(location);
  const entries = [];
  const directories = [""];
  for (const directory of directories) {
    const parentPath = directory ? pathModule.join(root, directory) : root;
    for (const name of callFiles("scandir", parentPath, (path) => files.listDirectory(path))) {
      const isDirectory = (withFileTypes || recursive) && readMetadata(`${parentPath}/${name}`, "stat").isDirectory;
      const relativePath = pathModule.join(directory, name);
      if (recursive && isDirectory) directories.push(relativePath);
      entries.push(withFileTypes ? new Dirent(name, parentPath, isDirectory) : relativePath);
    }
  }
  if (encoding && !withFileTypes && findEncoding(encoding) !== "utf8") throwUnsupported(`readdir with ${encoding}`);
  return entries;
}

/** @param {unknown} path */
export function checkExistence(path) {
  try {
    return Boolean(readMetadata(path, "access"));
  } catch (/** @type {any} */ error) {
    if (isMissingFileError(error) || error?.code?.startsWith("ERR_INVALID_")) return false;
    throw error;
  }
}

/**
 * The functions that have a synchronous, a callback and a promise form. The host follows symbolic links.
 * @type {import("../properties.js").Methods}
 */
export const PATH_FUNCTIONS = {
  readFile,
  readdir: readDirectory,
  stat: createStatFunction("stat"),
  lstat: createStatFunction("lstat"),
  access(path, mode = constants.F_OK) {
    const { isDirectory } = readMetadata(path, "access");
    if (mode & constants.W_OK) throw createSystemError("read-only", "access", toPath(path));
    if (mode & constants.X_OK && !isDirectory) throw createSystemError("denied", "access", toPath(path));
  },
  realpath(path) {
    readMetadata(path, "lstat");
    return resolvePath(toPath(path));
  },
  readlink(path) {
    readMetadata(path, "readlink");
    throw createSystemError("not-link", "readlink", toPath(path));
  },
};
