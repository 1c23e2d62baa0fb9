import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parseJson } from "../protection/parts/json.ts";
import { type CopySite, runIn } from "./site.ts";

const OUTPUT_FOLDERS = ["dist", "build", "lib", "out", "gen", "generated", "src/generated"];
const SCRIPTS = ["generate", "codegen", "build"];

/**
 * A check may rely on ignored output that it does not build itself. Where that was built during the run, the
 * project's own scripts make it again from the snapshot. If they fail, the checks say whether it matters.
 */
export async function rebuild(site: CopySite, leftOut: readonly string[]): Promise<void> {
  const projects = site.files.filter((file) => basename(file) === "package.json").map(dirname);
  const lacks = (path: string): boolean =>
    existsSync(join(site.workspace, path)) && !existsSync(join(site.path, path));
  const isStale = (project: string): boolean =>
    OUTPUT_FOLDERS.map((folder) => join(project, folder)).some(
      (folder) => lacks(folder) || leftOut.some((path) => path.startsWith(`${folder}/`)),
    );
  const stale = projects.filter(isStale);
  if (stale.length === 0) return;
  // The root's script knows the order in which a monorepo's packages are built.
  for (const project of scriptsOf(site, ".").length > 0 ? ["."] : stale)
    for (const script of scriptsOf(site, project)) await runIn(site, `npm run ${script}`, project);
}

function scriptsOf({ path }: CopySite, project: string): string[] {
  const file = join(path, project, "package.json");
  const scripts = existsSync(file) ? parseJson(readFileSync(file, "utf8"))?.scripts : undefined;
  return SCRIPTS.filter((name) => name in Object(scripts));
}
