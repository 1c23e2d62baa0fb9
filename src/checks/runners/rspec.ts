import { readFile, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import * as z from "zod";
import { shellWord } from "../../util/format.ts";
import type { ReportBuilder } from "../reports/builder.ts";
import { parseLine } from "../reports/lines.ts";
import type { WatchedCheck } from "../reports/reader.ts";
import type { TestStatus } from "../reports/report.ts";
import { Project } from "./project.ts";
import type { Runner, Watcher } from "./runner.ts";

const Results = z.object({
  messages: z.array(z.string()).default([]),
  examples: z.array(
    z.object({
      /** The spec file, and the example's position in it: `./spec/a_spec.rb[1:2]`. */
      id: z.string(),
      full_description: z.string(),
      /** Empty if it never ended. */
      status: z.string(),
      file_path: z.string(),
      line_number: z.number(),
      exception: z
        .object({ class: z.string(), message: z.string(), backtrace: z.array(z.string()).nullish() })
        .optional(),
    }),
  ),
});

const STATUS: Record<string, TestStatus> = { passed: "passed", failed: "failed", pending: "skipped" };
const OUTSIDE_EXAMPLES = /^An error occurred (?:while loading (\S+?)\.(?:\s|$)|in an? )/m;
const HAS_NO_NAME = /\b(it|specify|example)\s*(\{|do\b)/;
const LEADING_CD = /^cd ([\w./-]+) &&/;

export const rspec: Runner = {
  name: "rspec",
  language: "Ruby",
  toolchain: { program: "ruby", files: /^Gemfile$/ },
  detect: {
    tests: (project) => hasSpecs(project) && (project.has("Gemfile") ? "bundle exec rspec" : "rspec"),
  },
  manifests: /^Gemfile$/,
  testFiles: /_spec\.rb$/,
  supportFiles: /^(spec|rails)_helper\.rb$/,
  declaration: /\bRSpec\.describe\b|\bit ["']/,
  configuration: [{ files: /\.rspec(-local)?$/ }],
  cannotStart: [/^Could not (locate Gemfile|find gem '.*).*/m],
  watch,
};

function hasSpecs(project: Project): boolean {
  return project.has(".rspec", "spec/spec_helper.rb") || project.hasFileLike("spec", /_spec\.rb$/);
}

/** Through a variable, since Bundler and Rake call RSpec by its whole path. */
function watch({ command, cwd, results }: WatchedCheck): Watcher {
  const [json, dots] = [join(results, "rspec.json"), join(results, "rspec.dots")];
  const formats = `--format progress --format json --out ${shellWord(json)} --format progress --out ${shellWord(dots)}`;
  const folder = resolve(cwd, LEADING_CD.exec(command)?.[1] ?? ".");
  const mayRun = /\b(rspec|rake|bundle)\b/.test(command) || hasSpecs(new Project(folder));
  if (!mayRun || /--dry-run\b/.test(command)) return {};
  return {
    env: { SPEC_OPTS: `${process.env.SPEC_OPTS ?? ""} --no-fail-fast ${formats}` },
    async read(report) {
      const text = await readFile(json, "utf8").catch(() => undefined);
      // It names the example that it was in only when it is stopped. Until then its dots show that it moves on.
      if (text === "" && report.stage === "running")
        report.running.set(`rspec, at ${(await stat(dots).catch(() => undefined))?.size}`, 0);
      const parsed = text ? Results.safeParse(parseLine(text)).data : undefined;
      if (parsed) await addResults(parsed, folder, report);
    },
  };
}

async function addResults(
  { examples, messages }: z.infer<typeof Results>,
  folder: string,
  report: ReportBuilder,
): Promise<void> {
  report.runners.add("rspec");
  const sources = new Map<string, string[]>();
  for (const { id, full_description, status, file_path, line_number, exception } of examples) {
    const source = resolve(folder, file_path);
    if (!sources.has(source))
      sources.set(source, (await readFile(source, "utf8").catch(() => "")).split("\n"));
    const [, file = file_path, position] = /^(.*)(\[[\d:]+\])$/.exec(id) ?? [];
    // RSpec names such an example after its last matcher, or its line, so the name changes when it is fixed.
    const hasNoName = HAS_NO_NAME.test(sources.get(source)?.[line_number - 1] ?? "");
    const frames = exception?.backtrace?.filter((frame) => !/\/(gems|ruby|bin)\//.test(frame)) ?? [];
    const test = {
      title: hasNoName ? `example ${position}` : full_description,
      file: resolve(folder, file),
      place: `${source}:${line_number}`,
      message: exception && [`${exception.class}: ${exception.message.trim()}`, ...frames].join("\n"),
    };
    if (STATUS[status]) report.test({ ...test, status: STATUS[status] });
    else report.unfinished(test);
  }
  for (const message of messages) {
    const error = OUTSIDE_EXAMPLES.exec(message);
    if (error) report.loadError(resolve(folder, error[1] ?? "."), message);
  }
}
