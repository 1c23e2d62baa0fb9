import { posix } from "node:path";
import { anyRunners } from "../runners/list.ts";
import { foldersAbove, type Reference } from "./reference.ts";

const TEST_NAME = anyRunners(({ testFiles }) => testFiles);
const RUNNERS_SUPPORT = anyRunners(({ supportFiles }) => supportFiles, "i");
const SUPPORT_NAME =
  /^(setup-?tests?|tests?[._-]?(setup|helpers?|utils?))\.|\.(snap|snapshot|golden|expected)$/i;
const EXPECTED_NAME = /^(expected|golden)\b|[._-](expected|golden)\.\w+$/i;
const SUPPORT_FOLDER = /^(__tests__|__snapshots__|__mocks__|__fixtures__|testdata|test[-_](data|fixtures))$/;
const TEST_FOLDER = /^(tests?|specs?|e2e)$/i;
const DATA_FOLDER = /^(fixtures?|snapshots|goldens?|expected)$/;
const CODE = /\.([cm]?[jt]sx?|vue|svelte|py|go|rs|java|kt|rb|php|c|cc|cpp|h|sh)$/;
const MANIFEST = anyRunners(({ manifests }) => manifests);
/** Installed or derived, in a project that forgot to ignore it. */
const NOT_THE_PROJECTS =
  /(^|\/)(node_modules|site-packages|\.?venv|__pycache__|\.pytest_cache)\/|^(vendor|target)\//;
const DECLARES_TESTS = /^(async )?def test|^class (Test|.*TestCase\))|^(test|it|describe)(\.\w+)?\(|@Test\b/m;
/** Source may be called this too, as ab_test.py or commands/test.ts are. */
const DOUBTFUL_NAME = /\.(py|rs)$|^test(-.*)?\.[cm]?[jt]s$/;
const AMONG_TESTS = /(^|\/)(tests?|__tests__)\//;
const SPEAKS_OF_TESTS = /\b(assert|expect|unittest|pytest|def test|class Test)|\b(test|it|describe)\(|test\]/;

export interface TestFiles {
  /** The files that declare tests. */
  tests: Set<string>;
  /** Their fixtures, snapshots and shared code. */
  support: Set<string>;
}

/** Finds the tests by their names and places, and by what the runner reported. */
export async function findTestFiles(reference: Reference, reported: readonly string[]): Promise<TestFiles> {
  const paths = reference.paths.filter(isTheProjects);
  const ran = new Set(reported.map(posix.normalize));
  const tests = new Set<string>();
  for (const path of paths.filter(hasTestName))
    if (ran.has(path) || (await isTestByName(reference, path))) tests.add(path);
  for (const path of ran) if (!tests.has(path) && (await isOnlyTests(reference, path))) tests.add(path);

  const roots = new Set(paths.filter((path) => MANIFEST.test(posix.basename(path))).map(posix.dirname));
  const holdsTests = new Set([...tests].flatMap(foldersAbove));
  // A folder such as django/test/ is part of the product. One of tests is at a project's root, or has some.
  const isTestFolder = (folder: string): boolean => {
    const [parent, name] = [posix.dirname(folder), posix.basename(folder)];
    if (SUPPORT_FOLDER.test(name)) return true;
    if (!TEST_FOLDER.test(name) || roots.has(folder)) return false;
    const project = name === "test" ? parent.replace(/(^|\/)src$/, "") || "." : parent;
    return holdsTests.has(folder) || (/^t/i.test(name) && (project === "." || roots.has(project)));
  };
  const supports = (path: string): boolean => {
    const [name, folders] = [posix.basename(path), foldersAbove(path)];
    if (SUPPORT_NAME.test(name) || RUNNERS_SUPPORT.test(name) || folders.some(isTestFolder)) return true;
    if (CODE.test(name)) return false;
    return EXPECTED_NAME.test(name) || folders.some((folder) => DATA_FOLDER.test(posix.basename(folder)));
  };
  return { tests, support: new Set(paths.filter((path) => !tests.has(path) && supports(path))) };
}

export function hasTestName(path: string): boolean {
  return TEST_NAME.test(posix.basename(path));
}

/** Where the name alone leaves it open, the text decides. */
export async function isTestByName(reference: Reference, path: string): Promise<boolean> {
  if (!hasTestName(path)) return false;
  const isSure = AMONG_TESTS.test(path) || !DOUBTFUL_NAME.test(posix.basename(path));
  return isSure || SPEAKS_OF_TESTS.test(await reference.text(path));
}

export function isTheProjects(path: string): boolean {
  return !NOT_THE_PROJECTS.test(path);
}

/** A runner also reports source files: those with doctests, or with tests beside the code. */
async function isOnlyTests(reference: Reference, path: string): Promise<boolean> {
  if (!reference.has(path) || path.endsWith(".rs")) return false;
  const text = await reference.text(path);
  return DECLARES_TESTS.test(text) && !text.includes("import.meta.vitest");
}
