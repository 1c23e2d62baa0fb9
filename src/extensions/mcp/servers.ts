import { resolve } from "node:path";
import type { ProgramCommand } from "../../process/program.ts";
import { digestOf } from "../../schema/events/fingerprint.ts";
import { McpServer } from "../../schema/settings/mcp.ts";
import type { Warn } from "../../store/warn.ts";
import { UsageError } from "../../util/errors.ts";
import { shellWord } from "../../util/format.ts";
import { learnSecrets } from "../../util/masking.ts";
import { isProviderKey, withoutProviderKeys } from "../../util/secrets.ts";
import type { Declaration } from "../declared.ts";
import { declaredEntries } from "../entries.ts";
import { confinementOf, expand, variablesOf } from "../launch.ts";
import { orWarn } from "../source.ts";

const DEFAULT_TIMEOUT = 600;
const SECRET_HEADER = /auth|key|token|secret|cookie/i;

export type Origin = Pick<Declaration, "name" | "source" | "isUnchanged">;

export type Address =
  { kind: "stdio"; command: ProgramCommand } | { kind: "http"; url: URL; headers: Record<string, string> };

/** A server that can be started or reached as it stands. */
export interface Server {
  name: string;
  origin: Origin;
  address: Address;
  timeoutSeconds: number;
  /** Changes when the user changes the server's entry. */
  setup: string;
}

interface Wanted {
  workspace: string;
  declarations: readonly Declaration[];
  /** Given in code, as an editor does. They are the user's own. */
  supplied?: Readonly<Record<string, McpServer>>;
}

/** In the order of their names. Of two with one name, the later declared wins: the project's over the user's. */
export function serversOf({ workspace, declarations, supplied = {} }: Wanted, warn: Warn): Server[] {
  const entries = new Map<string, [McpServer, Origin]>();
  for (const declaration of declarations) {
    const { kind, name: plugin } = declaration.source;
    for (const [name, entry] of declaredEntries(declaration, "mcpServers", () => McpServer, warn))
      entries.set(kind === "plugin" ? `plugin_${plugin}_${name}` : name, [entry, declaration]);
  }
  const source = { kind: "user", name: "user", root: workspace } as const;
  for (const [name, entry] of Object.entries(supplied))
    entries.set(name, [entry, { name: "the editor", source, isUnchanged: () => true }]);

  return [...entries]
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .flatMap(([name, [entry, origin]]) => {
      if (entry.disabled) return [];
      const address = orWarn(
        (problem) => warn(leftOut({ name, origin }, problem)),
        () => addressOf(entry, origin, workspace),
      );
      const [timeoutSeconds, setup] = [entry.timeout_s ?? DEFAULT_TIMEOUT, digestOf(JSON.stringify(entry))];
      return address ? { name, origin, address, timeoutSeconds, setup } : [];
    });
}

export function leftOut({ name, origin }: Pick<Server, "name" | "origin">, problem: string): string {
  return `The MCP server "${name}" of ${origin.name} is left out: ${problem}`;
}

function addressOf(entry: McpServer, { source }: Origin, workspace: string): Address {
  const own = variablesOf(source, workspace);
  const variables = { ...withoutProviderKeys(), ...own, workspaceFolder: workspace };
  const fill = (text: string): string => expand(text, variables, refuseUnset);
  const filled = (texts: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, fill(text)]));

  if (entry.command !== undefined) {
    const env = filled(entry.env);
    learnSecrets(env);
    const line = `exec ${[entry.command, ...entry.args].map((word) => shellWord(fill(word))).join(" ")}`;
    const cwd = resolve(workspace, fill(entry.cwd ?? "."));
    // The model drives it, so it gets what the model's commands get, and counts as one of its jobs.
    const command = { line, cwd, purpose: "tool", env: { ...own, ...env } } as const;
    return { kind: "stdio", command: { ...command, ...confinementOf(source, line, entry.sandbox) } };
  }

  if (entry.type === "sse" || entry.type === "ws")
    throw new UsageError(
      `the type "${entry.type}" is not supported. Give the address at which it speaks streamable HTTP, with the type "http".`,
    );
  const url = URL.parse(fill(entry.url ?? ""));
  if (!url || !/^https?:$/.test(url.protocol))
    throw new UsageError('its "url" must start with http:// or https://.');
  const headers = filled(entry.headers);
  for (const [name, value] of [...Object.entries(headers), ...url.searchParams]) {
    if (SECRET_HEADER.test(name))
      learnSecrets({ [name]: value.replace(/^(Bearer|Basic) /i, "") }, { areKeys: true });
  }
  return { kind: "http", url, headers };
}

function refuseUnset(name: string): never {
  throw new UsageError(
    isProviderKey(name) || process.env[name]
      ? `${name} holds a provider's key, which no server gets. Give it a key of its own, under another name.`
      : `the variable ${name} is not set.`,
  );
}
