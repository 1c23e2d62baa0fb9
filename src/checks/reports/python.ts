import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { configuredXml, RUNS_NO_TESTS, SHARED_XML } from "./formats/pytest.ts";
import type { TestResult } from "./report.ts";

const QUOTED = /\\.|'[^']*'|"(?:\\.|[^"\\])*"/.source;
const COMMAND_START =
  /(?<=(?:^|[;&|]|(?<!=)\(|(?<!\\)\n)[ \t]*(?:(?:env|\w+=(?:[^\s"'\\;&|(]|\\.|"[^"]*"|'[^']*')*) +)*)/.source;
const PYTHON =
  /(?:[\w~$./-]*\/)?(?:python[\d.]*|pytest|coverage|manage\.py|(?:uv|poetry|pipenv|pdm) run)(?![^\s;&|])/;
const STARTS_PYTHON = new RegExp(`${QUOTED}|${COMMAND_START}(${PYTHON.source})`, "gs");
/** What pytest's -k takes as one word. */
const KEYWORD = /^[\w:+.[\]/-]+$/;

interface Asking {
  command: string;
  cwd: string;
  scratch: string;
  report?: string | undefined;
  only?: TestResult | undefined;
}

/**
 * Has pytest and unittest report each test, by their own flags. The shim adds those, so a command that would pass it
 * by is led through it. A pytest that is started out of our sight still finds them in PYTEST_ADDOPTS.
 */
export async function askPython(asking: Asking): Promise<{ line: string; env: Record<string, string> }> {
  const { command, cwd, scratch, report, only } = asking;
  const wantsXml = !report && (await configuredXml(command, cwd)) === undefined;
  const alone = only?.file?.endsWith(".py") ? { file: only.file, names: only.title.split(" > ") } : undefined;
  const keywords = alone ? keywordsFor([basename(alone.file), ...alone.names]) : "";
  const pattern = alone?.names.every((name) => /^\w+$/.test(name)) ? `*.${alone.names.join(".")}` : "";
  const addopts = [
    " --continue-on-collection-errors --maxfail=0",
    wantsXml && !RUNS_NO_TESTS.test(command) && quoted(`--junitxml=${join(scratch, "results", SHARED_XML)}`),
    keywords && `-k ${quoted(keywords)}`,
  ]
    .filter(Boolean)
    .join(" ");
  const variables = Object.entries({ addopts, keywords, pattern, wants_xml: wantsXml ? "1" : "" });
  await writeFile(
    join(scratch, "python.env"),
    variables.map(([name, value]) => `watch_${name}=${quoted(value)}\n`).join(""),
  );
  return {
    line: throughShim(command, scratch),
    env: { PYTEST_ADDOPTS: (process.env.PYTEST_ADDOPTS ?? "") + addopts },
  };
}

/** Quoted text and here-documents are left alone: they may be meant for another machine. */
function throughShim(command: string, scratch: string): string {
  const shim = ["python3", "python", "pytest"].map((name) => join(scratch, "bin", name)).find(existsSync);
  if (!shim || command.includes("<<")) return command;
  return command.replace(STARTS_PYTHON, (text, program) =>
    program ? `watch_wraps=1 ${quoted(shim)} ${text}` : text,
  );
}

function keywordsFor(names: string[]): string {
  return names
    .map((name) => (KEYWORD.test(name) ? name : name.replace(/\[.*/s, "")))
    .filter((name) => KEYWORD.test(name) && !/^(and|or|not)$/.test(name))
    .join(" and ");
}

function quoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}
