import * as client from "../../../client/index.ts";
import { UsageError } from "../../../util/errors.ts";
import { oneLine, plural, someOf } from "../../../util/format.ts";
import { commitDetails, NOTHING_TO_COMMIT } from "../../text/delivery.ts";
import { line } from "../../text/line.ts";
import type { ChatSession, SlashCommand } from "../session.ts";

export const undo: SlashCommand = {
  name: "undo",
  hint: "",
  description: "undo the changes of the last turn or goal; yours stay",
  async run(session, argument) {
    if (argument !== "") throw new UsageError("/undo takes nothing. Type it again to go back further.");
    const { lastTurnOf, undoTurn } = await import("../../../client/delivery/undo.ts");
    const turn = lastTurnOf(restingRuns(session));
    if (!turn) throw new UsageError("There is nothing to undo.");
    const { from, changes, kept } = await showing(session, turn.run, () => undoTurn(turn));
    const goal = session.goal?.id === turn.run ? session.goal.goal : undefined;
    // Otherwise the next words would resume it, and it would do the same work again.
    if (goal) await session.activeGoal.act(client.clear);
    const what = `${goal ? "the goal" : "the turn"} "${oneLine(goal?.objective ?? turn.request, 60)}"`;
    const paths = someOf(
      changes.map(({ path }) => path),
      10,
    );
    session.tell(
      line(
        changes.length > 0
          ? `Undid ${what}, in ${plural(changes.length, "file")}: ${paths}`
          : `Nothing was left to undo of ${what}.`,
        "good",
      ),
      ...(kept.length > 0
        ? [line(`Kept, because they are or may be yours: changes to ${someOf(kept, 10)}`, "warning")]
        : []),
      ...(changes.length > 0
        ? [line(`To get it back: !untildone restore ${turn.run} --to ${from.slice(0, 10)}`, "quiet")]
        : []),
    );
    if (changes.length > 0)
      await session.note(
        `The user has undone the changes of ${what}. Read these files again before you edit them: ${paths}`,
      );
  },
};

export const commit: SlashCommand = {
  name: "commit",
  hint: "[MESSAGE]",
  description: "commit the model's changes, and nothing else",
  async run(session, argument) {
    const [{ lastTurnOf }, { commitRun }] = await Promise.all([
      import("../../../client/delivery/undo.ts"),
      import("../../../client/delivery/commit.ts"),
    ]);
    // Oldest first, since the later may build on the earlier.
    const turns = restingRuns(session)
      .flatMap((run) => lastTurnOf([run]) ?? [])
      .sort((a, b) => a.time.localeCompare(b.time));
    if (turns.length === 0)
      throw new UsageError("The model has changed no file, so there is nothing to commit.");
    let isAnyMade = false;
    for (const { run } of turns) {
      const committed = await showing(session, run, () => commitRun(run, { message: argument || undefined }));
      session.tell(...commitDetails(committed));
      isAnyMade ||= committed.commit !== null;
    }
    if (!isAnyMade) session.tell(NOTHING_TO_COMMIT);
  },
};

/** `!COMMAND`. */
export async function runShellLine(
  session: ChatSession,
  command: string,
  signal: AbortSignal,
): Promise<void> {
  if (command === "") throw new UsageError("Type a command after the !, such as: !git status");
  const { runUserCommand } = await import("../../../client/user-command.ts");
  const { end, exitCode, output } = await runUserCommand(session.options.here, command, signal);
  const ending = {
    exited: `Exit code ${exitCode ?? "unknown"}.`,
    "timed-out": "It timed out.",
    aborted: "It was interrupted.",
  }[end];
  const isFine = end === "exited" && exitCode === 0;
  session.tell(
    ...(output ? [line(output)] : []),
    ...(isFine && output ? [] : [line(ending, isFine ? "quiet" : "bad")]),
  );
  await session.note(`The user ran a command. ${ending}\n$ ${command}\n${output}`.trimEnd());
}

/** Does something to the goal or the conversation, and shows the events that this has added to it. */
function showing<T>(session: ChatSession, run: string, act: () => Promise<T>): Promise<T> {
  if (run === session.goal?.id) return session.activeGoal.act(act);
  return act().finally(() => session.activeConversation.catchUp());
}

/** The conversation and the goal in hand. Throws while a model works. */
function restingRuns(session: ChatSession): string[] {
  if (session.isWorking) throw new UsageError("A model is still at work. Wait for it, or interrupt it.");
  return [session.activeConversation.state, session.goal].flatMap((run) => run?.id ?? []);
}
