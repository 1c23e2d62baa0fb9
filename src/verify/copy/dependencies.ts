import { existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { linkDependencies } from "./link-dependencies.ts";
import { type CopySite, quote, runIn } from "./site.ts";
import { fingerprintOf, kindOf, namesIn, packagesIn } from "./start.ts";

const MANIFEST = /^(package\.json|pyproject\.toml|setup\.py|requirements.*\.txt)$/;
const REQUIREMENTS = /^((dev|test)[-_])?requirements([-_](dev|tests?))?\.txt$/;
const INSTALLERS = [
  ["pnpm-lock.yaml", "pnpm install --no-frozen-lockfile --prefer-offline"],
  ["yarn.lock", "YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install"],
  ["bun.lock", "bun install"],
] as const;
const NPM_INSTALL = "npm install --no-audit --no-fund --prefer-offline";

export interface Supplied {
  how: "reused" | "installed" | "none";
  failure?: string;
}

/** The workspace's folders of installed dependencies that the copy lacks, outermost first. */
export function missingDependencies({ workspace, path, files, start }: CopySite): string[] {
  const projects = new Set([".", ...files.filter((file) => MANIFEST.test(basename(file))).map(dirname)]);
  const usual = [...projects].flatMap((folder) =>
    ["node_modules", ".venv", "venv"].map((name) => join(folder, name)),
  );
  const holdsAny = (folder: string): boolean =>
    namesIn(join(workspace, folder)).some((name) => /^[^.]/.test(name));
  return [...new Set([...Object.keys(start.dependencies), ...usual])]
    .filter(
      (folder) => kindOf(join(workspace, folder)) && holdsAny(folder) && !existsSync(join(path, folder)),
    )
    .sort((one, other) => one.split("/").length - other.split("/").length);
}

/** Reuses what is as it was at the start, and installs the rest from what the project declares. */
export async function supplyDependencies(site: CopySite): Promise<Supplied> {
  const folders = missingDependencies(site);
  const changed: string[] = [];
  for (const folder of folders) {
    const was = site.start.dependencies[folder]?.fingerprint;
    if (!was || was !== (await fingerprintOf(join(site.workspace, folder)))) changed.push(folder);
  }
  // One install may fill every node_modules of a monorepo, and must not write through links.
  const isNode = (folder: string): boolean => basename(folder) === "node_modules";
  const stale = folders.filter(
    (folder) => changed.includes(folder) || (isNode(folder) && changed.some(isNode)),
  );
  for (const folder of folders) if (!stale.includes(folder)) linkDependencies(site, folder);
  for (const folder of stale) {
    const failure = await (isNode(folder) ? installNode : installPython)(site, folder);
    if (failure) return { how: "installed", failure };
  }
  return { how: stale.length > 0 ? "installed" : folders.length > 0 ? "reused" : "none" };
}

async function installNode(site: CopySite, folder: string): Promise<string | undefined> {
  const project = dirname(folder);
  const has = (name: string): boolean => existsSync(join(site.path, project, name));
  if (has("node_modules") || !has("package.json")) return undefined;
  const line = INSTALLERS.find(([lockfile]) => has(lockfile))?.[1] ?? NPM_INSTALL;
  return (await runIn(site, line, project)).failure;
}

async function installPython(site: CopySite, folder: string): Promise<string | undefined> {
  const [project, environment] = [dirname(folder), join(site.path, folder)];
  const names = namesIn(join(site.path, project));
  if (names.includes("uv.lock"))
    return (await runIn(site, `UV_PROJECT_ENVIRONMENT=${quote(environment)} uv sync --all-extras`, project))
      .failure;

  const python = join(site.workspace, folder, "bin/python");
  const base = existsSync(python) ? realpathSync(python) : "python3";
  const pip = `${quote(join(environment, "bin/python"))} -m pip install --quiet --disable-pip-version-check`;
  const isPackage = names.includes("setup.py") || declaresProject(join(site.path, project, "pyproject.toml"));
  const declared = [
    ...names.filter((name) => REQUIREMENTS.test(name)).map((name) => `-r ${name}`),
    ...(isPackage ? ["-e '.[test,tests,dev]'"] : []),
  ];
  const shared = /^include-system-site-packages *= *true/m.test(
    readFileSync(join(site.workspace, folder, "pyvenv.cfg"), "utf8"),
  );
  const create = `${quote(base)} -m venv ${shared ? "--system-site-packages " : ""}${quote(environment)}`;
  // What was there at the start counts as declared: the runner often is nowhere else.
  const made = await runIn(site, create, project);
  if (made.failure) return made.failure;
  const nameOf = (pinned: string): string => pinned.replace(/==.*/, "").toLowerCase();
  const present = new Set(packagesIn(environment).map(nameOf));
  const starting = (site.start.dependencies[folder]?.packages ?? []).filter(
    (pinned) => !present.has(nameOf(pinned)),
  );
  if (starting.length > 0) await runIn(site, `${pip} --no-deps ${starting.map(quote).join(" ")}`, project);
  return declared.length > 0
    ? (await runIn(site, `${pip} ${declared.join(" ")}`, project)).failure
    : undefined;
}

function declaresProject(file: string): boolean {
  return existsSync(file) && /^\[(project|tool\.poetry)\]/m.test(readFileSync(file, "utf8"));
}
