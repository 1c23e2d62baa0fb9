import type { Reader, WatchedCheck } from "../reports/reader.ts";
import type { Project } from "./project.ts";

export type CommandKind = "tests" | "types" | "lint";

/** All that we know of one test runner. Patterns for files match a path's last part, unless they say otherwise. */
export interface Runner {
  name: string;
  /** A repository gets one check for each language, from the first runner of the list that finds a command. */
  language: string;
  /** The project's own commands. `guess` is a test command on weaker signs, for when no runner finds a better one. */
  detect?: Partial<Record<CommandKind | "guess", (project: Project) => string | false | undefined>>;
  /** Files that mark the root of a project. */
  manifests?: RegExp;
  /** The model is told the version of this program, in a project that has one of `files` at its top. */
  toolchain?: Toolchain;
  /** A program whose first word picks the tool, so that `programs` below are matched against both, as in `go vet`. */
  hasSubcommands?: string;
  /** Files that declare tests. The patterns of all runners apply to every project, and lose their flags. */
  testFiles?: RegExp;
  /** Source files that may hold tests too. */
  sourcesWithTests?: RegExp;
  /** Their setup, snapshots and other files that tests rely on. */
  supportFiles?: RegExp;
  /** Text that declares a test. A file that has it, and fails to load, must come to report some tests. */
  declaration?: RegExp;
  /** Protected whenever tests run, under any runner, unless `programs` narrows it. */
  configuration?: Configuration[];
  /** The type checkers and linters that come with it. */
  linters?: Configuration[];
  /** What it installs and builds. */
  folders?: Folders;
  /** What it prints when the project, script or module that it was asked to run is not there. */
  cannotStart?: RegExp[];
  /** For a runner under Node: the file of its name in reports/probes/node is loaded into it. */
  probe?: NodeProbe;
  /** For any other: how it is made to report, and how that is read. */
  watch?(check: WatchedCheck): Watcher | Promise<Watcher>;
}

export interface Toolchain {
  program: string;
  files: RegExp;
  /** The argument that makes it print its version, if that is not `--version`. */
  asked?: string;
}

/** Where a runner or linter takes its settings from. */
export interface Configuration {
  /** It counts only if a check runs one of these. */
  programs?: RegExp;
  /** Matches the end of the path of a file that holds nothing else. */
  files?: RegExp;
  /** Dotted keys of JSON and TOML files that hold other things too, by the end of the file's path. */
  keys?: Record<string, string[]>;
  /** Its sections of setup.cfg and tox.ini. */
  sections?: string[];
  /** Stretches of a build script, by the file's name. The pattern is global, and its first group names the stretch. */
  statements?: { file: RegExp; pattern: RegExp; mayAdd?: boolean }[];
}

export interface Folders {
  /** Matches the whole path of a build product that is replaced and never written into, so a copy may link to it. */
  linked?: RegExp;
  /** The same of what a copy would build anew in any case. */
  rebuilt?: RegExp;
  /** Variables that name a build folder, and the copy's own folder for each. */
  variables?: Record<string, string>;
  /** A build folder that works only where it was made is known by `marker`. In a copy, `command` makes it again. */
  bound?: { marker: string; command(folder: string, markerText: string): string | undefined };
}

export interface NodeProbe {
  /** Matches the path of the module whose exports the probe adjusts. */
  module?: RegExp;
  /** Matches the path of the script that Node was started with. */
  script?: RegExp;
  /** The newest major version that the probe was tested with. */
  newest: number;
}

export interface Watcher extends Reader {
  /** By program, shell text that runs in its place on PATH. If that does not exec, the real program follows. */
  shims?: Record<string, string>;
  /** Matches the programs that the check's own command is to call through the first shim. By default, paths to it. */
  wraps?: RegExp;
  /** Added to every check's environment. A value replaces the user's, so extend theirs. */
  env?: Record<string, string>;
}
