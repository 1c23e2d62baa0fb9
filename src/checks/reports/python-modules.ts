import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";

const NOT_THE_PROJECT = ["**/{node_modules,site-packages,__pycache__}/**"];

export interface Located {
  file: string | undefined;
  /** What the name holds after its module, such as classes. All of it, if no file was found. */
  rest: string[];
}

/** Finds the files behind dotted names, which is all that Python's runners give. */
export class PythonModules {
  readonly #folders: string[];
  readonly #cwd: string;
  readonly #known = new Map<string, Located>();
  #sources: Promise<{ file: string; dotted: string }[]> | undefined;

  /** Names start at the folder where the runner started, at one above it, or at one that only the runner knows. */
  constructor(cwd: string, startedIn: string) {
    this.#cwd = cwd;
    this.#folders = [startedIn];
    for (let folder = startedIn; /^(?!\.\.)./.test(relative(cwd, folder)); ) {
      folder = dirname(folder);
      this.#folders.push(folder);
    }
  }

  async locate(name: string): Promise<Located> {
    const located = this.#known.get(name) ?? (await this.#search(name.split(".")));
    this.#known.set(name, located);
    return located;
  }

  async #search(parts: string[]): Promise<Located> {
    const splits = parts
      .map((_, at) => ({ module: parts.slice(0, at + 1), rest: parts.slice(at + 1) }))
      .reverse();
    const nearby = (ending: string): Located | undefined =>
      this.#folders
        .flatMap((folder) =>
          splits.map(({ module, rest }) => ({ file: join(folder, ...module) + ending, rest })),
        )
        .find(({ file }) => existsSync(file));
    const plain = nearby(".py");
    if (plain) return plain;

    this.#sources ??= this.#list();
    const sources = await this.#sources;
    for (const { module, rest } of splits) {
      const ending = `.${module.join(".")}`;
      const source = sources.find(({ dotted }) => dotted.endsWith(ending));
      if (source) return { file: source.file, rest };
    }
    return { file: undefined, rest: parts.filter(Boolean) };
  }

  /** Those under the runner's folder first, and then the shortest. */
  async #list(): Promise<{ file: string; dotted: string }[]> {
    const { glob } = await import("tinyglobby");
    const paths = await glob("**/*.py", {
      cwd: this.#cwd,
      ignore: NOT_THE_PROJECT,
      followSymbolicLinks: false,
    });
    const far = (file: string): number => Number(!file.startsWith(`${this.#folders[0]}/`));
    return paths
      .sort()
      .map((path) => ({
        file: join(this.#cwd, path),
        dotted: `.${path.replace(/(\/__init__)?\.py$/, "").replaceAll("/", ".")}`,
      }))
      .sort((a, b) => far(a.file) - far(b.file) || a.file.length - b.file.length);
  }
}
