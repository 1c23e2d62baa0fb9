import * as client from "../../../client/index.ts";
import { goalFileText } from "../../../schema/goal/goal-file.ts";
import { goalSourceOf } from "../../../schema/goal/source.ts";
import type { GoalEdit } from "../../../schema/request.ts";
import { messageOf, UsageError } from "../../../util/errors.ts";
import { line } from "../../text/line.ts";
import type { ChatSession } from "../session.ts";
import { splitFlags } from "./goal-flags.ts";

/** By run: what the person wrote in their editor, and we could not take. */
const refused = new Map<string, string>();

/** `/goal edit`: with new words, a goal file or flags; with nothing, in the person's editor. */
export async function editGoal(session: ChatSession, argument: string): Promise<boolean> {
  const { words, terms } = splitFlags(argument);
  const source = words === "" ? undefined : goalSourceOf(session.options.here, words);
  const isChanged = await session.activeGoal.act((run) =>
    argument === "" ? inEditor(session, run) : apply(session, run, { source, overrides: terms.overrides }),
  );
  if (!isChanged) session.tell(line("The goal is as it was."));
  else if (!session.isWorking) session.tell(line("It takes a new baseline when you type /goal resume."));
  return isChanged && session.isWorking;
}

async function inEditor(session: ChatSession, run: string): Promise<boolean> {
  const { goal } = client.status(run).state;
  const { edit } = session.options;
  if (!edit || !goal || !session.activeGoal.unmet) {
    if (!goal?.file && session.activeGoal.unmet)
      throw new UsageError('Say what changes: /goal edit NEW OBJECTIVE, FILE.md or --verify "COMMAND"');
    return apply(session, run, { source: { file: goal?.file ?? "" }, overrides: {} });
  }
  const text = await edit(refused.get(run) ?? goalFileText(goal));
  refused.delete(run);
  if (text === undefined) return false;
  return apply(session, run, { source: { text }, overrides: {} }).catch((error) => {
    refused.set(run, text);
    throw new UsageError(`${messageOf(error)}\nYour text is kept. Fix it with: /goal edit`);
  });
}

function apply(session: ChatSession, run: string, asked: GoalEdit): Promise<boolean> {
  return client.edit(run, session.options.here, asked);
}
