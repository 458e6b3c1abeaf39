// Where each tool looks for its rules, skills and MCP servers, and how it is prompted.
import { context, docker, must, type RunOptions } from "tapgate";

const HOME = "/home/agent";
export const WORKSPACE = `${HOME}/workspace`;

type Files = Record<string, string>;

export interface Tool {
  name: string;
  /** Relative to the workspace. */
  skills: string;
  /** The files that deploy these rules, of which a later one overrides an earlier one. */
  rules(layers: Files): Files;
  /** The files that announce an MCP server called `mempalace`. */
  mcp(url: string, headers: Record<string, string>): Files;
}

const joined = (path: string) => (layers: Files) =>
  Object.keys(layers).length ? { [path]: Object.values(layers).join("\n") } : {};
const servers = (path: string, mempalace: object) => ({ [path]: JSON.stringify({ mcpServers: { mempalace } }) });

const TOOLS: Tool[] = [
  {
    name: "claude",
    skills: ".claude/skills",
    rules: (layers) =>
      Object.fromEntries(Object.entries(layers).map(([name, text]) => [`${HOME}/.claude/rules/${name}`, text])),
    mcp: (url, headers) => servers(`${WORKSPACE}/.mcp.json`, { type: "http", url, headers }),
  },
  {
    name: "gemini",
    skills: ".gemini/skills",
    rules: joined(`${HOME}/.gemini/GEMINI.md`),
    mcp: (httpUrl, headers) => servers(`${WORKSPACE}/.gemini/settings.json`, { httpUrl, headers }),
  },
  {
    name: "copilot",
    skills: ".github/skills",
    rules: joined(`${HOME}/.copilot/copilot-instructions.md`),
    mcp: (url, headers) => servers(`${HOME}/.copilot/mcp-config.json`, { type: "http", url, headers, tools: ["*"] }),
  },
];

export function toolNamed(name = context.variant): Tool {
  const tool = TOOLS.find((tool) => tool.name === name);
  if (!tool) throw new Error(`lib/tools.ts does not know the tool ${name}`);
  return tool;
}

/** Gives one prompt to a new container of the tool, which has the case's `out/` at /out. */
export function ask(tool: Tool, prompt: string, { files, mounts }: Pick<RunOptions, "files" | "mounts">): void {
  const { exitCode } = docker.run({
    variant: tool.name,
    args: ["-p", prompt],
    workdir: WORKSPACE,
    files,
    mounts: { "/out": docker.out(), ...mounts },
  });
  must.equal(exitCode, 0, `${tool.name} exits 0`);
}

export function outText(path: string): string {
  return new TextDecoder().decode(context.readOut(path));
}
