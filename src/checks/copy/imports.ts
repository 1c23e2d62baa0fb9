import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import * as z from "zod";
import { isInside } from "../../workspace/paths.ts";
import { RUNNERS } from "../runners/list.ts";
import { Project } from "../runners/project.ts";
import { pythonOf } from "../runners/python.ts";
import { type CopySite, intoCopy, quote, runIn } from "./site.ts";

const PATH_VARIABLES = ["PATH", "PYTHONPATH", "NODE_PATH", "VIRTUAL_ENV", "GOPATH", "GOWORK", "CLASSPATH"];

/** Prints where Python looks for modules, and which folders are installed as editable. */
const PROBE = `
import importlib.metadata as metadata, json, sys, urllib.parse
urls = [json.loads(d.read_text("direct_url.json") or "{}") for d in metadata.distributions()]
print(json.dumps({
  "path": sys.path,
  "mapped": [item for name, module in list(sys.modules.items()) if name.startswith("__editable__")
             for item in getattr(module, "MAPPING", {}).items()],
  "editable": [urllib.parse.unquote(u["url"][7:]) for u in urls if u.get("dir_info", {}).get("editable")],
}))`;
const Probe = z.object({
  path: z.array(z.string()),
  mapped: z.array(z.tuple([z.string(), z.string()])),
  editable: z.array(z.string()),
});

/** The variables that lead into the workspace, as an activated environment's do, turned to the copy. */
export function redirectedVariables(site: CopySite): Record<string, string> {
  const env: Record<string, string> = {};
  for (const name of PATH_VARIABLES) {
    const value = process.env[name] ?? "";
    const redirected = value.split(delimiter).map((entry) => intoCopy(site, entry));
    if (redirected.join(delimiter) !== value) env[name] = redirected.join(delimiter);
  }
  // A build folder shared with the workspace would be left holding the copy's build.
  for (const [name, folder] of RUNNERS.flatMap(({ folders }) => Object.entries(folders?.variables ?? {})))
    if (process.env[name]) env[name] = join(site.path, folder);
  return env;
}

/** Poetry finds a project's environment by the project's path, so in a copy it would make a new and empty one. */
export async function usePoetryEnvironment(site: CopySite): Promise<void> {
  const projects = site.files.filter((file) => basename(file) === "pyproject.toml").map(dirname);
  const project = projects.find((folder) =>
    pythonOf(new Project(join(site.workspace, folder))).startsWith("poetry "),
  );
  if (project === undefined) return;
  const inWorkspace = { ...site, path: site.workspace, env: {} };
  const { output, failure } = await runIn(inWorkspace, "poetry env info --path 2>/dev/null", project);
  const environment = output.trim();
  if (failure || !isAbsolute(environment)) return;
  site.env.VIRTUAL_ENV = environment;
  site.env.PATH = [join(environment, "bin"), site.env.PATH ?? process.env.PATH].join(delimiter);
}

/**
 * A Python from outside the workspace may have the project installed as editable. This puts the copy ahead of it,
 * and says why if that cannot be done.
 */
export async function redirectEditables(site: CopySite): Promise<string | undefined> {
  if (!site.files.some((file) => /^(pyproject\.toml|setup\.py)$/.test(basename(file)))) return undefined;
  const { output, failure } = await runIn(site, `python3 -c ${quote(PROBE)}`);
  const printed = failure ? undefined : /^\{.*\}$/m.exec(output)?.[0];
  if (!printed) return undefined;
  const probe = Probe.parse(JSON.parse(printed));
  const leaks = (path: string): boolean => path.startsWith("/") && isInside(site.workspace, path);

  const mapped = probe.mapped.filter(([, path]) => leaks(path));
  const renamed = mapped.find(([name, path]) => basename(path, ".py") !== name);
  if (renamed) return `Python imports ${renamed[0]} from ${renamed[1]}, through an editable install`;
  const roots = [...probe.path.filter(leaks), ...mapped.map(([, path]) => dirname(path))];
  const known = [...probe.path.filter(Boolean), ...probe.mapped.map(([, path]) => path)];
  const opaque = probe.editable.find(
    (folder) =>
      leaks(folder) &&
      !known.some((path) => isInside(folder, path) || isInside(intoCopy(site, folder), path)),
  );
  if (opaque) return `Python imports from ${opaque}, through an editable install`;
  if (roots.length === 0) return undefined;
  const entries = [
    ...roots.map((root) => intoCopy(site, root)),
    site.env.PYTHONPATH ?? process.env.PYTHONPATH,
  ];
  site.env.PYTHONPATH = [...new Set(entries)].filter(Boolean).join(delimiter);
  return undefined;
}
