import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import * as z from "zod";
import { findProgram } from "../../process/sandbox/programs.ts";
import { entriesOf } from "../../util/folders.ts";

const Manifest = z.looseObject({
  scripts: z.record(z.string(), z.unknown()).optional(),
  devDependencies: z.record(z.string(), z.unknown()).optional(),
  packageManager: z.string().optional(),
});

const NOT_SOURCE = /^(\..*|node_modules|vendor|venv|target|build|dist|out|__pycache__)$/;
/** A search for tests gives up after this many folders. */
const MAX_FOLDERS = 2000;

/** What a project's files say about how it is built. */
export class Project {
  constructor(readonly root: string) {}

  has(...paths: string[]): boolean {
    return paths.some((path) => existsSync(join(this.root, path)));
  }

  mentions(path: string, pattern: RegExp): boolean {
    return pattern.test(this.#read(path));
  }

  namesIn(folder: string): string[] {
    return entriesOf(join(this.root, folder)).map(({ name }) => name);
  }

  hasFileLike(folder: string, pattern: RegExp): boolean {
    return this.namesIn(folder).some((name) => pattern.test(name));
  }

  hasInSubfolder(path: string): boolean {
    return this.namesIn(".").some((folder) => this.has(join(folder, path)));
  }

  /** Searches the source, nearest folders first. */
  hasFileAnywhere(matches: (name: string, path: string) => unknown): boolean {
    const folders = ["."];
    for (const [index, folder] of folders.entries()) {
      if (index === MAX_FOLDERS) break;
      if (this.namesIn(folder).some((name) => matches(name, join(folder, name)))) return true;
      folders.push(...this.#sourceFolders(folder).map((name) => join(folder, name)));
    }
    return false;
  }

  /** Those that belong to this repository, and whose names do not match `except`. */
  subfolders(except: RegExp): Project[] {
    return this.#sourceFolders(".")
      .filter((name) => !except.test(name) && !this.has(join(name, ".git")))
      .map((name) => new Project(join(this.root, name)));
  }

  relative(path: string): string {
    return relative(this.root, path);
  }

  canRun(program: string): boolean {
    return program.includes("/") ? this.has(program) : findProgram(program) !== undefined;
  }

  /** The command line for a program of a package, if the project depends on that package. */
  installed(name: string, line: string): string | undefined {
    if (!this.#manifest().devDependencies?.[name]) return undefined;
    return this.#packageManager() === "yarn" ? `yarn ${line}` : `npx --no -- ${line}`;
  }

  /** The command for the first of these package.json scripts that exists. */
  script(...names: string[]): string | undefined {
    const scripts = this.#manifest().scripts ?? {};
    const name = names.find((name) => scripts[name] && !/no test specified/.test(String(scripts[name])));
    const manager = this.#packageManager();
    // `bun test` is Bun's own runner, and not the script.
    return name && (name === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${name}`);
  }

  /** The command for the first of these make targets that exists. */
  target(...names: string[]): string | undefined {
    const makefile = ["GNUmakefile", "makefile", "Makefile"].map((path) => this.#read(path)).join("\n");
    const rules = [...makefile.matchAll(/^(\w[^:=#\n]*):(?!:?=)/gm)];
    const targets = rules.flatMap(([, targets = ""]) => targets.split(/\s+/));
    const name = names.find((name) => targets.includes(name));
    return name && `make ${name}`;
  }

  #packageManager(): string {
    const declared = /^(npm|pnpm|yarn|bun)@/.exec(this.#manifest().packageManager ?? "")?.[1];
    if (declared) return declared;
    if (this.has("pnpm-lock.yaml")) return "pnpm";
    if (this.has("yarn.lock")) return "yarn";
    if (this.has("bun.lock", "bun.lockb")) return "bun";
    // A package of a monorepo has its lockfile further up.
    const parent = dirname(this.root);
    const isTop = this.has("package-lock.json", ".git") || parent === this.root;
    return isTop ? "npm" : new Project(parent).#packageManager();
  }

  #manifest(): z.infer<typeof Manifest> {
    try {
      return Manifest.parse(JSON.parse(this.#read("package.json").replace(/^\ufeff/, "")));
    } catch {
      return {};
    }
  }

  #read(path: string): string {
    const file = join(this.root, path);
    try {
      return statSync(file).isFile() ? readFileSync(file, "utf8") : "";
    } catch {
      // It is missing, or we may not read it. Either way it says nothing.
      return "";
    }
  }

  #sourceFolders(folder: string): string[] {
    return entriesOf(join(this.root, folder)).flatMap((entry) =>
      entry.isDirectory() && !NOT_SOURCE.test(entry.name) ? entry.name : [],
    );
  }
}
