import { createHash } from "node:crypto";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { unlessMissing } from "../../util/errors.ts";
import { linkInstalled } from "./link-dependencies.ts";
import { type CopySite, quote, runIn } from "./site.ts";
import { isUntouched, namesIn } from "./start.ts";

const REQUIREMENTS = /^((dev|test)[-_])?requirements([-_](dev|tests?))?\.txt$/;

/** Makes a virtual environment of the copy anew. Gives the failure, if there is one. */
export async function installPython(site: CopySite, folder: string): Promise<string | undefined> {
  const [project, environment] = [dirname(folder), join(site.path, folder)];
  const original = join(site.workspace, folder);
  const base = unlessMissing(() => realpathSync(join(original, "bin/python"))) ?? "python3";
  const shared = /^include-system-site-packages *= *true/m.test(textOf(join(original, "pyvenv.cfg")));
  const options = shared ? "--without-pip --system-site-packages" : "--without-pip";
  const { failure } = await runIn(site, `${quote(base)} -m venv ${options} ${quote(environment)}`);
  if (failure) return failure;
  keepUntouched(site, folder);
  const line = installLine(join(site.path, project), environment);
  return line && (await runIn(site, line, project)).failure;
}

/** The packages of the start count as declared: the runner often is nowhere else. */
function keepUntouched(site: CopySite, folder: string): void {
  const root = join(site.workspace, folder);
  for (const python of namesIn(join(root, "lib"))) {
    const packages = join("lib", python, "site-packages");
    for (const name of namesIn(join(root, packages)).filter((each) => each.endsWith(".dist-info"))) {
      const record = join(root, packages, name, "RECORD");
      const files = textOf(record)
        .split(/\r?\n/)
        .filter((row) => row && !row.includes("__pycache__"))
        .map((row) => /^"?(.*?)"?,(?:sha256=)?([^,]*),[^,]*$/.exec(row) ?? [])
        .map(([, path = "", hash]) => ({ path: join(packages, path), hash }))
        .filter(({ path }) => !path.startsWith(".."));
      // uv installs hard links, and each new link to a file moves its change time. Then its content decides.
      const isAsInstalled = ({ path, hash }: (typeof files)[number]): boolean =>
        isUntouched(join(root, path), site.start) || hashOf(join(root, path)) === hash;
      if (isUntouched(record, site.start) && files.every(isAsInstalled))
        for (const { path } of files) linkInstalled(site, folder, path);
    }
  }
}

function installLine(project: string, environment: string): string | undefined {
  if (existsSync(join(project, "uv.lock")))
    return `UV_PROJECT_ENVIRONMENT=${quote(environment)} uv sync --inexact --all-extras`;
  const isPackage =
    existsSync(join(project, "setup.py")) ||
    /^\[(project|tool\.poetry)\]/m.test(textOf(join(project, "pyproject.toml")));
  const declared = namesIn(project)
    .filter((name) => REQUIREMENTS.test(name))
    .map((name) => `-r ${name}`)
    .concat(isPackage ? ["-e '.[test,tests,dev]'"] : []);
  if (declared.length === 0) return undefined;
  const python = quote(join(environment, "bin/python"));
  const ensurePip = `{ ${python} -c 'import pip' 2>/dev/null || ${python} -m ensurepip >/dev/null; }`;
  return `${ensurePip} && ${python} -m pip install --quiet --disable-pip-version-check ${declared.join(" ")}`;
}

function hashOf(file: string): string | undefined {
  return unlessMissing(() => createHash("sha256").update(readFileSync(file)).digest("base64url"));
}

function textOf(file: string): string {
  return unlessMissing(() => readFileSync(file, "utf8")) ?? "";
}
