// node:fs and node:fs/promises, read-only.

import { PROMISIFY_CUSTOM, toCallbackFunction, toPromiseFunction } from "../callbacks.js";
import { globals } from "../properties.js";
import { defineUnsupported } from "../unsupported.js";
import { DESCRIPTOR_FUNCTIONS, openFileHandle, ReadStream } from "./descriptors.js";
import { constants, Dirent, Stats } from "./metadata.js";
import { checkExistence, PATH_FUNCTIONS, readFile } from "./read.js";

const WRITE_REMEDY = "files are read-only; use context.writeOut() to keep a file with the reports";
const PATH_WRITERS = `appendFile chmod chown copyFile cp lchmod lchown link lutimes mkdir mkdtemp mkdtempDisposable
  rename rm rmdir symlink truncate unlink utimes writeFile`;
const DESCRIPTOR_WRITERS = "fchmod fchown fdatasync fsync ftruncate futimes write writev";
const MISSING_READERS = "glob opendir statfs";

/** @param {string} names */
const addSyncNames = (names) => names.replace(/\w+/g, "$& $&Sync");

/** @type {Record<string, any>} */
export const fsPromisesModule = { constants, open: toPromiseFunction(openFileHandle) };

/** @type {Record<string, any>} */
export const fsModule = { constants, promises: fsPromisesModule, Dirent, Stats, ReadStream };

for (const [name, action] of Object.entries(PATH_FUNCTIONS)) fsPromisesModule[name] = toPromiseFunction(action);
for (const [name, action] of Object.entries({ ...PATH_FUNCTIONS, ...DESCRIPTOR_FUNCTIONS })) {
  fsModule[`${name}Sync`] = action;
  fsModule[name] = toCallbackFunction(action);
}

/** @type {import("../properties.js").Methods} */
const FUNCTIONS = {
  existsSync: checkExistence,
  exists(path, callback) {
    const exists = checkExistence(path);
    toCallbackFunction(() => {})(() => callback(exists));
  },
  read: toCallbackFunction((...args) => [DESCRIPTOR_FUNCTIONS.read(...args), args[1]], (results) => results),
  close: (descriptor, callback = () => {}) => toCallbackFunction(DESCRIPTOR_FUNCTIONS.close)(descriptor, callback),
  createReadStream: (path, options) => new ReadStream(path, options),
  openAsBlobSync: (path, options) => new globals.Blob([readFile(path)], options),
  openAsBlob: (path, options) => Promise.resolve(FUNCTIONS.openAsBlobSync(path, options)),
};
Object.assign(fsModule, FUNCTIONS);
fsModule.realpath.native = fsModule.realpath;
fsModule.realpathSync.native = fsModule.realpathSync;
fsModule.exists[PROMISIFY_CUSTOM] = toPromiseFunction(checkExistence);

const writerNames = `${addSyncNames(`${PATH_WRITERS} ${DESCRIPTOR_WRITERS}`)} createWriteStream WriteStream Utf8Stream`;
defineUnsupported(fsModule, "fs", writerNames, WRITE_REMEDY);
defineUnsupported(fsModule, "fs", `${addSyncNames(`${MISSING_READERS} readv`)} Dir watch watchFile unwatchFile`);
defineUnsupported(fsPromisesModule, "fs.promises", PATH_WRITERS, WRITE_REMEDY);
defineUnsupported(fsPromisesModule, "fs.promises", `${MISSING_READERS} watch`);
