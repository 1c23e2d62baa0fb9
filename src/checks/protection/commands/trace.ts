import { posix } from "node:path";
import { parseJson } from "../parts/json.ts";
import { readMakefile } from "../parts/makefile.ts";
import { foldersAbove, type Reference } from "../reference.ts";
import { isTheProjects } from "../test-files.ts";
import { isJudge, namedFiles } from "./judge.ts";
import { type Launch, launchOf } from "./launchers.ts";
import { type Simple, simpleCommands } from "./words.ts";

export const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];

const PACKAGE_MANAGER = /^(npm|pnpm|yarn)$/;
const SCRIPT_RUNNER = /^(run-[sp]|npm-run-all2?|turbo|lerna|nx|concurrently)$/;
const EVERY_PACKAGE = /^(-r|--recursive|-w|-ws|--workspaces?|workspaces?|--filter|-F)(=|$)/;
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
    let folder = start;
    for (const command of simpleCommands(text)) {
      const launch = launchOf(command.words);
      const { program, args, inline } = launch;
      if (program === "cd") folder = /^[^$]+$/.test(args[0] ?? "") ? this.#at(folder, args[0]) : folder;
      else if (inline) await this.follow(inline, folder);
      else if (PACKAGE_MANAGER.test(program) || SCRIPT_RUNNER.test(program))
        await this.#package(launch, folder);
      else if (program === "make") await this.#make(args, folder);
      else await this.#program(command, launch, folder);
    }
  }

  async #program(command: Simple, launch: Launch, folder: string): Promise<void> {
    const { program, args, file } = launch;
    const { programs, folders, judges, subjects } = this.trace;
    programs.add(
      /^(cargo|go)$/.test(program) ? `${program} ${args.find((word) => /^\w/.test(word))}` : program,
    );
    folders.add(folder);
    for (const word of namedFiles(command, launch))
      if (this.reference.has(this.#at(folder, word))) judges.add(this.#at(folder, word));

    const path = file && this.#at(folder, file);
    if (!path || !this.reference.has(path) || judges.has(path)) return;
    const text = await this.reference.text(path);
    const isShell =
      /^((ba|z|da)?sh|source|\.)$/.test(program) || /^#!.*sh\b/.test(text) || path.endsWith(".sh");
    const manifest = parseJson(await this.reference.text(posix.join(folder, "package.json")));
    const shipped = JSON.stringify([manifest?.bin, manifest?.main]).includes(posix.relative(folder, path));
    const judge = isJudge({
      path,
      text,
      isShell,
      shipped,
      judged: command.judged,
      objective: this.objective,
    });
    (judge ? judges : subjects).add(path);
    if (judge && isShell) await this.follow(text, folder);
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
      await this.follow(`: ${args.slice(args.indexOf("--")).join(" ")}`, folder);
    // As in `yarn jest`, which runs an installed program.
    if (!found && PACKAGE_MANAGER.test(program)) await this.follow(args.join(" "), folder);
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
