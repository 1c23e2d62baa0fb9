import { excerpt } from "../process/excerpt.ts";
import { type CommandResult, Shell } from "../process/shell.ts";
import { learnRunSecrets } from "../run/worker/secrets.ts";
import { userSettings } from "../store/settings/load.ts";
import { keyVariables } from "../util/key-variables.ts";
import { maskSecrets } from "../util/masking.ts";
import { declareProviderKeys } from "../util/secrets.ts";

const TIMEOUT_SECONDS = 3600;
const MOST_BYTES = 16_000;

export type UserCommandResult = Pick<CommandResult, "end" | "exitCode" | "output">;

/** Runs a line that the user typed, outside the sandbox and with no input. Its output is cut and masked for a model. */
export async function runUserCommand(
  here: string,
  line: string,
  signal: AbortSignal,
): Promise<UserCommandResult> {
  declareProviderKeys(keyVariables(await userSettings()));
  await learnRunSecrets(here);
  const shell = new Shell();
  try {
    const { end, exitCode, output } = await shell.run({
      line,
      cwd: here,
      purpose: "extension",
      timeoutSeconds: TIMEOUT_SECONDS,
      signal,
    });
    return { end, exitCode, output: excerpt(maskSecrets(output).trimEnd(), MOST_BYTES) };
  } finally {
    await shell.close();
  }
}
