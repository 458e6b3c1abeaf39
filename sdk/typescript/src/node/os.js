// node:os. It describes the sandbox, which is the same on every host.

import { defineUnsupported } from "./unsupported.js";

export const PLATFORM = "linux";
export const ARCHITECTURE = "wasm32";

/** @type {(prefix: string, names: string) => Record<string, number>} */
const numberFromOne = (prefix, names) =>
  Object.fromEntries(names.trim().split(/\s+/).map((name, index) => [prefix + name, index + 1]));

const SIGNALS = numberFromOne(
  "SIG",
  `HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU URG XCPU
   XFSZ VTALRM PROF WINCH IO PWR SYS`,
);

export const ERROR_NUMBERS = {
  ...numberFromOne(
    "E",
    `PERM NOENT SRCH INTR IO NXIO 2BIG NOEXEC BADF CHILD AGAIN NOMEM ACCES FAULT NOTBLK BUSY EXIST XDEV NODEV NOTDIR
     ISDIR INVAL NFILE MFILE NOTTY TXTBSY FBIG NOSPC SPIPE ROFS MLINK PIPE DOM RANGE DEADLK NAMETOOLONG NOLCK NOSYS
     NOTEMPTY LOOP`,
  ),
  EADDRINUSE: 98,
  EADDRNOTAVAIL: 99,
  ENETDOWN: 100,
  ENETUNREACH: 101,
  ECONNABORTED: 103,
  ECONNRESET: 104,
  ENOTCONN: 107,
  ETIMEDOUT: 110,
  ECONNREFUSED: 111,
  EHOSTUNREACH: 113,
};

export const osModule = {
  EOL: "\n",
  devNull: "/dev/null",
  constants: { signals: SIGNALS, errno: ERROR_NUMBERS },
  arch: () => ARCHITECTURE,
  machine: () => ARCHITECTURE,
  platform: () => PLATFORM,
  type: () => "Linux",
  release: () => "0.0.0",
  endianness: () => "LE",
  hostname: () => "localhost",
  homedir: () => "/home/sandbox",
  tmpdir: () => "/tmp",
  availableParallelism: () => 1,
  // Node.js documents an empty array for a system without processor information.
  cpus: () => [],
};
defineUnsupported(
  osModule,
  "os",
  "freemem getPriority loadavg networkInterfaces setPriority totalmem userInfo uptime version",
  "it has no access to the host",
);
