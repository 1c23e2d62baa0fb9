import * as client from "../../client/index.ts";
import type { RunState } from "../../schema/fold/state.ts";
import type { Settings } from "../../schema/settings/schema.ts";
import type { Line } from "../text/line.ts";
import { ActiveConversation, type ConversationOptions } from "./active-conversation.ts";
import { ActiveGoal } from "./active-goal.ts";

export interface ChatOptions extends ConversationOptions, Pick<client.Terms, "settings" | "overrides"> {
  /** The names of commands for which the surface has ways of its own. */
  without?: readonly string[];
  /** A line that begins with `!` is a command for the shell. */
  hasShell?: boolean;
  /** Has the person edit a text. Undefined if they give up. */
  edit?(text: string): Promise<string | undefined>;
}

/** What a person has open in a folder, and slash commands act on: one conversation, and at most one goal. */
export class ChatSession {
  activeConversation: ActiveConversation;
  readonly activeGoal: ActiveGoal;
  /** What the next turn, or the next goal, is given. */
  terms: client.Terms;
  /** What the person has done, of which the next model to work is told. */
  #notes: string[] = [];

  constructor(readonly options: ChatOptions) {
    const { here, settings, overrides, show } = options;
    this.terms = { settings, overrides };
    this.activeConversation = new ActiveConversation(options);
    this.activeGoal = new ActiveGoal(here, show);
  }

  get conversation(): client.Conversation {
    return this.activeConversation.conversation;
  }

  get isWorking(): boolean {
    return this.isReplying || this.activeGoal.isAtWork;
  }

  get isReplying(): boolean {
    return this.activeConversation.work !== undefined;
  }

  get goal(): RunState | undefined {
    return this.activeGoal.state;
  }

  /** The goal or the conversation, whichever acted last. */
  get newest(): RunState | undefined {
    const activeConversation = this.activeConversation.state;
    return activeConversation &&
      activeConversation.time > (this.goal?.time ?? "") &&
      !this.activeGoal.isAtWork
      ? activeConversation
      : this.goal;
  }

  /** Leaves the conversation for a new one. The goal and the settings stay. */
  startOver(): void {
    this.activeConversation.refuseIfReplying();
    this.#notes = [];
    this.activeConversation = new ActiveConversation({ ...this.options, conversation: undefined });
    this.options.show({ type: "changed" });
  }

  /** Gives the model plain text: the turn in flight or the goal is steered by it, or else it begins a turn. */
  async send(text: string): Promise<true> {
    await this.withNotes(async (notes) => {
      if (this.activeConversation.work) this.conversation.say([...notes, text].join("\n\n"));
      else if (!(await this.activeGoal.steer(text, notes)))
        await this.activeConversation.begin(text, {
          ...this.terms,
          notes,
          carry: this.activeGoal.takeNews(),
        });
    });
    return true;
  }

  /** Tells the model at work what the person has done, or else the next one. It starts no turn. */
  async note(text: string): Promise<void> {
    if (this.isReplying) this.conversation.say(text);
    // A goal that has ended seems to be at work while a command holds it.
    else if (this.activeGoal.isAtWork && !this.goal?.ending)
      await this.activeGoal.act((run) => client.say(run, text));
    else this.#notes.push(text);
  }

  /** Hands the waiting notes to `deliver`. If that is refused, they wait for the next model. */
  async withNotes(deliver: (notes: string[]) => Promise<unknown>): Promise<void> {
    const notes = this.#notes.splice(0);
    await deliver(notes).catch((error: unknown) => {
      this.#notes.unshift(...notes);
      throw error;
    });
  }

  /** Tells the model something that needs no turn of its own. */
  async mention(text: string): Promise<void> {
    if (this.isWorking) await this.send(text);
    else this.activeConversation.addAside(text);
  }

  settings(): Promise<Settings> {
    return client.settingsAt(this.options.here, this.terms.settings);
  }

  /** Those of the goal while it works, and otherwise those of the next turn. */
  async settingsInForce(): Promise<Settings> {
    return this.activeGoal.isAtWork && this.goal ? this.goal.settings : this.settings();
  }

  /** Changes settings for the goal in hand, and for every later turn and goal. Throws if they cannot work. */
  async change(changed: Settings): Promise<void> {
    const settings = await client.settingsAfter(this.options.here, this.terms.settings, changed);
    const terms = { settings: changed, overrides: {} };
    await this.activeGoal.change(terms);
    await this.activeConversation.change(terms);
    this.terms = { ...this.terms, settings };
    this.options.show({ type: "changed" });
  }

  tell(...lines: Line[]): void {
    this.options.show({ type: "lines", lines });
  }

  /** An earlier conversation brings its model and its mode with it. */
  protected async recall(): Promise<void> {
    const { activeConversation, options } = this;
    await activeConversation.catchUp({ past: true });
    if (!activeConversation.state) return;
    const settings = await client.settingsOver(
      options.here,
      activeConversation.state.settings,
      options.settings,
    );
    this.terms = { ...this.terms, settings };
    options.show({ type: "changed" });
  }
}

export interface SlashCommand {
  /** Without the slash. */
  name: string;
  /** What other agents call it. These work, and are not listed. */
  aliases?: readonly string[];
  /** What may follow the name. */
  hint: string;
  description: string;
  /** The words with which the argument may be completed. */
  words?: readonly string[];
  /** Throws a `UsageError` to refuse. Gives true if it has put a model to work. */
  run(session: ChatSession, argument: string, offered: readonly SlashCommand[]): unknown;
}
