import {
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { cp } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { relink } from "./ignored.ts";
import { type CopySite, redirectText } from "./site.ts";
import { CACHE, isUsers, kindOf, namesIn } from "./start.ts";

/** Folders that hold packages or commands, as against being a package. */
const HOLDER = /(^|\/)(@[^/]+|\.bin|\.pnpm)$/;
/** Small files that may name the workspace, or that an installer rewrites. */
const OWN =
  /^(bin\/[^/]+|\.[^/]+|\.bin\/.*|pyvenv\.cfg)$|\.(pth|egg-link)$|\/(__editable__[^/]*\.py|direct_url\.json)$/;
const MAX_OWN_BYTES = 2 ** 20;

/**
 * Reuses a node_modules or a virtual environment as real folders that hold links. So an installer removes only
 * links, and a monorepo's links and editable installs can lead into the copy. Node's installers replace whole
 * packages, so one link serves for each. Python's work file by file, so each file gets its own.
 */
export function linkDependencies(site: CopySite, root: string, inner = ""): void {
  mkdirSync(join(site.path, root, inner), { recursive: true });
  const isNode = basename(root) === "node_modules";
  for (const name of namesIn(join(site.workspace, root, inner))) {
    if (CACHE.test(name) && name !== "__pycache__") continue;
    const path = join(inner, name);
    const stats = lstatSync(join(site.workspace, root, path));
    if (stats.isDirectory() && (!isNode || HOLDER.test(path))) linkDependencies(site, root, path);
    // The fingerprint leaves bytecode out, so only the user's own is trusted.
    else if (!name.endsWith(".pyc") || isUsers(site.start, stats.ctimeMs)) linkInstalled(site, root, path);
  }
}

/** Gives the copy one file or package of a folder of dependencies, unless it has its own. */
export function linkInstalled(site: CopySite, root: string, path: string): void {
  const [from, to] = [join(site.workspace, root, path), join(site.path, root, path)];
  if (lstatSync(to, { throwIfNoEntry: false })) return;
  const stats = lstatSync(from);
  mkdirSync(dirname(to), { recursive: true });
  if (stats.isSymbolicLink()) relink(site, from, to);
  else if (stats.isFile() && OWN.test(path) && stats.size <= MAX_OWN_BYTES)
    writeFileSync(to, redirect(site, readFileSync(from)), { mode: stats.mode });
  else symlinkSync(from, to);
}

/** Gives a worktree its own copies of the workspace's virtual environments, which import the worktree's code. */
export async function copyEnvironments(site: Pick<CopySite, "workspace" | "path">): Promise<void> {
  const projects = [
    ".",
    ...namesIn(site.path).filter((name) => existsSync(join(site.path, name, "pyproject.toml"))),
  ];
  for (const root of projects.flatMap((project) => [".venv", "venv"].map((name) => join(project, name)))) {
    const [from, to] = [join(site.workspace, root), join(site.path, root)];
    if (kindOf(from) !== "python" || existsSync(to)) continue;
    await cp(realpathSync(from), to, {
      recursive: true,
      verbatimSymlinks: true,
      mode: constants.COPYFILE_FICLONE,
    });
    for (const path of readdirSync(to, { recursive: true, encoding: "utf8" }).filter((each) =>
      OWN.test(each),
    )) {
      const [file, stats] = [join(to, path), lstatSync(join(to, path))];
      if (stats.isFile() && stats.size <= MAX_OWN_BYTES)
        writeFileSync(file, redirect(site, readFileSync(file)));
    }
  }
}

function redirect(site: Pick<CopySite, "workspace" | "path">, bytes: Buffer): Buffer {
  return bytes.includes(0) ? bytes : Buffer.from(redirectText(site, bytes.toString()));
}
