import { execa } from "execa";
import type * as z from "zod";
import { UsageError } from "../../util/errors.ts";
import { withoutProviderKeys } from "../../util/secrets.ts";

const PATIENCE_MS = 120_000;
const SCRIPTED = {
  GH_PROMPT_DISABLED: "1",
  GH_NO_UPDATE_NOTIFIER: "1",
  NO_COLOR: "1",
  CLICOLOR_FORCE: undefined,
  GH_FORCE_TTY: undefined,
};

export class GhError extends UsageError {}

/** Runs the user's own `gh` in a folder, and gives what it printed. A failure is a `GhError` with its words. */
export async function gh(cwd: string, args: string[], input = ""): Promise<string> {
  const { failed, code, stdout, stderr, timedOut } = await execa("gh", args, {
    cwd,
    input,
    env: { ...withoutProviderKeys(), ...SCRIPTED },
    extendEnv: false,
    timeout: PATIENCE_MS,
    reject: false,
  });
  if (!failed) return stdout;
  if (code === "ENOENT")
    throw new UsageError(
      "Issues and pull requests need GitHub's command, gh, which is not on the PATH. Install it: https://cli.github.com",
    );
  const why = timedOut ? "GitHub did not answer." : stderr.trim();
  throw new GhError(`gh ${args.slice(0, 2).join(" ")} failed: ${why}`);
}

/** Asks a command of gh's for the fields of a schema. */
export async function ghView<Schema extends z.ZodObject>(
  cwd: string,
  args: string[],
  schema: Schema,
): Promise<z.output<Schema>> {
  return schema.parse(JSON.parse(await gh(cwd, [...args, ...jsonFlag(schema)])));
}

export async function ghList<Schema extends z.ZodObject>(
  cwd: string,
  args: string[],
  schema: Schema,
): Promise<z.output<Schema>[]> {
  return schema.array().parse(JSON.parse(await gh(cwd, [...args, ...jsonFlag(schema)])));
}

function jsonFlag({ shape }: z.ZodObject): string[] {
  return ["--json", Object.keys(shape).join(",")];
}
