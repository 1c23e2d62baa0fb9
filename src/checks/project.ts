import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { unlessMissing } from "../util/errors.ts";

const Manifest = z.looseObject({
  scripts: z.record(z.string(), z.unknown()).optional(),
  packageManager: z.string().optional(),
});

/** What a project's files say about how it is built. */
export class Project {
  constructor(readonly root: string) {}

  has(...paths: string[]): boolean {
    return paths.some((path) => existsSync(join(this.root, path)));
  }

  mentions(path: string, pattern: RegExp): boolean {
    return pattern.test(this.#read(path));
  }

  hasFileLike(folder: string, pattern: RegExp): boolean {
    return this.#list(folder).some((name) => pattern.test(name));
  }

  hasInSubfolder(path: string): boolean {
    return this.#list(".").some((folder) => this.has(join(folder, path)));
  }

  /** The command for the first of these package.json scripts that exists. */
  script(...names: string[]): string | undefined {
    const scripts = this.#manifest().scripts ?? {};
    const name = names.find((name) => scripts[name] && !/no test specified/.test(String(scripts[name])));
    return name && `${this.#packageManager()} ${name === "test" ? name : `run ${name}`}`;
  }

  /** The command for the first of these make targets that exists. */
  target(...names: string[]): string | undefined {
    const makefile = ["GNUmakefile", "makefile", "Makefile"].map((path) => this.#read(path)).join("\n");
    const rules = [...makefile.matchAll(/^(\w[^:=#\n]*):(?!:?=)/gm)];
    const targets = rules.flatMap(([, targets = ""]) => targets.split(/\s+/));
    const name = names.find((name) => targets.includes(name));
    return name && `make ${name}`;
  }

  /** The project's own Python, or undefined where it relies on the system's. */
  python(): string | undefined {
    const environment = [".venv", "venv"].find((folder) => this.has(`${folder}/bin/python`));
    if (environment) return `${environment}/bin/python`;
    return this.has("uv.lock") ? "uv run python" : undefined;
  }

  #packageManager(): string {
    const declared = /^(npm|pnpm|yarn)@/.exec(this.#manifest().packageManager ?? "")?.[1];
    if (declared) return declared;
    if (this.has("pnpm-lock.yaml")) return "pnpm";
    if (this.has("yarn.lock")) return "yarn";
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
    return unlessMissing(() => statSync(file))?.isFile() ? readFileSync(file, "utf8") : "";
  }

  #list(folder: string): string[] {
    return unlessMissing(() => readdirSync(join(this.root, folder))) ?? [];
  }
}
