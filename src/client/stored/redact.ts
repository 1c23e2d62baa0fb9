import { learnRunSecrets } from "../../run/worker/secrets.ts";
import { withoutHidden } from "../../schema/goal/hidden.ts";
import { maskSecrets } from "../../util/masking.ts";

/** Gives a function that takes a workspace's secrets, and the commands of hidden checks, out of a text. */
export async function redactorFor(
  workspace: string,
  hidden: readonly string[],
): Promise<(text: string) => string> {
  await learnRunSecrets(workspace);
  return (text) => maskSecrets(withoutHidden(hidden, text));
}
