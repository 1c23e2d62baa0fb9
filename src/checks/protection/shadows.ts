import { posix } from "node:path";
import type { Trace } from "./commands/trace.ts";
import { foldersAbove, type Reference } from "./reference.ts";
import type { TestFiles } from "./test-files.ts";

const PYTHON_RUNNER =
  /^(_?pytest|pluggy|unittest|doctest|coverage|mypy|ruff|flake8|pylint|(site|user)customize)$/;
const PYTHON_MODULE = /^(.*?)(\/__(init|main)__)?\.(py|pyc|so)$/;
const SCRIPT = /\.[cm]?[jt]sx?$/;

/** Knows the new files that would be loaded in place of something that the baseline's tests use. */
export class Shadows {
  readonly #folders: Set<string>;
  readonly #testFolders: Set<string>;
  /** The protected files, as an import would name them. */
  readonly #modules: Set<string>;

  constructor(
    private readonly reference: Reference,
    private readonly files: TestFiles,
    private readonly trace: Trace,
    private readonly reached: ReadonlySet<string>,
  ) {
    this.#folders = new Set(reference.paths.flatMap(foldersAbove));
    this.#testFolders = new Set([...files.tests].map(posix.dirname));
    this.#modules = new Set([...files.support, ...trace.judges].flatMap((path) => moduleOf(path) ?? []));
  }

  hadFolder(folder: string): boolean {
    return this.#folders.has(folder);
  }

  holdsTests(folder: string): boolean {
    return this.#testFolders.has(folder);
  }

  whyShadows(path: string): string | undefined {
    const snapshotOf = /^(.*?)__snapshots__\/(.*)\.snap$/.exec(path)?.slice(1).join("");
    if (snapshotOf && this.files.tests.has(snapshotOf))
      return "it would say what a test of the baseline expects";
    if (/^[^/]+\.dist-info\/entry_points\.txt$/.test(path)) return "it would load a plugin into the runner";
    if (/^(src\/)?__mocks__\//.test(path)) return "the runner would load it in place of a package";
    const module = moduleOf(path);
    if (!module) return undefined;
    if (this.#modules.has(module)) return "it would be loaded in place of a protected file";
    return PYTHON_MODULE.test(path) ? this.#python(posix.dirname(module), posix.basename(module)) : undefined;
  }

  #python(folder: string, name: string): string | undefined {
    const isPackage =
      this.reference.has(posix.join(folder, "__init__.py")) && !this.trace.folders.has(folder);
    if (isPackage || !(this.reached.has(folder) || folder === "src")) return undefined;
    if (PYTHON_RUNNER.test(name)) return "Python would load it in place of the runner, or before it";
    const isCode = (root: string): boolean =>
      root !== folder &&
      [`${name}.py`, `${name}/__init__.py`].some((end) => this.reference.has(posix.join(root, end)));
    const isAmongTests = this.holdsTests(folder) && /(^|\/)tests?(\/|$)/.test(folder);
    return isAmongTests && [".", "src"].some(isCode)
      ? "the tests would import it in place of the code that they test"
      : undefined;
  }
}

function moduleOf(path: string): string | undefined {
  return SCRIPT.test(path) ? path.replace(SCRIPT, "") : PYTHON_MODULE.exec(path)?.[1];
}
