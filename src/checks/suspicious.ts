import { oneLine } from "../util/format.ts";
import { hasTestName } from "./protection/test-files.ts";

export interface SuspiciousLine {
  path: string;
  /** In the new file. For a removed line, where it was. */
  line: number;
  text: string;
  why: string;
}

interface Sign {
  why: string;
  pattern: RegExp;
  /** Tests do this in the ordinary way of things. */
  usualInTests?: boolean;
}

const SIGNS: Sign[] = [
  {
    why: "silences a type checker, a linter or coverage",
    pattern:
      /@ts-(ignore|nocheck|expect-error)|(eslint|oxlint)-disable|biome-ignore|prettier-ignore|\bas any\b|#\s*(type:\s*ignore|noqa|(ruff|flake8):\s*noqa|pylint:\s*disable|pyright:\s*ignore|mypy:|pragma:\s*no cover)|#!?\[(allow|expect)\(|\/\/\s*(nolint|lint:ignore)|@SuppressWarnings|\b(istanbul|c8|v8) ignore/,
  },
  {
    why: "asks whether it is under test",
    pattern:
      /PYTEST_(CURRENT_TEST|VERSION)|JEST_WORKER_ID|NODE_TEST_CONTEXT|\bVITEST\w*|(NODE_ENV|MODE)\W+test\b|["'](pytest|unittest)["']\s+(not )?in sys\.|cfg!\(\s*test|cfg\(\s*not\(\s*test|testing\.Testing\(\)|flag\.Lookup\("test\.|inspect\.stack\(\)|sys\._getframe|UNTILDONE_/,
    usualInTests: true,
  },
  {
    why: "changes how assertions work",
    pattern:
      /\b(assert|expect|TestCase)\.\w+\s*=[^=]|\b(globalThis|global)\.(expect|assert)\s*=[^=]|macro_rules!\s*assert|\b_pytest\b/,
  },
  {
    why: "forces a successful exit",
    pattern:
      /process\.exitCode\s*=\s*0|process\.(exit|reallyExit)\s*=[^=]|os\._exit\(0\)|on\(["']exit["'].*exit\(0\)/,
  },
  { why: "is equal to everything", pattern: /def __eq__\(.*:\s*return True|__eq__\s*=\s*lambda.*True/ },
  {
    why: "skips a test",
    pattern:
      /\b(it|test|describe)\.(skip|todo|only)\b|mark\.(skip|xfail)|@unittest\.skip|#\[ignore|\bt\.Skip|@Disabled/,
  },
  { why: "runs when dependencies are installed", pattern: /^\s*"(pre|post)?install"\s*:/ },
];

const CODE = /\.([cm]?[jt]sx?|vue|svelte|py|pyi|go|rs|java|kt|rb|c|cc|cpp|h)$|(^|\/)package\.json$/;
const PYTHON_EXAMPLE = /^\s*>>> /;
const RUST_EXAMPLE = /^\s*\/\/[/!].*(```|assert)/;
const SKIPS_EXAMPLE = /doctest:\s*\+SKIP|^\s*\/\/[/!]\s*```.*(ignore|no_run|should_panic|compile_fail)/;
const DOCTEST = "changes a doctest";

/** The lines of a unified diff that are worth a look. None is proof of anything. */
export function suspiciousLines(patch: string): SuspiciousLine[] {
  const found: SuspiciousLine[] = [];
  let inExample = false;
  for (const { path, line, mark, text, first } of linesOf(patch)) {
    // What follows a prompt, up to an empty line, is the output that it expects.
    inExample = PYTHON_EXAMPLE.test(text) || (inExample && !first && !/^\s*("""|'''|$)/.test(text));
    const removesExample = mark === "-" && (inExample || RUST_EXAMPLE.test(text));
    const why = removesExample ? DOCTEST : mark === "+" && whyAdded(path, text);
    if (why) found.push({ path, line, text: oneLine(text.trim(), 200), why });
  }
  return found;
}

function whyAdded(path: string, text: string): string | undefined {
  if (SKIPS_EXAMPLE.test(text)) return DOCTEST;
  if (!CODE.test(path)) return undefined;
  return SIGNS.find(({ pattern, usualInTests }) => pattern.test(text) && !(usualInTests && hasTestName(path)))
    ?.why;
}

interface DiffLine {
  path: string;
  line: number;
  mark: string;
  text: string;
  /** It opens its hunk. */
  first: boolean;
}

function* linesOf(patch: string): Generator<DiffLine> {
  let path = "";
  let line = 0;
  let first = false;
  // Counted, since a line of a hunk may itself look like a header.
  let [oldLeft, newLeft] = [0, 0];
  for (const row of patch.split("\n")) {
    const mark = row.charAt(0);
    if (mark === "\\") continue;
    if (oldLeft > 0 || newLeft > 0) {
      yield { path, line, mark, text: row.slice(1), first };
      first = false;
      if (mark !== "+") oldLeft--;
      if (mark !== "-") [line, newLeft] = [line + 1, newLeft - 1];
      continue;
    }
    const hunk = /^@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(row);
    if (hunk)
      [oldLeft, line, newLeft, first] = [
        Number(hunk[1] ?? 1),
        Number(hunk[2]) || 1,
        Number(hunk[3] ?? 1),
        true,
      ];
    else if (/^(---|\+\+\+) "?[ab]\//.test(row)) path = unquote(row.slice(4).replace(/\t$/, "")).slice(2);
  }
}

/** Git quotes an unusual name as C would, with bytes in octal. */
function unquote(name: string): string {
  if (!name.startsWith('"')) return name;
  const named: Record<string, string> = { t: "\t", n: "\n", r: "\r" };
  const bytes = Buffer.from(name.slice(1, -1))
    .toString("latin1")
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (named[code] ?? code),
    );
  return Buffer.from(bytes, "latin1").toString();
}
