import { posix } from "node:path";
import picomatch from "picomatch";
import type { CommandLine } from "../../../process/syntax/command-line.ts";
import { shellWord } from "../../../util/format.ts";
import { RUNNERS } from "../../runners/list.ts";
import { parseJson } from "../parts/json.ts";
import { readMakefile } from "../parts/makefile.ts";
import { foldersAbove, type Reference } from "../reference.ts";
import { isTheProjects } from "../test-files.ts";
import { type Launch, launchOf, SHELL, wrappedBy } from "./launchers.ts";
import { roleOf } from "./roles.ts";
import { filesUsedBy, type Site, type Use } from "./uses.ts";

export const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];

const PACKAGE_MANAGER = /^(npm|pnpm|yarn)$/;
const SCRIPT_RUNNER = /^(run-[sp]|npm-run-all2?|turbo|lerna|nx|concurrently)$/;
const EVERY_PACKAGE = /^(-r|--recursive|-w|-ws|--workspaces?|workspaces?|--filter|-F)(=|$)/;
const PATTERN = /^[^\s()]*\*[^\s()]*$/;
const FOLDER_FLAG = /^(-C|--prefix|--dir|--directory|--cwd)$/;

/** All that the checks lead to, through package scripts, make targets and shell scripts. */
export interface Trace {
  programs: Set<string>;
  /** Where commands run. */
  folders: Set<string>;
  /** Files that decide a check's result: its scripts, and the data and configuration that it names. */
  judges: Set<string>;
  /** Other files that a check runs: the program under test. */
  subjects: Set<string>;
  /** By package.json, the scripts that run, and the hooks that would if they were there. */
  scripts: Map<string, Set<string>>;
  /** By Makefile, the targets that are asked for. The default target is "". */
  targets: Map<string, Set<string>>;
}

export async function traceChecks(
  reference: Reference,
  lines: readonly string[],
  { objective, workspace }: { objective: string; workspace: string },
): Promise<Trace> {
  const tracer = new Tracer(reference, objective, workspace);
  for (const line of lines) await tracer.follow(line, ".");
  return tracer.trace;
}

class Tracer {
  readonly trace: Trace = {
    programs: new Set(),
    folders: new Set(["."]),
    judges: new Set(),
    subjects: new Set(),
    scripts: new Map(),
    targets: new Map(),
  };

  constructor(
    private readonly reference: Reference,
    private readonly objective: string,
    private readonly workspace: string,
  ) {}

  async follow(text: string, start: string): Promise<void> {
    const line = await parse(text, posix.resolve(this.workspace, start));
    if (!line) return;
    for (const part of line.parts) {
      // After `cd "$(dirname "$0")"` we cannot know the folder, and take the one that we came from.
      const folder = part.folder.includes("$") ? start : this.#at(".", part.folder);
      const launch = launchOf(part.words.flatMap((word) => valuesOf(word, line)));
      if (part.isWrapper || launch.program === "cd") continue;
      await this.#command(launch, { part, line }, folder);
    }
  }

  async #command(launch: Launch, site: Site, folder: string): Promise<void> {
    const { program, args } = launch;
    if (PACKAGE_MANAGER.test(program) || SCRIPT_RUNNER.test(program)) return this.#package(launch, folder);
    if (program === "make") return this.#make(args, folder);
    this.trace.programs.add(
      RUNNERS.some(({ hasSubcommands }) => hasSubcommands === program)
        ? `${program} ${args.find((word) => /^\w/.test(word))}`
        : program,
    );
    this.trace.folders.add(folder);

    // A program that we do not know may be a wrapper, as in `retry 3 npm test`.
    const wrapped = wrappedBy(launch);
    if (typeof wrapped === "string") return this.follow(wrapped, folder);
    if (wrapped) return this.#command(launchOf(wrapped), site, folder);

