import { exists } from "../../client/index.ts";
import { servePursuer, serveSupervisor } from "../../client/roles.ts";
import { publishIfAsked } from "../report/publish-if-asked.ts";
import { prepareView } from "./prepare-view.ts";

/** Plays a part in a detached run or a batch. Only we start these processes, so they are not commands. */
export async function playRole(role: string): Promise<void> {
  if (role === "_job") return (await import("../../client/job/serve.ts")).serveJob(writeReport);
  if (role === "_pursue") return servePursuer();
  const ended = await serveSupervisor();
  if (!ended || !exists(ended)) return;
  await publishIfAsked(ended);
  await prepareView(ended);
}

async function writeReport(run: string): Promise<string> {
  const [{ gather }, { markdownOf }] = await Promise.all([
    import("../report/gather.ts"),
    import("../report/markdown.ts"),
  ]);
  return markdownOf((await gather(run)).report);
}
