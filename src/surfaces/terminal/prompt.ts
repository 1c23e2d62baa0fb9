import { setTimeout as sleep } from "node:timers/promises";
import { MODES } from "../../schema/settings/permission.ts";
import type { Settings } from "../../schema/settings/schema.ts";
import { isSlashCommand } from "../chat/commands.ts";
import { fit } from "../text/fit.ts";
import { spinnerRow, unsettledRows } from "./draw/activity.ts";
import { userRows } from "./draw/entry.ts";
import { footerRow, KEYS } from "./draw/footer.ts";
import { panelRows } from "./draw/panel.ts";
import { colors } from "./draw/rows.ts";
import { type Frame, INPUT_MARGIN } from "./frame.tsx";
import { completions } from "./input/completion.ts";
import { Composer } from "./input/composer.ts";
import { History } from "./input/history.ts";
import type { Key } from "./input/keys.ts";
import { draftRows } from "./input/layout.ts";
import type { Scene, Screen, Size } from "./screen.tsx";
import type { Session } from "./session.ts";

/** Time for the shell to have stopped us. The wait ends only after `fg`. */
const STOPPING_MS = 100;
const ROOMY_HEIGHT = 28;

/** The terminal's main scene: what is going on, the goal's panel, and the place to type. */
export class Prompt implements Scene {
  readonly #composer: Composer;
  /** The last key was a Ctrl+C that had nothing to stop. */
  #isLeaving = false;

  constructor(
    private readonly screen: Screen,
    private readonly session: Session,
    here: string,
  ) {
    this.#composer = new Composer(new History(here), (draft) =>
      completions(draft, session.chat.commands, here),
    );
  }

  draw({ width, height }: Size): Frame {
    const { view, goalView, approval, chat } = this.session;
    const quarter = Math.max(1, Math.floor(height / 4));
    const isGoalLive = chat.isWorking && !chat.isReplying;
    const settings = (isGoalLive && chat.goal?.settings) || this.session.settings;
    const hasPanel = goalView && goalView.run.ending?.outcome !== "done";
    const planRows = Math.min(Math.floor(height / 7), 8);
    const gap = hasPanel && height >= ROOMY_HEIGHT ? [""] : [];
    const input = draftRows(this.#composer.draft, width - INPUT_MARGIN, quarter + 1);
    if (this.#composer.draft.text === "")
      input.rows = [colors.dim(fit(this.#invitation(isGoalLive, Boolean(hasPanel)), width - INPUT_MARGIN))];
    return {
      above: [
        ...(view && chat.isWorking && !approval ? unsettledRows(view, width) : []),
        "",
        ...(this.session.isBusy && !approval ? [spinnerRow(view, width), ...gap] : []),
        ...(hasPanel ? panelRows(goalView, isGoalLive, width, approval ? 0 : planRows) : []),
        ...(approval?.choiceRows(width) ?? []),
      ],
      input,
      below: this.#composer.hasMenu
        ? this.#composer.menuRows(width, quarter + 1)
        : [footerRow(this.#hint(isGoalLive), settings, width)],
    };
  }

  press(key: Key, { width }: Size): void {
    const wasLeaving = this.#isLeaving;
    this.#isLeaving = false;
    const isEmpty = this.#composer.draft.text === "";
    if (isEmpty && this.session.approval?.press(key)) return;
    const action = this.#actionOf(key, isEmpty, wasLeaving);
    if (action) return void action();
    const sent = this.#composer.press(key, width - INPUT_MARGIN);
    if (sent !== undefined) this.#send(sent);
  }

  /** What a key does, unless it is the composer's. */
  #actionOf({ name, text }: Key, isEmpty: boolean, wasLeaving: boolean): (() => unknown) | false {
    const { session, screen } = this;
    switch (text === "?" && isEmpty ? "?" : name) {
      case "escape":
        return !this.#composer.hasMenu && session.isBusy && (() => session.attempt(session.chat.interrupt()));
      case "ctrl+c":
        return wasLeaving ? session.quit : () => this.#cancel();
      case "ctrl+d":
        return isEmpty && session.quit;
      case "ctrl+g":
        return () => session.attempt(this.#editDraft());
      case "ctrl+l":
        return () => screen.repaint({ blank: true });
      case "ctrl+o":
        return () => session.transcript.unfold();
      case "ctrl+z":
        return () => session.attempt(screen.lend(suspend));
      case "shift+tab":
        // Going round would take a running goal through modes that nobody meant.
        return (
          !session.chat.isWorking && (() => session.attempt(session.chat.change({ mode: this.#nextMode() })))
        );
      case "?":
        return () => session.transcript.tell(KEYS);
      default:
        return false;
    }
  }

  #send(text: string): void {
    const { transcript, approval } = this.session;
    const isCommand = isSlashCommand(text) || text.trimStart().startsWith("!");
    // Other text comes back as an event of its run.
    if (isCommand) transcript.print((width) => userRows(text, width));
    if (approval && !isCommand) approval.answerWith(text);
    else this.session.submit(text);
  }

  /** Never touches a goal: a Ctrl+C on the way out must not end the night's work. */
  #cancel(): void {
    const { chat } = this.session;
    this.#isLeaving = this.#composer.draft.text === "";
    if (!this.#isLeaving) this.#composer.set("");
    else if (chat.stopShellLine()) return;
    else if (chat.isReplying) this.session.attempt(chat.interrupt());
  }

  async #editDraft(): Promise<void> {
    const text = await this.session.edit(this.#composer.draft.text, "message.md");
    this.#composer.set(text.trimEnd());
  }

  #nextMode(): Settings["mode"] {
    const { mode = "auto", agent } = this.session.settings;
    // Another agent program cannot ask us before it acts.
    if (agent !== undefined) return mode === "auto" ? "read-only" : "auto";
    return MODES[(MODES.indexOf(mode) + 1) % MODES.length];
  }

  #hint(isGoalLive: boolean): string {
    if (this.#isLeaving) return `Ctrl+C again to quit${isGoalLive ? "; the run goes on" : ""}`;
    const { text } = this.#composer.draft;
    if (this.session.approval) return text ? "Enter answers with this text" : "1, 2 or 3 answers";
    if (text.includes("\n")) return `${text.split("\n").length} lines · Enter sends them`;
    return "/ for commands · ? for keys";
  }

  #invitation(isGoalLive: boolean, hasPanel: boolean): string {
    if (this.session.approval) return "Or say what it should do instead";
    if (isGoalLive) return "Type to steer it. If you quit, it goes on.";
    if (this.session.chat.isReplying) return "";
    if (this.session.chat.activeGoal.takesFollowUp)
      return "A request adds to the goal. A question? goes to the chat";
    if (this.session.chat.activeGoal.awaitsInput) return "What you send goes to the goal, which then goes on";
    if (hasPanel) return "The goal rests, so this is a conversation";
    return this.session.view ? "" : "Ask anything, or: /goal make all tests pass";
  }
}

/** The whole job stops, as it would for a Ctrl+Z that the terminal handled, so `npx` does too. */
async function suspend(): Promise<void> {
  process.kill(0, "SIGTSTP");
  await sleep(STOPPING_MS);
}