    const find = (word: string): string[] => this.#filesAt(folder, word);
    let runsJudge = false;
    for (const { path, use } of filesUsedBy(launch, site, find)) {
      // What a judge is handed is what it judges. What the program under test is handed is its input.
      const isJudged = use === "argument" && runsJudge;
      const judges = await this.#classify(path, isJudged ? "examined" : use, launch, folder);
      if (use === "run") runsJudge = judges;
    }
  }

  /** Files `path` under the judges or the subjects, and follows a judge that is a shell script. */
  async #classify(path: string, use: Use, { program }: Launch, folder: string): Promise<boolean> {
    const { reference, objective, trace } = this;
    if (trace.judges.has(path)) return true;
    const isRun = use === "run" || use === "run for its output";
    const manifest = parseJson(await reference.text(posix.join(folder, "package.json")));
    const role = await roleOf(path, {
      use,
      reference,
      objective,
      isRunByShell: isRun && SHELL.test(program),
      isShipped: JSON.stringify([manifest?.bin, manifest?.main]).includes(posix.relative(folder, path)),
    });
    if (role === "under test") {
      if (isRun) trace.subjects.add(path);
      return false;
    }
    trace.judges.add(path);
    if (role === "judging script") await this.follow(await reference.text(path), folder);
    return true;
  }

  /** The workspace's files that a path or a pattern stands for. */
  #filesAt(folder: string, word: string): string[] {
    const path = this.#at(folder, word);
    if (this.reference.has(path)) return [path];
    if (!PATTERN.test(word)) return [];
    const matches = picomatch(path);
    return this.reference.paths.filter((one) => isTheProjects(one) && matches(one));
  }

  async #package({ program, args }: Launch, start: string): Promise<void> {
    const flag = args.findIndex((word) => FOLDER_FLAG.test(word));
    const folder = flag === -1 ? start : this.#at(start, args[flag + 1]);
    const everywhere = /^(turbo|lerna|nx)$/.test(program) || args.some((word) => EVERY_PACKAGE.test(word));
    const manifests = everywhere
      ? this.reference.paths.filter((path) => posix.basename(path) === "package.json" && isTheProjects(path))
      : [folder, ...foldersAbove(folder)]
          .map((above) => posix.join(above, "package.json"))
          .filter((path) => this.reference.has(path))
          .slice(0, 1);
    const names = args.map((word) => (word === "t" ? "test" : word.replace(/^npm:/, "")));
    let found = false;
    for (const manifest of manifests) found = (await this.#scripts(manifest, names)) || found;
    if (found && args.includes("--"))
      await this.follow(`: ${args.slice(args.indexOf("--")).map(shellWord).join(" ")}`, folder);
    // As in `yarn jest`, which runs an installed program.
    if (!found && PACKAGE_MANAGER.test(program)) await this.follow(args.map(shellWord).join(" "), folder);
  }

  async #scripts(manifest: string, words: readonly string[]): Promise<boolean> {
    const scripts: Record<string, unknown> = {
      ...Object(parseJson(await this.reference.text(manifest))?.scripts),
    };
    const asked = Object.keys(scripts).filter((name) =>
      words.some((word) => word === name || (/.\*$/.test(word) && name.startsWith(word.replace(/\*+$/, "")))),
    );
    for (const name of asked.flatMap((name) => [`pre${name}`, name, `post${name}`]))
      if (isNew(this.trace.scripts, manifest, name))
        await this.follow(String(scripts[name] ?? ""), posix.dirname(manifest));
    return asked.length > 0;
  }

  async #make(args: readonly string[], start: string): Promise<void> {
    const after = (flag: string): string | undefined =>
      args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined;
    const [elsewhere, file] = [after("-C"), after("-f")];
    const folder = this.#at(start, elsewhere);
    const path = (file ? [file] : MAKEFILES)
      .map((name) => this.#at(folder, name))
      .find((candidate) => this.reference.has(candidate));
    if (!path) return;
    const asked = args.filter((word) => !/^-|=|^\d+$/.test(word) && word !== elsewhere && word !== file);
    const targets = (asked.length > 0 ? asked : [""]).filter((name) => isNew(this.trace.targets, path, name));
    for (const line of readMakefile(await this.reference.text(path), targets).commands)
      await this.follow(line, folder);
  }

  /** Relative to the workspace. A leading variable is taken for the folder itself, as in `"$ROOT"/check.sh`. */
  #at(folder: string, word = "."): string {
    const path = posix.resolve(this.workspace, folder, word.replace(/^\$[^/]*\//, ""));
    return posix.relative(this.workspace, path) || ".";
  }
}

function isNew(seen: Map<string, Set<string>>, file: string, name: string): boolean {
  const names = seen.get(file) ?? new Set();
  seen.set(file, names);
  return !names.has(name) && Boolean(names.add(name));
}

/** A word with the values that the line gives its first variable, as in `for f in a b; do sh $f; done`. */
function valuesOf(word: string, { variables }: CommandLine): string[] {
  const [use = "", name = ""] = /\$\{?(\w+)\}?/.exec(word) ?? [];
  const values = variables.get(name)?.filter((value) => !/[$`]/.test(value)) ?? [];
  return values.length === 0 ? [word] : values.flatMap((value) => word.replace(use, () => value).split(" "));
}

/** A script that is too long or too deeply nested to read is still protected, but not followed. */
async function parse(text: string, folder: string): Promise<CommandLine | undefined> {
  const { readCommandLine } = await import("../../../process/syntax/command-line.ts");
  try {
    return readCommandLine(text, folder);
  } catch {
    return undefined;
  }
}
