import { join } from "node:path";
import { claudeIn, codexIn, piIn } from "./agents.ts";
import { call, inOrder, say } from "./script.ts";
import { world } from "./world.ts";

/** How each agent's model asks for a command. */
const SHELL_TOOLS = {
  codex: (cmd) => call("exec_command", { cmd }),
  claude: (command) => call("Bash", { command }),
  pi: (command) => call("bash", { command }),
};

const SET_UPS = { codex: codexIn, claude: claudeIn, pi: piIn };

/** The newest of our briefs that an agent has sent its model. */
const briefIn = ({ messages }) =>
  messages.findLast(({ role, text }) => role === "user" && /Make a plan first|Round \d/.test(text))?.text ??
  "";

/**
 * A `world` whose runs are worked on by a real agent, and have no model. `answers(shell)` gives what its
 * model does in the rounds; plans are plain, and reviews find nothing unless a `reviewer` answers them.
 */
export async function worldWith(agent, answers, options = {}) {
  const act = inOrder(answers(SHELL_TOOLS[agent]));
  const script = (request) =>
    /Make a plan first(?![\s\S]*Round \d)/.test(briefIn(request)) ? say("1. Mend the code") : act(request);
  const worker = options.script ?? script;
  const reviews = [];
  const reviewed = (request) => {
    if (!request.text.includes("You are reviewing work")) return worker(request);
    reviews.push(request);
    return options.reviewer?.(request) ?? say("No concerns.");
  };
  const { reviewer, ...rest } = options;
  const made = await world({ review: true, ...rest, script: reviewed });
  Object.assign(made.env, await SET_UPS[agent](join(made.home, "user"), made.server.url), {
    UNTILDONE_MODEL: "",
    OPENAI_BASE_URL: undefined,
  });
  const lastOfWorker = () => made.server.requests.findLast((request) => !reviews.includes(request));
  return { ...made, reviews, lastOfWorker };
}
