import * as z from "zod";
import { listOf } from "../../util/validate.ts";
import { setting } from "../setting.ts";
import { agentSettings } from "./agent.ts";
import { ModelName, modelSettings } from "./model.ts";
import { permissionSettings } from "./permission.ts";
import { sandboxSettings } from "./sandbox.ts";

const MAX_ATTEMPTS = 16;
const OVERRULE = "turn it off, even if a settings file turns it on";

/** What a run is started with, and stores. Each key is an option of the library, and nearly each a flag. */
export const Settings = z.strictObject({
  ...modelSettings,
  ...agentSettings,
  ...permissionSettings,
  ...sandboxSettings,
  yes: setting(z.boolean(), {
    help: "accept the checks that the model drafts without asking",
    flag: { group: "Checks" },
  }),
  review: setting(z.boolean(), {
    help: "have a reviewer compare the work with the objective",
    default: "on",
    see: "verification.md#the-review",
    flag: { group: "Checks", off: "let the checks alone decide", except: ["exec"] },
    perJob: true,
  }),
  review_model: setting(ModelName, {
    help: "the model that reviews",
    default: "the worker's model or agent",
    flag: { group: "Model", value: "<name>", except: ["exec"] },
    perJob: true,
  }),
  attempts: setting(z.coerce.number().int().min(1).max(MAX_ATTEMPTS), {
    help: "how many attempts work at once, under one budget",
    default: "1",
    see: "reference/rounds.md#several-attempts",
    flag: { group: "Model", value: "<n>", except: ["exec", "doctor"] },
    perJob: true,
  }),
  attempt_with: setting(listOf(ModelName), {
    help: "a model or an agent, for one attempt each",
    flag: { group: "Model", value: "<worker>", except: ["exec", "doctor"] },
    perJob: true,
  }),
  commit: setting(z.boolean(), {
    help: "commit each round that improves, with only the run's own changes",
    see: "reference/git.md",
    flag: { group: "Files and git", off: OVERRULE, except: ["resume"] },
  }),
  worktree: setting(z.boolean(), {
    help: "work and commit on a new branch, in a folder of its own",
    flag: { group: "Files and git", off: OVERRULE, except: ["resume"] },
  }),
  pr: setting(z.boolean(), {
    help: "open a pull request when the run ends `done`",
    see: "results.md#open-a-pull-request",
    flag: { group: "Files and git", off: OVERRULE },
  }),
  progress: setting(z.string().min(1), {
    help: "where to keep the progress file",
    default: "`.untildone/PROGRESS.md`",
    flag: { group: "Files and git", value: "<file>", except: ["resume", "/goal"] },
  }),
});
export type Settings = z.output<typeof Settings>;
