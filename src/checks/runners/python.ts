// What pytest and unittest share: the project's Python, and the shim that stands in for it.
import { writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { shellWord } from "../../util/format.ts";
import type { WatchedCheck } from "../reports/reader.ts";
import type { Project } from "./project.ts";
import type { Configuration, Watcher } from "./runner.ts";
import { shimFile } from "./shims.ts";

const STARTS_PYTHON =
  /(?:[\w~$./-]*\/)?(?:python[\d.]*|pytest|coverage|manage\.py|(?:uv|poetry|pipenv|pdm) run)/;
/** What pytest's -k takes as one word. */
const KEYWORD = /^[\w:+.[\]/-]+$/;

/** The project's own Python, or else the system's. */
export function pythonOf(project: Project): string {
  const environment = [".venv", "venv"].find((folder) => project.has(`${folder}/bin/python`));
  if (environment) return `${environment}/bin/python`;
  if (project.has("uv.lock")) return "uv run python";
  const usesPoetry =
    project.has("poetry.lock") || project.mentions("pyproject.toml", /^\[tool\.poetry[.\]]/m);
  return usesPoetry && project.canRun("poetry") ? "poetry run python" : "python3";
}

/** As a module, the tool can import from the project's root. */
export function pythonTool(project: Project, tool: string): string {
  return `${pythonOf(project)} -m ${tool}`;
}

export function configures(project: Project, tool: string): boolean {
  const section = new RegExp(`^\\[(tool[.:])?${tool}`, "m");
  return (
    project.hasFileLike(".", new RegExp(`^\\.?${tool}\\.(ini|toml)$`)) ||
    ["pyproject.toml", "setup.cfg", "tox.ini"].some((path) => project.mentions(path, section))
  );
}

export function configuresPytest(project: Project): boolean {
  return configures(project, "pytest") || project.has("conftest.py");
}

/** A tool's settings in the files that Python's tools share. */
export function sharedSettings(tool: string): Configuration {
  return { keys: { "pyproject.toml": [`tool.${tool}`] }, sections: [tool] };
}

/**
 * Has pytest and unittest report each test, by their own flags. The shim adds those, and `xml` among them if it is
 * given. A pytest that is started out of our sight still finds them in PYTEST_ADDOPTS.
 */
export async function pythonShim({ scratch, only }: WatchedCheck, xml: string | undefined): Promise<Watcher> {
  const selected = (only ?? []).flatMap(({ file, title }) =>
    file?.endsWith(".py") ? { file: basename(file), names: title.split(" > ") } : [],
  );
  const keywords = joined(
    selected.map(({ file, names }) => keywordsFor([file, ...names])),
    " or ",
  );
  const patterns = joined(
    selected.map(({ names }) => (names.every((name) => /^\w+$/.test(name)) ? `-k *.${names.join(".")}` : "")),
    " ",
  );
  const addopts = [
    " --continue-on-collection-errors --maxfail=0",
    xml && shellWord(`--junitxml=${xml}`),
    keywords && `-k ${shellWord(keywords)}`,
  ]
    .filter(Boolean)
    .join(" ");
  const variables = Object.entries({ addopts, keywords, patterns, wants_xml: xml ? "1" : "" });
  await writeFile(
    join(scratch, "python.env"),
    variables.map(([name, value]) => `watch_${name}=${shellWord(value)}\n`).join(""),
  );
  const shim = await shimFile("python");
  return {
    shims: { python3: shim, python: shim, pytest: shim },
    wraps: STARTS_PYTHON,
    env: { PYTEST_ADDOPTS: (process.env.PYTEST_ADDOPTS ?? "") + addopts },
  };
}

/** If one test cannot be selected, all must run. */
function joined(filters: string[], separator: string): string {
  return filters.includes("") ? "" : filters.join(separator);
}

function keywordsFor(names: string[]): string {
  return names
    .map((name) => (KEYWORD.test(name) ? name : name.replace(/\[.*/s, "")))
    .filter((name) => KEYWORD.test(name) && !/^(and|or|not)$/.test(name))
    .join(" and ");
}
