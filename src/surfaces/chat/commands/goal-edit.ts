import * as client from "../../../client/index.ts";
import { goalFileText } from "../../../schema/goal/goal-file.ts";
import { goalSourceOf } from "../../../schema/goal/source.ts";
import type { GoalEdit } from "../../../schema/request.ts";
import { messageOf, UsageError } from "../../../util/errors.ts";
import { line } from "../../text/line.ts";
import type { Desk } from "../desk.ts";
import { splitFlags } from "./goal-flags.ts";

/** By run: what the person wrote in their editor, and we could not take. */
const refused = new Map<string, string>();

/** `/goal edit`: with new words, a goal file or flags; with nothing, in the person's editor. */
export async function editGoal(desk: Desk, argument: string): Promise<boolean> {
  const { words, terms } = splitFlags(argument);
  const source = words === "" ? undefined : goalSourceOf(desk.options.here, words);
  const isChanged = await desk.pursuit.act((run) =>
    argument === "" ? inEditor(desk, run) : apply(desk, run, { source, overrides: terms.overrides }),
  );
  if (!isChanged) desk.tell(line("The goal is as it was."));
  else if (!desk.isWorking) desk.tell(line("It takes a new baseline when you type /goal resume."));
  return isChanged && desk.isWorking;
}

async function inEditor(desk: Desk, run: string): Promise<boolean> {
  const { goal } = client.status(run).state;
  const { edit } = desk.options;
  if (!edit || !goal || !desk.pursuit.unmet) {
    if (!goal?.file && desk.pursuit.unmet)
      throw new UsageError('Say what changes: /goal edit NEW OBJECTIVE, FILE.md or --verify "COMMAND"');
    return apply(desk, run, { source: { file: goal?.file ?? "" }, overrides: {} });
  }
  const text = await edit(refused.get(run) ?? goalFileText(goal));
  refused.delete(run);
  if (text === undefined) return false;
  return apply(desk, run, { source: { text }, overrides: {} }).catch((error) => {
    refused.set(run, text);
    throw new UsageError(`${messageOf(error)}\nYour text is kept. Mend it with: /goal edit`);
  });
}

function apply(desk: Desk, run: string, asked: GoalEdit): Promise<boolean> {
  return client.edit(run, desk.options.here, asked);
}
