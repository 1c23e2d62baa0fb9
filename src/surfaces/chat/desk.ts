import * as client from "../../client/index.ts";
import type { RunState } from "../../schema/fold/state.ts";
import type { Settings } from "../../schema/settings/schema.ts";
import type { Line } from "../text/line.ts";
import { Pursuit } from "./pursuit.ts";
import { Talk, type Talking } from "./talk.ts";

export interface ChatOptions extends Talking, Pick<client.Terms, "settings" | "overrides"> {
  /** The names of commands for which the surface has ways of its own. */
  without?: readonly string[];
  /** Has the person edit a text. Undefined if they give up. */
  edit?(text: string): Promise<string | undefined>;
}

/** What a person has open in a folder, and slash commands act on: one conversation, and at most one goal. */
export class Desk {
  talk: Talk;
  readonly pursuit: Pursuit;
  /** What the next turn, or the next goal, is given. */
  terms: client.Terms;

  constructor(readonly options: ChatOptions) {
    const { here, settings, overrides, show } = options;
    this.terms = { settings, overrides };
    this.talk = new Talk(options);
    this.pursuit = new Pursuit(here, show);
  }

  get conversation(): client.Conversation {
    return this.talk.conversation;
  }

  get isWorking(): boolean {
    return this.isReplying || this.pursuit.isAtWork;
  }

  get isReplying(): boolean {
    return this.talk.work !== undefined;
  }

  get goal(): RunState | undefined {
    return this.pursuit.state;
  }

  /** The run that `/plan`, `/diff` and `/report` are about: the goal or the conversation, whichever acted last. */
  get newest(): RunState | undefined {
    const talk = this.talk.state;
    return talk && talk.time > (this.goal?.time ?? "") && !this.pursuit.isAtWork ? talk : this.goal;
  }

  /** Leaves the conversation for a new one. The goal and the settings stay. */
  startOver(): void {
    this.talk.expectSilence();
    this.talk = new Talk({ ...this.options, conversation: undefined });
    this.options.show({ type: "changed" });
  }

  /** Gives the model plain text: the turn in flight or the goal is steered by it, or else it begins a turn. */
  async send(text: string): Promise<true> {
    if (this.talk.work) this.conversation.say(text);
    else if (!(await this.pursuit.steer(text)))
      await this.talk.begin(text, { ...this.terms, carry: this.pursuit.takeNews() });
    return true;
  }

  /** Tells the model something that needs no turn of its own. */
  async mention(text: string): Promise<void> {
    if (this.isWorking) await this.send(text);
    else this.talk.addAside(text);
  }

  settings(): Promise<Settings> {
    return client.settingsAt(this.options.here, this.terms.settings);
  }

  /** Those of the goal while it works, and otherwise those of the next turn. */
  async settingsInForce(): Promise<Settings> {
    return this.pursuit.isAtWork && this.goal ? this.goal.settings : this.settings();
  }

  /** Changes settings for the goal in hand, and for every later turn and goal. Throws if they cannot work. */
  async change(changed: Settings): Promise<void> {
    const settings = await client.settingsAfter(this.options.here, this.terms.settings, changed);
    const terms = { settings: changed, overrides: {} };
    await this.pursuit.change(terms);
    await this.talk.change(terms);
    this.terms = { ...this.terms, settings };
    this.options.show({ type: "changed" });
  }

  tell(...lines: Line[]): void {
    this.options.show({ type: "lines", lines });
  }

  /** An earlier conversation brings its model and its mode with it. */
  protected async recall(): Promise<void> {
    const { talk, options } = this;
    await talk.catchUp({ past: true });
    if (!talk.state) return;
    const settings = await client.settingsOver(options.here, talk.state.settings, options.settings);
    this.terms = { ...this.terms, settings };
    options.show({ type: "changed" });
  }
}
