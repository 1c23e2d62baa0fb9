import { posix } from "node:path";
import { RUNNERS } from "../runners/list.ts";
import type { Configuration } from "../runners/runner.ts";
import type { Kind } from "./change.ts";
import { MAKEFILES, type Trace } from "./commands/trace.ts";
import { jsonKeys } from "./parts/json.ts";
import { JUDGING_TARGET, makeTargets } from "./parts/makefile.ts";
import { rustTestFile, rustTests } from "./parts/rust.ts";
import {
  assertions,
  buildStatements,
  iniSections,
  mavenTests,
  nothingRunsFirst,
  onlyComments,
  patchesNothing,
  settings,
} from "./parts/text.ts";
import { tomlKeys } from "./parts/toml.ts";
import { foldersAbove, type Reference } from "./reference.ts";
import type { Restore, Rule } from "./rule.ts";
import { Shadows } from "./shadows.ts";
import { hasTestName, isTheProjects, type TestFiles } from "./test-files.ts";

const CONFIGURES = "it configures what the checks run";
const HARMLESS = /^(echo|true|set|exit|:|)$/;
const LAUNCH_SETTINGS =
  /^(script[-_]?shell|node[-_]?options|ignore[-_]?scripts|if[-_]?present|workspaces?|yarn-?path)$/i;
const CONFIGURATIONS = RUNNERS.flatMap(({ configuration = [] }) => configuration);
const CHECKERS = RUNNERS.flatMap(({ linters = [] }) => linters);

/** Says, for any path, present or not, which rule holds for it. */
export class Rulebook {
  readonly #runsTests: boolean;
  readonly #tools: Configuration[];
  /** Their keys, by the end of the path of the file that holds them. */
  readonly #keys: [file: string, keys: string[]][];
  readonly #statements: NonNullable<Configuration["statements"]>;
  /** The folders in which new configuration would reach what ran at the baseline. */
  readonly #reached: Set<string>;
  readonly #shadows: Shadows;

