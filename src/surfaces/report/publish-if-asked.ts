import type { PullRequest } from "../../client/delivery/pull-request.ts";
import { status, warn } from "../../client/index.ts";
import { messageOf } from "../../util/errors.ts";

/** What `--pr` does once a run has ended. A failure goes on the run's record, since nobody may be watching. */
export async function publishIfAsked(
  run: string,
  onWarning: (message: string) => void = () => {},
): Promise<PullRequest | "failed" | undefined> {
  const { settings, ending } = status(run).state;
  if (!settings.pr || ending?.outcome !== "done") return undefined;
  try {
    return await (await import("./pull-request.ts")).publish(run, { onWarning });
  } catch (error) {
    const message = `No pull request was opened: ${messageOf(error)}`;
    onWarning(message);
    await warn(run, message);
    return "failed";
  }
}
