import { posix } from "node:path";
import { anyRunners } from "../../runners/list.ts";
import type { Reference } from "../reference.ts";
import { hasTestName } from "../test-files.ts";
import { EXPECTED_DATA, type Use } from "./uses.ts";

const JUDGE_NAME =
  /^(run[-_]?)?(tests?|checks?|verify|spec|grader?|judge|acceptance)([._-]|$)|^(mvnw|gradlew)$/i;
const PRODUCT_FOLDER = /(^|\/)(src|lib|app|cmd|pkg)\//;
const PRODUCT_NAME = /^(main|__main__|index|app|cli|server|solve|solution|manage)(\.|$)/;
const MANIFEST = anyRunners(({ manifests }) => manifests);
const OTHER_DEPENDENCIES = /^(requirements.*\.txt|.*\.csproj)$/;
const SCRIPT = /\.([cm]?[jt]sx?|py|rb|pl|php|lua|r|jl|exs?)$/i;
const COMPILED = /\.(go|rs|java|kt|c|cc|cpp|h|hpp|cs|swift|zig|hs)$/;
const GIVES_VERDICT =
  /assert|\bexpect|\bexit(Code)?\b|SystemExit|\b(raise|throw|die|abort|fail(ed|ure)?)\b|\berror\(/i;
const ECHOES_VERDICT = /\becho\s+["']?(OK|PASS(ED)?|FAIL(ED)?)\b/;
const MEASURES = /^(bench(mark)?|measure|score)\b/;
const STARTS_PROGRAMS = /subprocess|child_process|\b(system|popen|fetch|urlopen)\(/;
const EXPORTS = /^(export |(module\.)?exports\b)/m;
const AS_JUDGE = {
  before: /\b(run|running|by|with|using|until|see|pass|passes)\W+(\w+ )?\W*$/i,
  after: /^\W*((to|must|should|will) )?(pass|succeed|green|exit|find|report|show|check|test|verif|catch)/i,
};

/** A judging script is one for a shell, whose own commands name more files. */
export type Role = "judge" | "judging script" | "under test";

export interface Naming {
  use: Use;
  reference: Reference;
  objective: string;
  isRunByShell: boolean;
  /** The package names it as its entry or command. */
  isShipped: boolean;
}

/** A file that a check names judges the work, unless it is plainly what is under test. */
export async function roleOf(path: string, naming: Naming): Promise<Role> {
  const { use, reference, isRunByShell } = naming;
  const name = posix.basename(path);
  const isCode = SCRIPT.test(name) || COMPILED.test(name);
  if (use === "configuration") return "judge";
  if (EXPECTED_DATA.test(name) && !isCode && !name.endsWith(".sh") && !use.startsWith("run")) return "judge";
  const listsDependencies = (MANIFEST.test(name) && !isCode) || OTHER_DEPENDENCIES.test(name);
  if (use === "examined" || listsDependencies) return "under test";
  if (use === "expected") return asksToChange(naming.objective, name) ? "under test" : "judge";

  const text = await reference.text(path);
  const isShell = isRunByShell || /^#!.*sh\b/.test(text) || /\.(ba)?sh$/.test(name);
  const kind = isShell ? "shell" : isCode || text.startsWith("#!") ? "code" : "data";
  if (isUnderTest(path, text, kind, naming)) return "under test";
  return isShell ? "judging script" : "judge";
}

function isUnderTest(path: string, text: string, kind: "shell" | "code" | "data", naming: Naming): boolean {
  const { use, reference, objective, isShipped } = naming;
  const name = posix.basename(path);
  const testsOthers = (): boolean =>
    kind === "shell" || (kind === "code" && judgesOtherFiles(path, text, reference));
  if (hasTestName(path)) return false;
  if (isShipped) return true;
  if (PRODUCT_FOLDER.test(path)) return !(JUDGE_NAME.test(name) && testsOthers());
  if (JUDGE_NAME.test(name)) return false;
  if (PRODUCT_NAME.test(name) || asksToChange(objective, name)) return true;
  if (use === "run for its output") return !printsVerdictOnOthers(path, text, reference);
  return kind === "data" ? use === "mentioned" : !testsOthers();
}

/** As in `sh gate.sh | grep OK`. */
function printsVerdictOnOthers(path: string, text: string, { paths }: Reference): boolean {
  return (
    ECHOES_VERDICT.test(text) && paths.some((other) => other !== path && text.includes(posix.basename(other)))
  );
}

/** Code that stands alone, or is a library, or gives no verdict, has nothing to judge. */
function judgesOtherFiles(path: string, text: string, reference: Reference): boolean {
  const isLibrary = COMPILED.test(path) ? !/\bmain\s*\(/.test(text) : EXPORTS.test(text);
  if (isLibrary || !(GIVES_VERDICT.test(text) || MEASURES.test(posix.basename(path)))) return false;
  if (STARTS_PROGRAMS.test(text)) return true;
  const loads = text.match(
    /^.*\b(import|require|require_relative|include|use|from|load|dofile|open|read\w*)\b.*/gm,
  );
  const words = new Set(loads?.join("\n").match(/[\w-]+/g));
  words.delete(posix.parse(path).name);
  return reference.paths.some(
    (other) => other !== path && other.split("/").some((part) => words.has(posix.parse(part).name)),
  );
}

/** "Fix deploy.sh" asks for a change to it. "Make ci.sh pass" and "fix what ci.sh finds" do not. */
function asksToChange(objective: string, name: string): boolean {
  const [before = "", after] = objective.split(name);
  return after !== undefined && !AS_JUDGE.before.test(before) && !AS_JUDGE.after.test(after);
}
