// The modules and globals of Node.js.

import { crypto } from "../globals/random.js";
import { Buffer, bufferModule } from "./buffer/index.js";
import { cryptoModule } from "./crypto/index.js";
import { CryptoKey } from "./crypto/subtle/crypto-key.js";
import { subtle, SubtleCrypto } from "./crypto/subtle/index.js";
import { eventsModule } from "./events/index.js";
import { fsModule, fsPromisesModule } from "./fs/index.js";
import { osModule } from "./os.js";
import { pathModule } from "./path.js";
import { process } from "./process.js";
import { exportGlobals } from "./properties.js";
import { querystringModule } from "./querystring.js";
import { streamConsumersModule, streamModule, streamPromisesModule } from "./stream/index.js";
import { StringDecoder } from "./string-decoder.js";
import { timersModule, timersPromisesModule } from "./timers.js";
import { defineUnsupported } from "./unsupported.js";
import { urlModule } from "./url/index.js";
import { typesModule, utilModule } from "./util/index.js";
import { zlibModule } from "./zlib.js";

const performanceModule = defineUnsupported(
  exportGlobals({}, "performance"),
  "perf_hooks",
  `Performance PerformanceEntry PerformanceMark PerformanceMeasure PerformanceObserver PerformanceObserverEntryList
   PerformanceResourceTiming monitorEventLoopDelay eventLoopUtilization timerify createHistogram`,
);

/**
 * The exports of each module, by its name without `node:`.
 * @type {Record<string, object>}
 */
export const NODE_MODULES = {
  "buffer": bufferModule,
  "crypto": cryptoModule,
  "events": eventsModule,
  "fs": fsModule,
  "fs/promises": fsPromisesModule,
  "os": osModule,
  "path": pathModule,
  "path/posix": pathModule,
  "perf_hooks": performanceModule,
  "process": process,
  "querystring": querystringModule,
  "stream": streamModule,
  "stream/consumers": streamConsumersModule,
  "stream/promises": streamPromisesModule,
  "string_decoder": { StringDecoder },
  "timers": timersModule,
  "timers/promises": timersPromisesModule,
  "tty": defineUnsupported({ isatty: () => false }, "tty", "ReadStream WriteStream"),
  "url": urlModule,
  "util": utilModule,
  "util/types": typesModule,
  "zlib": zlibModule,
};

export function installNodeGlobals() {
  const values = { global: globalThis, process, Buffer, CryptoKey, SubtleCrypto };
  for (const [name, value] of Object.entries(values)) {
    Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
  }
  Object.assign(crypto, { subtle });
}
