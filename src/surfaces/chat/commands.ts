import { UsageError } from "../../util/errors.ts";
import { suggest } from "../../util/suggest.ts";
import { line } from "../text/line.ts";
import { commit, undo } from "./commands/files.ts";
import { goal } from "./commands/goal.ts";
import { diff, plan, report, runs } from "./commands/look.ts";
import { remember } from "./commands/saved.ts";
import { clear, compact, mode, model } from "./commands/tune.ts";
import type { SlashCommand } from "./session.ts";

const help: SlashCommand = {
  name: "help",
  hint: "",
  description: "list these commands",
  run(session, _, offered) {
    const usages = offered.map(({ name, hint }) => `/${name} ${hint}`.trim());
    const width = Math.min(Math.max(...usages.map(({ length }) => length)), 24);
    session.tell(
      ...offered.map(({ description }, at) => line(`${usages[at]?.padEnd(width)}  ${description}`)),
      ...(session.options.hasShell
        ? [line(`${"!COMMAND".padEnd(width)}  run it in the shell; the model sees its output`)]
        : []),
      line("Anything else is a message to the agent. During a goal, it steers the run.", "quiet"),
    );
  },
};

const quit: SlashCommand = {
  name: "quit",
  aliases: ["exit"],
  hint: "",
  description: "leave; a goal goes on",
  run: (session) => session.options.show({ type: "quit" }),
};

export const COMMANDS: readonly SlashCommand[] = [
  goal,
  plan,
  diff,
  undo,
  commit,
  report,
  runs,
  model,
  mode,
  compact,
  remember,
  clear,
  help,
  quit,
];

const SLASH = /^\/([\p{L}\p{N}_:-]+)(?:\s+(.*))?$/su;

/** What to type in place of the commands of other agents. */
const INSTEAD = new Map([
  ["status", "/goal shows how the goal stands."],
  ["cost", "/report shows what was spent."],
  ["usage", "/report shows what was spent."],
  ["resume", "Go on with a goal by /goal resume, and with a conversation by starting untildone --continue."],
  ["permissions", "/mode sets what runs unasked."],
  ["approvals", "/mode sets what runs unasked."],
  ["memory", "/remember adds to it, and untildone memory shows it."],
  ["init", "In a shell, untildone init writes a goal file."],
  ["doctor", "In a shell, untildone doctor tests the set-up."],
]);

/** Whether `text` begins with one word after a slash. A path such as `/etc/hosts` does not. */
export function isSlashCommand(text: string): boolean {
  return SLASH.test(text);
}

/** The command that `text` calls, if it is one. */
export function slashCommandIn(
  text: string,
  commands: readonly SlashCommand[],
): { command: SlashCommand; argument: string } | undefined {
  const [, name, argument = ""] = SLASH.exec(text) ?? [];
  if (name === undefined) return undefined;
  const command =
    commands.find((known) => known.name === name) ?? commands.find(({ aliases }) => aliases?.includes(name));
  if (command) return { command, argument };
  const names = commands.map((known) => `/${known.name}`);
  throw new UsageError(`There is no command /${name}. ${INSTEAD.get(name) ?? suggest(`/${name}`, names)}`);
}
