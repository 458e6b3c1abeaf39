// The constants and the metadata classes of node:fs.

import { defineUnsupportedProperties } from "../unsupported.js";

export const constants = {
  F_OK: 0,
  X_OK: 1,
  W_OK: 2,
  R_OK: 4,
  O_RDONLY: 0,
  O_WRONLY: 1,
  O_RDWR: 2,
  O_CREAT: 0o100,
  O_EXCL: 0o200,
  O_TRUNC: 0o1000,
  O_APPEND: 0o2000,
  S_IFMT: 0o170000,
  S_IFREG: 0o100000,
  S_IFDIR: 0o40000,
  S_IFLNK: 0o120000,
};

class FileType {
  #isDirectory;

  /** @param {boolean} isDirectory */
  constructor(isDirectory) {
    this.#isDirectory = isDirectory;
  }

  isDirectory() {
    return this.#isDirectory;
  }

  isFile() {
    return !this.#isDirectory;
  }

  // The host exposes only regular files and directories.
  static {
    for (const name of ["isSymbolicLink", "isBlockDevice", "isCharacterDevice", "isFIFO", "isSocket"]) {
      Object.defineProperty(this.prototype, name, { value: () => false, writable: true, configurable: true });
    }
  }
}

export class Stats extends FileType {
  /**
   * @param {boolean} isDirectory
   * @param {number | bigint} size
   */
  constructor(isDirectory, size) {
    super(isDirectory);
    const mode = isDirectory ? constants.S_IFDIR | 0o555 : constants.S_IFREG | 0o444;
    this.mode = typeof size === "bigint" ? BigInt(mode) : mode;
    this.size = size;
  }
}
defineUnsupportedProperties(
  Stats.prototype,
  "fs.Stats",
  "atime mtime ctime birthtime atimeMs mtimeMs ctimeMs birthtimeMs dev ino nlink uid gid rdev blksize blocks",
);

export class Dirent extends FileType {
  /**
   * @param {string} name
   * @param {string} parentPath
   * @param {boolean} isDirectory
   */
  constructor(name, parentPath, isDirectory) {
    super(isDirectory);
    this.name = name;
    this.parentPath = parentPath;
  }
}
