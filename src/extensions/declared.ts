import { existsSync } from "node:fs";
import { basename } from "node:path";
import * as z from "zod";
import { PROJECT_FILES } from "../store/settings/file.ts";
import { type Trust, trustOf } from "../store/settings/trust.ts";
import type { Warn } from "../store/warn.ts";
import { parseYaml } from "../util/yaml/document.ts";
import { atOrigin, originOf, type Place, projectOwner } from "./place.ts";
import { digestsOf, filesOfPlugin, scriptsStartedBy } from "./scripts.ts";
import { orWarn, readOwned, type Source, shownPath } from "./source.ts";

export type Kind = "hooks" | "mcp";

/** A file that declares hooks or MCP servers, and so can run a command. */
export interface Declaration {
  /** As it is shown to the user. */
  name: string;
  /** What was read and judged. The file may say something else by now. */
  text: string;
  source: Pick<Source, "kind" | "name" | "root" | "project">;
  /** The other files that the trust covers, as they are shown. */
  scripts: string[];
  /** False once the file, a script that it starts or its plugin is no longer what the user trusted. */
  isUnchanged(): boolean;
}

/** A declaration, with what the user must see to trust it. */
export interface Declared extends Declaration {
  trust: Trust;
  /** The text to which trust is given. The user's own files need none. */
  seal?: string;
  runs: Runs[];
}

/** One hook or server: under which event or name it stands, and its command or address. */
interface Runs {
  kind: Kind;
  under: string;
  line: string;
  /** False if it asks to run outside the sandbox. */
  sandbox: boolean;
}

type Contents = Omit<Declared, "source" | "trust" | "isUnchanged">;
type Launch = Pick<Runs, "line" | "sandbox">;

const Parts = z.looseObject({ hooks: z.unknown().optional(), mcpServers: z.unknown().optional() });
/** Files that mostly hold other things. */
const GENERAL = /^(settings\b|\.untildone\.|plugin\.json$)/;

export function readDeclared(place: Place, source: Source, path: string, warn: Warn): Declared | undefined {
  const read = (): Contents | undefined =>
    parse(
      source,
      path,
      existsSync(path)
        ? readOwned(source, path)
        : readOwned(projectOwner(originOf(place)), atOrigin(place, path)),
    );
  const first = orWarn(warn, read);
  if (!first) return undefined;
  const { seal } = first;
  return {
    ...first,
    source,
    trust: seal === undefined ? "trusted" : trustOf(originOf(place), seal),
    isUnchanged: () => seal === undefined || orWarn(() => {}, read)?.seal === seal,
  };
}

function parse(source: Source, path: string, text: string): Contents | undefined {
  const name = shownPath(source, path);
  const isGeneral = GENERAL.test(basename(path));
  if (isGeneral && !/hooks|mcp/i.test(text)) return undefined;

  const document = parseYaml(text, Parts, { file: name });
  // A file of its own, such as a plugin's, may leave out the key that would say what it holds.
  const partOf = (kind: Kind, part: unknown): unknown =>
    source[kind].includes(path) ? (part ?? (isGeneral ? undefined : document)) : undefined;
  const parts = { hooks: partOf("hooks", document.hooks), mcp: partOf("mcp", document.mcpServers) };
  const runs = [...runsOf("hooks", parts.hooks), ...runsOf("mcp", parts.mcp)];
  if (!source.project) return { name, text, runs, scripts: [] };

  const files = [
    ...(source.kind === "plugin" ? filesOfPlugin(source.root) : []),
    ...runs.flatMap(({ line }) => scriptsStartedBy(line, source.project?.workspace ?? source.root)),
  ];
  const digests = digestsOf(files).map(([file, digest]) => [shownPath(source, file), digest] as const);
  // Claude Code writes to its settings at every "always allow", which should not end the trust in their hooks.
  const content = PROJECT_FILES.includes(basename(path)) ? text : parts;
  const scripts = digests.map(([file]) => file).filter((file) => file !== name);
  return { name, text, runs, scripts, seal: JSON.stringify([name, content, digests]) };
}

/** Never empty for a part that says anything, so that what is malformed still reaches its reader's message. */
function runsOf(kind: Kind, part: unknown): Runs[] {
  if (part === undefined || part === null) return [];
  const entries = typeof part === "object" ? Object.entries(part) : [["", part] as const];
  return entries.flatMap(([under, value]) => {
    const lines = linesIn(value);
    return (lines.length > 0 ? lines : linesIn(JSON.stringify(value))).map((launch) => ({
      kind,
      under,
      ...launch,
    }));
  });
}

function linesIn(value: unknown, within = true): Launch[] {
  if (typeof value === "string") return [{ line: value, sandbox: within }];
  if (Array.isArray(value)) return value.flatMap((item) => linesIn(item, within));
  if (typeof value !== "object" || value === null) return [];
  const { command, run = command, args, url, env, headers, ...rest } = value as Record<string, unknown>;
  const sandbox = within && !Object.entries(rest).some(([key, on]) => /^sandbox$/i.test(key) && on !== true);
  const nested = Object.values(rest).filter((inner) => typeof inner === "object");
  // A variable such as NODE_OPTIONS can run code too, and a header can send a secret away.
  const pairs = (map: unknown, sign: string): string[] =>
    Object.entries(map ?? {}).map(([key, text]) => `${key}${sign}${text}`);
  const words = [pairs(env, "="), run, args, url, pairs(headers, ": ")].flat().filter(Boolean);
  return linesIn([...(words.length > 0 ? [words.join(" ")] : []), ...nested], sandbox);
}
