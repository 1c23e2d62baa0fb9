import { everyDeclaration } from "../../extensions/declarations.ts";
import type { Declared } from "../../extensions/declared.ts";
import { heldFiles } from "../../extensions/held-files.ts";
import { accept, type Held } from "../../extensions/trust/reviewed.ts";
import { PROJECT_FILES, readProjectFile, type SettingsFile } from "../../store/settings/file.ts";
import { keysNeedingTrust } from "../../store/settings/harmless.ts";
import { userSettings } from "../../store/settings/load.ts";
import { grantTrust } from "../../store/settings/trust.ts";
import { UsageError } from "../../util/errors.ts";

export { revokeTrust } from "../../store/settings/trust.ts";

/** All in a project that applies only once the user trusts it. */
export interface TrustRequest {
  file: SettingsFile | undefined;
  /** The keys of `file` that need trust. */
  keys: string[];
  /** Hooks and MCP servers. */
  declared: Declared[];
  /** The names of `file` and of the files that declare those. */
  names: string[];
  /** Instructions that changed while a run was at work. */
  held: Held[];
  /** Trusts these very texts, whatever their files hold by now. */
  grant(): void;
}

/** Throws a `UsageError` if there is nothing to trust. */
export async function trustRequestAt(
  workspace: string,
  warn: (message: string) => void,
): Promise<TrustRequest> {
  const file = await readProjectFile(workspace);
  const problems = new Set<string>();
  const all = await everyDeclaration({ workspace }, ["hooks", "mcp"], (message) => problems.add(message));
  for (const problem of problems) warn(problem);
  const declared = all.filter(({ seal }) => seal !== undefined);
  const names = [...new Set([file ?? [], declared].flat().map(({ name }) => name))];
  const held = await heldFiles(workspace);
  if (names.length + held.length === 0) {
    throw new UsageError(
      `There is nothing to trust: ${workspace} has no ${PROJECT_FILES[0]}, no hooks or MCP servers, and no instructions that a run changed.`,
    );
  }
  const keys = file ? keysNeedingTrust(file.settings, await userSettings()) : [];
  const grant = (): void => {
    if (names.length > 0)
      grantTrust(workspace, ...(file ? [file.text] : []), ...declared.flatMap(({ seal }) => seal ?? []));
    for (const changed of held) accept(changed);
  };
  return { file, keys, declared, names, held, grant };
}
