import type { Restore } from "../rule.ts";
import { afterClosing, type Language, mask } from "./mask.ts";

/**
 * Lets a test file gain whole new tests after its last one, where they cannot alter those above.
 * Undefined for a language in which we cannot tell.
 */
export function appendedTests(path: string): Restore | undefined {
  const language = /\.[cm]?[jt]sx?$/.test(path) ? "javascript" : LANGUAGES[path.slice(-3)];
  return language && ((before, now) => (onlyGainsTests(language, before, now) ? now : before));
}

const LANGUAGES: Record<string, Language> = { ".py": "python", ".go": "go" };
const PYTHON_MAIN = /^if __name__ *==/m;
/** Runners move these to the top of the file, or apply them to all of it. */
const REACHES_UP =
  /\b(mock|doMock|unstable_mockModule|hoisted|only|(before|after)(Each|All)?)\s*\(|@(vitest|jest)-/;

function onlyGainsTests(language: Language, before: string, now: string): boolean {
  const text = before.trimEnd();
  return endsOf(language, text).some((end) => {
    const [head, tail] = [text.slice(0, end).trimEnd(), text.slice(end).trim()];
    const rest = now.slice(head.length).trimEnd();
    if (!now.startsWith(head) || !rest.endsWith(tail)) return false;
    const added = rest.slice(0, rest.length - tail.length);
    if (!/^(\r?\n|$)/.test(added)) return false;
    if (language === "python") return arePythonTests(head, added);
    return language === "go" ? areGoTests(mask(added, language)) : areJavaScriptTests(added);
  });
}

/** The places after the last test: the end, and before each of the lines that only close what is open. */
function endsOf(language: Language, text: string): number[] {
  const main = language === "python" ? PYTHON_MAIN.exec(text)?.index : undefined;
  const closers = language === "javascript" ? [...text.matchAll(/^(?=[\s});]+$(?![\s\S]))/gm)] : [];
  return [text.length, ...(main ? [main] : []), ...closers.map(({ index }) => index)];
}

function areJavaScriptTests(added: string): boolean {
  if (REACHES_UP.test(added)) return false;
  let rest = mask(added, "javascript").trim();
  while (rest) {
    const opening = /^(test|it|describe)\("+,\s*(async\s*)?(\(\w*\)\s*=>|\w+\s*=>|function\b)/.exec(rest);
    const end = opening && afterClosing(rest, rest.indexOf("("));
    if (!end) return false;
    // The body of a group runs before any test does.
    const body = rest.slice(rest.indexOf("{") + 1, rest.lastIndexOf("}", end));
    if (opening[1] === "describe" && !areJavaScriptTests(body.replace(/"+/g, '""'))) return false;
    rest = rest.slice(end).replace(/^[;\s]+/, "");
  }
  return true;
}

function areGoTests(masked: string): boolean {
  let rest = masked.trim();
  while (rest) {
    const opening = /^func (Test(?!Main\b)|Benchmark|Fuzz|Example)\w*\([^)]*\) *\{/.exec(rest);
    const end = opening && afterClosing(rest, opening[0].length - 1);
    if (!end) return false;
    rest = rest.slice(end).trim();
  }
  return true;
}

/** In Python a second definition replaces the first, so the names must be new. */
function arePythonTests(head: string, added: string): boolean {
  let masked = mask(added, "python");
  for (let flat = ""; flat !== masked; masked = masked.replace(/[([{][^()[\]{}]*[)\]}]/g, "~")) flat = masked;
  let bodyFrom = Number.POSITIVE_INFINITY;
  for (const line of masked.split("\n").filter((each) => each.trim())) {
    const depth = line.search(/\S/);
    if (depth >= bodyFrom) continue;
    const [, kind, name] = /^\s*(?:async )?(def|class) ([tT]est\w*|\w+Tests?(?:Case)?)\b/.exec(line) ?? [];
    const isNew = name && !new RegExp(`\\b${name}\\b`).test(head);
    if (!isNew && !/^\s*@pytest\.mark\.\w+~?\s*$/.test(line)) return false;
    bodyFrom = kind === "def" ? depth + 1 : Number.POSITIVE_INFINITY;
  }
  return true;
}
