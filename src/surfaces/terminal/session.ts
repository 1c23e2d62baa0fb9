import type { RunEvent } from "../../schema/events/event.ts";
import { awaited } from "../../schema/fold/approvals.ts";
import type { Settings } from "../../schema/settings/schema.ts";
import { messageOf } from "../../util/errors.ts";
import { Chat } from "../chat/chat.ts";
import type { Output } from "../chat/output.ts";
import type { ChatOptions } from "../chat/session.ts";
import { line } from "../text/line.ts";
import type { View } from "../view/view.ts";
import { Approval } from "./approval.ts";
import { diffRows } from "./draw/diff.ts";
import { replyRows } from "./draw/entry.ts";
import { markdownRows } from "./draw/markdown.ts";
import { editInEditor } from "./editor.ts";
import type { Screen } from "./screen.tsx";
import { Transcript } from "./transcript.ts";

export type Terms = Pick<ChatOptions, "here" | "settings" | "overrides" | "conversation">;

const MOST_DIFF_LINES = 2000;

/** A chat on a screen: it prints what the chat puts out, and keeps what the frame shows of it. */
export class Session {
  readonly chat: Chat;
  readonly transcript: Transcript;
  settings: Settings = {};
  /** Of the run that was last at work, and of the last goal. */
  view: View | undefined;
  #goalView: View | undefined;
  approval: Approval | undefined;
  #isBehind = false;
  /** The lines that were sent, and are not yet under way. */
  #pending = 0;
  /** What has been streamed of a reply that has not yet come. */
  #unfinished = "";

  constructor(
    private readonly screen: Screen,
    terms: Terms,
    readonly quit: () => void,
  ) {
    this.transcript = new Transcript(screen);
    this.chat = new Chat({
      ...terms,
      hasShell: true,
      show: (output) => this.#show(output),
      edit: (text) => this.edit(text, "goal.md"),
    });
  }

  get goalView(): View | undefined {
    return this.chat.goal?.id === this.#goalView?.run.id ? this.#goalView : undefined;
  }

  get isBusy(): boolean {
    return this.#pending > 0 || this.chat.isWorking;
  }

  submit(text: string): void {
    this.#pending++;
    this.attempt(this.chat.submit(text).finally(() => this.#pending--));
  }

  async open(): Promise<void> {
    await this.readSettings();
    await this.chat.open();
    this.#catchUp();
  }

  edit(text: string, name: string): Promise<string> {
    return this.screen.lend(() => editInEditor(text, name));
  }

  /** Lets work go on behind the prompt. If it fails, the user is told and the terminal stays. */
  attempt(work: Promise<unknown>): void {
    void work
      .catch((error) => this.transcript.tell([line(messageOf(error), "bad")]))
      .finally(() => this.screen.redraw());
  }

  #show(output: Output): void {
    if (output.type === "event") this.#keepCutReply(output.event);
    if (output.type === "event" || output.type === "found") {
      this.view = output.view;
      if (output.view.run.kind === "goal") this.#goalView = output.view;
      this.#isBehind = true;
      // Of the past, only the last entries are worth printing.
      if (output.type === "found" || output.past) return;
    }
    this.#catchUp();
    switch (output.type) {
      case "text":
        this.view = output.view;
        this.#unfinished = output.view.streamed;
        break;
      case "lines":
        this.transcript.tell(output.lines);
        break;
      case "markdown":
        this.transcript.print((width) => markdownRows(output.text, width));
        break;
      case "diff":
        this.transcript.print((width) => diffRows(output.patch, width, MOST_DIFF_LINES));
        break;
      case "changed":
        this.attempt(this.readSettings());
        break;
      case "quit":
        this.quit();
    }
    this.screen.redraw();
  }

  async readSettings(): Promise<void> {
    this.settings = await this.chat.settings();
  }

  /** The journal drops a reply that was cut short, but the user was reading it. */
  #keepCutReply({ type }: RunEvent): void {
    if (type !== "reply.received" && type !== "run.ended") return;
    const text = this.#unfinished;
    this.#unfinished = "";
    if (type === "run.ended" && text.trim()) this.transcript.print((width) => replyRows(text, width));
  }

  #catchUp(): void {
    if (this.view && this.#isBehind) this.transcript.follow(this.view);
    this.#isBehind = false;
    const question = this.view && this.chat.isWorking ? awaited(this.view.run) : undefined;
    if (question === this.approval?.question) return;
    const approval = question && new Approval(question, (answer) => this.attempt(this.chat.answer(answer)));
    if (approval && !approval.fitsIn(this.screen.size.width))
      this.transcript.print((width) => approval.questionRows(width));
    this.approval = approval;
  }
}
