import * as client from "../../client/index.ts";
import type { Answering } from "../../schema/answering.ts";
import { oneLine } from "../../util/format.ts";
import { type Line, line, warningLine } from "../text/line.ts";
import { runShellLine } from "./commands/files.ts";
import { withSaved } from "./commands/saved.ts";
import { COMMANDS, slashCommandIn } from "./commands.ts";
import { failure } from "./output.ts";
import type { SlashCommand } from "./session.ts";
import { ChatSession } from "./session.ts";

/** Takes what the person types to their session. It draws nothing and decides nothing. */
export class Chat extends ChatSession {
  commands: readonly SlashCommand[] = COMMANDS.filter(({ name }) => !this.options.without?.includes(name));
  readonly #warned = new Set<string>();
  /** Inputs are taken one at a time, so that each finds what the one before has left. */
  #queue: Promise<unknown> = Promise.resolve();
  /** Stops the shell command that is running, if one is. */
  #shellLine: AbortController | undefined;

  /** Shows the earlier conversation, if there is one, and attaches to the folder's goal. */
  async open(): Promise<void> {
    const steps = [() => this.recall(), () => this.activeGoal.attach(), () => this.#readCommands()];
    await Promise.all(steps.map((step) => this.#inOrder(step)));
  }

  /** Takes a line that the person typed. Resolves once it is under way, to whether it has put a model to work. */
  async submit(typed: string): Promise<boolean> {
    const text = typed.trim();
    if (text === "") return false;
    const worked = await this.#inOrder(async () => {
      if (this.options.hasShell && text.startsWith("!")) return this.#runShellLine(text.slice(1).trim());
      if (text.startsWith("/")) await Promise.all([this.#readCommands(), this.activeGoal.look()]);
      const slash = slashCommandIn(text, this.commands);
      return slash ? slash.command.run(this, slash.argument, this.commands) : this.send(text);
    });
    return worked === true;
  }

  /** Resolves when no model is at work. */
  async settled(): Promise<void> {
    do await Promise.all([this.activeConversation.work, this.activeGoal.work, this.#queue]);
    while (this.isWorking);
  }

  /** Stops the turn, or pauses the goal until the person has said what to do differently. */
  async interrupt(): Promise<void> {
    if (this.stopShellLine()) return;
    this.conversation.interrupt();
    await this.#inOrder(async () => {
      this.conversation.interrupt();
      await (this.activeConversation.work ?? this.activeGoal.interrupt());
    });
  }

  /** Answers a question of the run at work, or else of the one that has it open. Both may have asked the same. */
  async answer(answering: Answering): Promise<void> {
    const runs = this.isReplying
      ? [this.activeConversation.state, this.goal]
      : [this.goal, this.activeConversation.state];
    const asker = runs.find((run) => run?.questions.some(({ id }) => id === answering.id));
    if (asker) await this.#telling(() => client.send(asker.id, "answer", answering));
  }

  /** Stops the turn, and leaves the goal running. Gives the words with which to part. */
  async close(): Promise<Line[]> {
    this.stopShellLine();
    this.conversation.interrupt();
    await this.#queue;
    this.conversation.interrupt();
    const goal = this.activeGoal.isAtWork ? this.goal : undefined;
    await Promise.all([this.activeConversation.work, this.activeGoal.leave()]);
    if (!goal) return [];
    return [
      line(`Run ${goal.id} goes on: ${oneLine(goal.goal?.objective ?? "", 60)}`, "strong"),
      line("Return to it by typing untildone in this folder."),
      line(`Stop it with: untildone pause ${goal.id}`),
    ];
  }

  /** False if no `!COMMAND` is running. */
  stopShellLine(): boolean {
    this.#shellLine?.abort(new Error("It was interrupted."));
    return this.#shellLine !== undefined;
  }

  async #runShellLine(command: string): Promise<void> {
    this.#shellLine = new AbortController();
    await runShellLine(this, command, this.#shellLine.signal).finally(() => (this.#shellLine = undefined));
  }

  /** Anew each time, so that a command works as soon as its file is saved. */
  async #readCommands(): Promise<void> {
    this.commands = await withSaved(
      this.commands.filter((command) => COMMANDS.includes(command)),
      this.options.here,
      (message) => {
        if (!this.#warned.has(message)) this.tell(warningLine(message));
        this.#warned.add(message);
      },
    );
    this.options.show({ type: "changed" });
  }

  #inOrder<T>(act: () => Promise<T>): Promise<T | undefined> {
    const acted = this.#queue.then(() => this.#telling(act));
    this.#queue = acted;
    return acted;
  }

  /** No mistake, and no bug of ours, ends a session. */
  async #telling<T>(act: () => Promise<T>): Promise<T | undefined> {
    try {
      return await act();
    } catch (error) {
      this.options.show(failure(error));
      return undefined;
    }
  }
}