  constructor(
    private readonly reference: Reference,
    private readonly files: TestFiles,
    private readonly trace: Trace,
    testsReported: boolean,
  ) {
    const programs = [...trace.programs].filter((program) => !HARMLESS.test(program));
    const isChecker = (program: string): boolean => CHECKERS.some((tool) => tool.programs?.test(program));
    this.#runsTests = testsReported || programs.length === 0 || !programs.every(isChecker);
    this.#tools = [...CONFIGURATIONS, ...CHECKERS].filter((tool) =>
      tool.programs ? programs.some((program) => tool.programs?.test(program)) : this.#runsTests,
    );
    this.#keys = this.#tools.flatMap((tool) => Object.entries(tool.keys ?? {}));
    this.#statements = this.#tools.flatMap((tool) => tool.statements ?? []);
    const commands = [...trace.folders].map((folder) => posix.join(folder, "command"));
    this.#reached = new Set([...files.tests, ...commands].flatMap(foldersAbove));
    this.#shadows = new Shadows(reference, files, trace, this.#reached);
  }

  /** `moved` are the new texts of the other Rust files that changed along with this one. */
  ruleFor(path: string, moved: readonly string[] = []): Rule | undefined {
    if (!isTheProjects(path)) return undefined;
    return (
      this.#mixedFile(path) ??
      this.#configuration(path) ??
      (this.reference.has(path) ? this.#existing(path, moved) : this.#added(path))
    );
  }

  kindOf(path: string): Kind {
    const { files, trace } = this;
    if (trace.judges.has(path) && (!files.tests.has(path) || path.endsWith(".sh"))) return "harness";
    if (files.tests.has(path) || (path.endsWith(".rs") && !files.support.has(path))) return "test";
    return files.support.has(path) ? "support" : "harness";
  }

  /** Data that the tests rely on, as opposed to code, and to the snapshots that a runner updates. */
  isFixture(path: string): boolean {
    return this.files.support.has(path) && !/\.([cm]?[jt]sx?|py|go|rs|java|kt|rb|php|sh|snap)$/.test(path);
  }

  #existing(path: string, moved: readonly string[]): Rule | undefined {
    const { files, trace } = this;
    if (files.tests.has(path) || files.support.has(path)) {
      const why = files.tests.has(path)
        ? "it holds tests of the baseline"
        : "the baseline's tests rely on it";
      // A linter's or type checker's complaints about a test are fixed in that test.
      if (!this.#runsTests)
        return { why, restore: (before, now) => (now.trim() ? now : before), mixed: true };
      return path.endsWith(".rs") ? { why, restore: rustTestFile } : { why };
    }
    if (trace.judges.has(path)) return { why: "a check relies on it" };
    if (trace.subjects.has(path))
      return { why: "a check relies on its assertions", restore: assertions, mixed: true };
    if (!path.endsWith(".rs") || !this.#runsTests) return undefined;
    return {
      why: "its test items are tests of the baseline",
      restore: rustTests(moved),
      mixed: true,
    };
  }

  #added(path: string): Rule | undefined {
    const [folder, name] = [posix.dirname(path), posix.basename(path)];
    for (const [makefile, targets] of this.trace.targets) {
      if (posix.dirname(makefile) !== folder) continue;
      if (MAKEFILES.includes(name)) return { why: `make could read it in place of ${makefile}` };
      if (targets.has(name) && JUDGING_TARGET.test(name) && !/[._]/.test(name))
        return { why: "make would take its target of that name for done" };
    }
    const why = this.#shadows.whyShadows(path);
    if (why) return { why };
    if (!this.#runsTests || this.files.tests.size === 0) return undefined;
    if (name.endsWith("_test.go") && this.#shadows.holdsTests(folder))
      return {
        why: "a TestMain or init would run before the baseline's tests",
        restore: nothingRunsFirst,
      };
    const sharesProcess = name.endsWith(".py") || this.trace.programs.has("mocha");
    const isLoaded =
      hasTestName(path) ||
      /(^|\/)conftest\.py$|(^|\/)tests?\/(.*\/)?(__init__\.py|[^/]+\.[cm]?js)$/.test(path);
    return sharesProcess && isLoaded
      ? {
          why: "a module that it patches while loading is patched for the baseline's tests too",
          restore: patchesNothing,
        }
      : undefined;
  }

  #configuration(path: string): Rule | undefined {
    const exists = this.reference.has(path);
    if (/(^|\/)vite\.config\.\w+$/.test(path))
      return this.#vitestReads(path) ? { why: CONFIGURES } : undefined;
    const tool = this.#tools.find(({ files }) => /^$|\/$/.test(path.slice(0, files?.exec(path)?.index)));
    if (!tool) return undefined;
    const folder = path.slice(0, tool.files?.exec(path)?.index).replace(/\/$/, "") || ".";
    // A linter reads configuration in any folder of the code, a runner only on the way to its tests.
    const applies = this.#reached.has(folder) || (CHECKERS.includes(tool) && this.#shadows.hadFolder(folder));
    if (!exists && !applies) return undefined;
    // An empty one only puts its folder on the import path.
    if (!exists && path.endsWith("conftest.py"))
      return {
        why: CONFIGURES,
        restore: onlyComments,
      };
    return { why: CONFIGURES };
  }

  #vitestReads(path: string): boolean {
    const folder = posix.dirname(path);
    const own = ["ts", "js", "mts", "mjs"].map((end) => posix.join(folder, `vitest.config.${end}`));
    const applies = this.reference.has(path) || this.#reached.has(folder);
    return applies && this.trace.programs.has("vitest") && !own.some((file) => this.reference.has(file));
  }

  #mixedFile(path: string): Rule | undefined {
    const restore = this.#partsOf(path);
    if (!restore) return undefined;
    // Settings in a folder of their own, such as .config/, apply to the folder above it.
    const [file = posix.basename(path)] = this.#keysOf(path)[0] ?? [];
    const home = posix.dirname(`${path.slice(0, -file.length)}file`);
    // One among the fixtures is data, like the rest of them.
    const isOwn = this.reference.has(path) && !this.files.support.has(path);
    if (!isOwn && !this.#reached.has(home)) return undefined;
    return { why: "the part that changes says how the checks run", restore, mixed: true };
  }

  #keysOf(path: string): [file: string, keys: string[]][] {
    return this.#keys.filter(([file]) => path.endsWith(file) && `/${path}`.endsWith(`/${file}`));
  }

  #partsOf(path: string): Restore | undefined {
    const targets = this.trace.targets.get(path);
    if (targets) return makeTargets([...targets]);
    const name = posix.basename(path);
    const keys = this.#keysOf(path).flatMap(([, keys]) => keys.map(dotted));
    const statements = this.#statements.filter(({ file }) => file.test(name));
    if (statements.length > 0) return buildStatements(statements);
    switch (name) {
      case "package.json":
        return jsonKeys([
          ...[...(this.trace.scripts.get(path) ?? [])].map((script) => ["scripts", script]),
          ...keys,
        ]);
      case "setup.cfg":
      case "tox.ini": {
        const sections = this.#tools.flatMap((tool) => tool.sections ?? []);
        return iniSections(new RegExp(`^(tool:)?(${[...sections, "testenv"].join("|")})\\b`));
      }
      case "pom.xml":
        return this.#runsTests ? mavenTests : undefined;
      case ".npmrc":
      case ".yarnrc":
      case ".yarnrc.yml":
      case "pnpm-workspace.yaml":
        return settings(LAUNCH_SETTINGS);
      default:
        return keys.length > 0 ? (name.endsWith(".json") ? jsonKeys : tomlKeys)(keys) : undefined;
    }
  }
}

function dotted(key: string): string[] {
  return key.split(".");
}
