import fs from "node:fs";
import promises from "node:fs/promises";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { combine, getMessage } from "./outcomes.mjs";

const FILE = "data/nested/text.txt";
const PATHS = [FILE, "data", "data/missing", `${FILE}/below`, "", "a\0", undefined, Buffer.from(FILE), pathToFileURL(FILE)];
const describeType = (entry) => [entry.isFile(), entry.isDirectory(), entry.isSymbolicLink()];

export default [
  ...combine(fs.readFileSync, PATHS, [undefined, "utf8", { encoding: "hex" }, "unknown"]),
  ...combine(promises.readFile, PATHS, ["utf8"]),
  ...combine(promisify(fs.readFile), PATHS),
  ...combine(fs.existsSync, PATHS),
  ...combine(fs.accessSync, PATHS),
  ...combine((path) => fs.readdirSync(path).sort(), PATHS),
  ...combine((path) => fs.realpathSync(path).slice(process.cwd().length), PATHS.slice(0, 3)),
  ...combine(async (path) => describeType(await promises.stat(path)), PATHS),
  () => [fs.statSync(FILE).size, fs.statSync(FILE, { bigint: true }).size, fs.statSync("data/missing", { throwIfNoEntry: false })],
  () => fs.readdirSync("data", { recursive: true }).sort(),
  () => fs.readdirSync("data", { recursive: true, withFileTypes: true }).map((entry) => [entry.name, entry.parentPath, describeType(entry)]).sort(),
  () => getMessage(() => fs.readFileSync("data/missing")),
  () => promises.readFile("data/missing").catch((error) => ({ ...error })),
  () => getMessage(() => fs.readFileSync("data")),
  () => text(fs.createReadStream(FILE, { start: 1, end: 6, highWaterMark: 2 })),
  () => text(fs.createReadStream("data/missing")),
  () => {
    const descriptor = fs.openSync(FILE, "r");
    const buffer = Buffer.alloc(6);
    const counts = [fs.readSync(descriptor, buffer, 1, 2, null), fs.readSync(descriptor, buffer, { offset: 4, position: 0 })];
    const results = [counts, buffer, fs.fstatSync(descriptor).size, fs.readFileSync(descriptor, "latin1")];
    fs.closeSync(descriptor);
    return [results, getMessage(() => fs.closeSync(descriptor))];
  },
  async () => {
    const handle = await promises.open(FILE);
    return [(await handle.read(Buffer.alloc(3), 0, 3)).buffer, await handle.readFile("hex"), await handle.close()];
  },
  () => [process.loadEnvFile("data/settings.env"), process.env.FROM_FILE, process.env.MODE],
];
