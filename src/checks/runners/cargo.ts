import { readFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import * as z from "zod";
import type { ReportBuilder } from "../reports/builder.ts";
import { Libtest } from "../reports/libtest.ts";
import { filesLeft, parseLine, readLines } from "../reports/lines.ts";
import { extended } from "../reports/message.ts";
import type { Project } from "./project.ts";
import type { Runner } from "./runner.ts";
import { handOver } from "./shims.ts";

const SHIM = `
for watch_word; do
  case $watch_word in
    test | t) ${handOver("cargo-test")} ;;
    +* | -*) ;;
    *) break ;;
  esac
done`;

const SETTINGS = ["target.*.runner", "target.*.rustflags", "alias", "profile.test"].concat(
  ["rustc", "rustc-wrapper", "rustc-workspace-wrapper", "rustflags", "rustdoc"].map(
    (name) => `build.${name}`,
  ),
);

export const cargo: Runner = {
  name: "cargo test",
  language: "Rust",
  toolchain: { program: "cargo", files: /^Cargo\.toml$/ },
  hasSubcommands: "cargo",
  detect: {
    tests: (project) => cargoCommand(project, "test"),
    types: (project) => cargoCommand(project, "check", "--all-targets"),
    lint: (project) => cargoCommand(project, "clippy", "--all-targets -- -D warnings"),
  },
  manifests: /^Cargo\.toml$/,
  testFiles: /^tests?\.rs$|_tests?\.rs$/,
  sourcesWithTests: /\.rs$/,
  declaration: /#\[(\w+::)?test\b/,
  configuration: [
    {
      keys: {
        "Cargo.toml": ["test", "profile.test", "package.autotests", "lib.test", "lib.doctest", "lib.harness"],
      },
    },
    { programs: /^/, keys: { ".cargo/config.toml": SETTINGS, ".cargo/config": SETTINGS } },
  ],
  linters: [
    {
      programs: /^cargo clippy$/,
      files: /\.?clippy\.toml$/,
      keys: { "Cargo.toml": ["lints", "workspace.lints"] },
    },
    { programs: /^cargo fmt$/, files: /\.?rustfmt\.toml$/ },
    { programs: /^cargo (check|build)$/ },
  ],
  folders: {
    linked: /\/deps\/[^/]+\.(rlib|rmeta|so|dylib)$/,
    rebuilt: /(^|\/)target\/(.*\/)?(incremental|deps\/[^./]+)$/,
    variables: { CARGO_TARGET_DIR: "target" },
  },
  cannotStart: [/^error: (could not find `Cargo\.toml`|no such command).*/m],
  watch: ({ results }) => ({
    shims: { cargo: SHIM },
    async read(report) {
      for (const path of await filesLeft(results, ".cargo")) await readRun(path, report);
    },
  }),
};

/** Under a root package, Cargo leaves the workspace's other members out unless it is told otherwise. */
export function cargoCommand(project: Project, subcommand: string, flags = ""): string | false {
  const members = project.mentions("Cargo.toml", /^\s*\[workspace[.\]]/m) && "--workspace";
  return project.has("Cargo.toml") && ["cargo", subcommand, members, flags].filter(Boolean).join(" ");
}

const Layout = z.object({ cwd: z.string(), root: z.string() });
type Layout = z.infer<typeof Layout>;

const RUNNING =
  /^ {5}Running (?:(?:unittests )?(.+\.rs) \((.+)\)|`(?:.* )?(\S*\/deps\/[\w-]+-[0-9a-f]{16})(?: .*)?`)$/;
const DOC_TESTS = /^ {3}Doc-tests \S+$/;
const DOCTEST = /^(.+?) - (.*?) ?\(line (\d+)\)$/;
export const ERROR = /^error(\[\w+\])?: /;
export const ERROR_PLACE = /^\s*--> (.+?):\d+:\d+$/;
const PANIC_PLACE = /panicked at (?:'.*', )?(.+?):(\d+):\d+/;

interface Program {
  output: Libtest;
  /** Both are missing for doctests. */
  source?: string | undefined;
  executable?: string | undefined;
}

/** The output of `cargo test`, which its probe keeps behind one line that gives its folders. */
async function readRun(path: string, report: ReportBuilder): Promise<void> {
  const programs: Program[] = [];
  const errors: { text: string; file?: string | undefined }[] = [];
  let header: string | undefined;
  let inError = false;
  await readLines(path, (line) => {
    header ??= line;
    const running = RUNNING.exec(line);
    const error = errors.at(-1);
    if (running || DOC_TESTS.test(line)) {
      programs.push({
        output: new Libtest(),
        source: running?.[1],
        executable: running?.[2] ?? running?.[3],
      });
    } else if (programs.length > 0) programs.at(-1)?.output.write(line);
    else if (ERROR.test(line)) errors.push({ text: line });
    else if (inError && error) {
      error.text = extended(error.text, line);
      error.file ??= ERROR_PLACE.exec(line)?.[1];
    }
    inError = ERROR.test(line) || (inError && line !== "");
  });

  const layout = Layout.safeParse(parseLine(header ?? "")).data;
  if (!layout) return;
  report.runners.add("cargo test");
  const placed = errors.filter(({ file }) => file);
  for (const { file = "Cargo.toml", text } of placed.length > 0 ? placed : errors) {
    report.loadError(resolve(layout.root, file), text);
  }
  for (const program of programs) {
    if (program.executable) reportProgram(program.output, await sourcesOf(program, layout), layout, report);
    else reportDoctests(program.output, layout, report);
  }
}

function reportProgram(output: Libtest, sources: string[], layout: Layout, report: ReportBuilder): void {
  const [scope = layout.root] = sources;
  const known = new Set(sources);
  const files = new Map<string, string>();
  const fileOf = (module: string): string => {
    if (!module) return scope;
    const stem = join(dirname(scope), ...module.split("::"));
    const file =
      files.get(module) ??
      [`${stem}.rs`, `${stem}/mod.rs`].find((each) => known.has(each)) ??
      fileOf(parentOf(module));
    files.set(module, file);
    return file;
  };
  for (const [title, { status, message }] of output.tests) {
    const panic = PANIC_PLACE.exec(message ?? "");
    const place = panic ? `${resolve(layout.root, panic[1] ?? "")}:${panic[2]}` : undefined;
    const test = { title, scope, file: fileOf(parentOf(title)), message: message ?? output.noise, place };
    if (status) report.test({ ...test, status });
    else report.unfinished(test, output.slow.get(title));
  }
  if (output.cutShort && report.stage === "exited")
    report.loadError(scope, `The test program ended before its tests did.\n${output.noise ?? ""}`);
}

/** A doctest is named by its item and its order there, since its line moves with every edit above it. */
function reportDoctests(output: Libtest, layout: Layout, report: ReportBuilder): void {
  const doctests = [...output.tests].flatMap(([name, verdict]) => {
    const [, path, item, line] = DOCTEST.exec(name) ?? [];
    return path
      ? [
          {
            file: resolve(layout.root, path),
            item,
            line: Number(line),
            seconds: output.slow.get(name),
            ...verdict,
          },
        ]
      : [];
  });
  doctests.sort((a, b) => a.line - b.line);
  for (const { file, item, line, status, message, seconds } of doctests) {
    const test = { title: `${item || "crate"} (doctest)`, file, message, place: `${file}:${line}` };
    if (status) report.test({ ...test, status });
    else report.unfinished(test, seconds);
  }
}

/**
 * A program's source files, its root first. Cargo prints the root relative to a package that it does not name, but
 * the list of dependencies beside the program has whole paths.
 */
async function sourcesOf({ source, executable = "" }: Program, layout: Layout): Promise<string[]> {
  const list = await readFile(resolve(layout.cwd, `${executable}.d`), "utf8").catch(() => "");
  const paths = /\.d: (.*)/.exec(list)?.[1]?.split(/(?<!\\) /) ?? [source ?? "."];
  return paths.map((each) => resolve(layout.root, each.replaceAll("\\ ", " ")));
}

function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("::"), 0));
}
