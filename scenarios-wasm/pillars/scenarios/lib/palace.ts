// A MemPalace sidecar, and assertions on its drawers.
import { check, type Container, context, docker, must, type Volume } from "tapgate";
import type { Tool } from "./tools.ts";

const PORT = 8765;

export interface Drawer {
  wing: string;
  room: string;
  text: string;
}

/** A drawer in this wing and room whose text holds `holding`. */
export interface Wanted {
  wing: string;
  room: string;
  holding: string;
}

export class Palace {
  readonly #headers;
  readonly #container: Container;

  /** `store` is mounted at /store. MemPalace tolerates one writer, so stop one palace before starting the next. */
  constructor(store: Volume, path = "/store/palace") {
    const token = context.unique("token");
    this.#headers = { authorization: `Bearer ${token}` };
    this.#container = docker.start({
      image: "tapgate-pillars/mempalace:latest",
      args: ["--port", `${PORT}`],
      env: { MEMPALACE_PALACE_PATH: path, MEMPALACE_MCP_HTTP_TOKEN: token },
      mounts: { "/store": store },
      ready: { http: { port: PORT, path: "/healthz" } },
      timeout: 180_000,
      gate: true,
    });
  }

  /** The files that make this palace known to a tool. */
  announceTo(tool: Tool): Record<string, string> {
    return tool.mcp(`http://${this.#container.name}:${PORT}/mcp`, this.#headers);
  }

  add({ wing, room, text }: Drawer): void {
    const reply = this.#call("mempalace_add_drawer", { wing, room, content: text });
    must.jsonPath(reply, "$.success", true, "MemPalace takes a drawer");
  }

  /** Only the hits count: a reply repeats the query even when it has none, and the nearest drawer is always a hit. */
  find({ wing, room, holding }: Wanted): Drawer | undefined {
    const reply = this.#call("mempalace_search", { query: holding, wing, room });
    // A palace is made by its first drawer. Any other error leaves the question open.
    if (reply.error && reply.error !== "No palace found") throw new Error(`MemPalace: ${reply.error}`);
    return (reply.results as Drawer[]).find((hit) =>
      hit.wing === wing && hit.room === room && hit.text.includes(holding)
    );
  }

  stop(): void {
    this.#container.stop();
  }

  #call(name: string, input: object): any {
    const json = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } };
    const response = this.#container.http(PORT, { headers: this.#headers }).post("/mcp", { json });
    const result = response.status === 200 && response.json().result;
    if (!result) throw new Error(`MemPalace answered ${response.status}: ${response.text()}`);
    return JSON.parse(result.content[0].text);
  }
}

/** Checks that the drawer is there, and gives it. */
export function drawerPresent(palace: Palace, wanted: Wanted, name: string): Drawer | undefined {
  const drawer = palace.find(wanted);
  check.equal(drawer ? "present" : "absent", "present", name);
  return drawer;
}

/** Checks that a drawer's text has the line `field: value`, and no other value for that field. */
export function drawerHasField(text: string, field: string, value: string, name: string): boolean {
  const lines = text.split("\n").filter((line) => line.startsWith(`${field}:`));
  return check.equal(lines.map((line) => line.slice(field.length + 1).trim()), [value], name);
}
