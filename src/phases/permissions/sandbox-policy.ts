import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import { originOf, type Place, skillFolders } from "../../extensions/place.ts";
import { namedPaths, onlyHiddenUse } from "../../process/sandbox/named-paths.ts";
import { expand, isWithin, type Policy, realPaths } from "../../process/sandbox/policy.ts";
import { searchPath } from "../../process/sandbox/programs.ts";
import { repositoryOf } from "../../process/sandbox/repository.ts";
import { credentialPaths, packageCaches } from "../../process/sandbox/usual-paths.ts";
import type { Check } from "../../schema/goal/goal.ts";
import type { Service } from "../../schema/goal/spec.ts";
import type { SandboxSettings } from "../../schema/settings/sandbox.ts";
import { PROJECT_FILES } from "../../store/settings/file.ts";
import { configFolder, stateFolder } from "../../util/folders.ts";

/** What a policy is made from. */
export interface Terms extends Place {
  /** An attempt's copy has links to the dependencies in `source`. */
  attempt?: { origin: string; source: string } | null;
  settings: SandboxSettings;
  goal?: { checks: Check[]; setup?: string; services?: Service[]; file?: string } | null;
}

export function policyOf(terms: Terms): Policy {
  const { workspace, settings, attempt } = terms;
  const given = (paths: string[] = []): string[] => paths.map((path) => expand(path, workspace));
  const repository = repositoryOf(workspace);
  const network = settings.network !== "off";
  const readOnly = [
    ...repository.readOnly,
    ...PROJECT_FILES.map((name) => join(workspace, name)),
    configFolder(),
  ];
  // A command could have swapped one inside the workspace, such as `.venv`, for a link to anywhere.
  const caches = packageCaches().filter((path) => !isWithin(workspace, path));
  const checkouts = new Set([workspace, originOf(terms), attempt?.source ?? workspace]);
  return {
    workspace,
    source: attempt?.source,
    writable: realPaths([workspace, ...repository.writable, ...caches, ...given(settings.sandbox_write)]),
    readOnly,
    credentials: credentialPaths(),
    readable: [...skillFolders(), ...given(settings.sandbox_read)],
    sockets: given(settings.sandbox_socket),
    own: [stateFolder()],
    hidden: [...checkouts].flatMap((folder) =>
      hiddenPaths({ ...terms, workspace: folder }, repositoryOf(folder).root),
    ),
    borrowed: borrowed(
      [repository.root, attempt?.origin ?? workspace, ...repository.writable, ...named(terms, false)],
      network,
    ),
    network,
  };
}

/** What only the goal's hidden checks use, and the goal file that spells them out. */
export function hiddenPaths(terms: Terms, root = terms.workspace): string[] {
  const { workspace, goal } = terms;
  if (!goal?.checks.some(({ hidden }) => hidden)) return [];
  const file = goal.file && expand(goal.file, workspace);
  // A worktree, or an attempt's copy, has the goal file too.
  const files = file ? realPaths([file, join(workspace, relative(originOf(terms), file))]) : [];
  return [...new Set(files), ...onlyHiddenUse(named(terms, true), named(terms, false), root)];
}

/** The model's own checks have no say in what it can read. */
function named({ workspace, goal }: Terms, hidden: boolean): string[] {
  const checks = goal?.checks.filter((check) => check.by !== "model" && (check.hidden ?? false) === hidden);
  const services = goal?.services?.flatMap(({ run, ready }) => [run, ready]) ?? [];
  const lines = [...(checks ?? []).map(({ run }) => run), ...(hidden ? [] : [goal?.setup, ...services])];
  return namedPaths(
    lines.filter((line) => typeof line === "string"),
    workspace,
  );
}

/** In `/tmp`, what is needed comes with its neighbours. In `/run`, the neighbours are sockets. */
function borrowed(needed: string[], network: boolean): string[] {
  const programs = [...searchPath(), dirname(process.execPath)];
  const inTmp = [...needed, homedir(), ...programs].flatMap(
    (path) => /^(\/var)?\/tmp\/[^/]+/.exec(path)?.[0] ?? [],
  );
  const resolver = network ? realPaths(["/etc/resolv.conf"]) : [];
  const nameService = resolver.map((file) => (dirname(file) === "/run" ? file : dirname(file)));
  const inRun = [...programs, ...nameService].filter((path) => path.startsWith("/run/"));
  return [...new Set([...inTmp, ...inRun])];
}
