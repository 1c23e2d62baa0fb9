import * as client from "../../client/index.ts";
import type { Supplied } from "../../client/launch.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { UsageError } from "../../util/errors.ts";
import { Feed } from "./feed.ts";
import { failure, type Output } from "./output.ts";

export interface ConversationOptions extends Pick<Supplied, "mcpServers"> {
  here: string;
  show(output: Output): void;
  /** An earlier conversation to go on with. */
  conversation?: string;
}

/** The conversation that a chat has in hand. */
export class ActiveConversation {
  readonly conversation: client.Conversation;
  /** Resolves when the turn in flight is over. Undefined if there is none. */
  work: Promise<void> | undefined;
  readonly #feed: Feed;
  readonly #show: ConversationOptions["show"];
  readonly #asides: string[] = [];

  constructor({ here, show, conversation, mcpServers }: ConversationOptions) {
    this.#show = show;
    this.#feed = new Feed(show);
    const take = (update: client.Update): void => this.#feed.take(update);
    this.conversation = new client.Conversation(here, take, conversation, { mcpServers });
  }

  /** Undefined before the first turn. */
  get state(): RunState | undefined {
    return this.#feed.state.seq > 0 ? this.#feed.state : undefined;
  }

  /** Shows what other processes have added. */
  async catchUp({ past = false } = {}): Promise<void> {
    if (this.conversation.hasBegun) await this.#feed.catchUp(this.conversation.id, { past });
  }

  /** Resolves once the turn is under way, as `compact` does. */
  begin(text: string, terms: client.Terms): Promise<void> {
    return this.#take(() => this.conversation.turn([...this.#asides.splice(0), text].join("\n\n"), terms));
  }

  async compact(terms: client.Terms): Promise<void> {
    this.refuseIfReplying();
    if (!this.conversation.hasBegun) throw new UsageError("There is no conversation to compact yet.");
    await this.#take(() => this.conversation.compact(terms));
  }

  /** Between turns, records them at once, so that they hold even if the chat is closed before the next. */
  async change(terms: client.Terms): Promise<void> {
    if (this.conversation.hasBegun && !client.isAtWork(this.conversation.id) && !this.work)
      await client.changeTerms(this.conversation.id, terms);
  }

  /** The model is told this with the next message. */
  addAside(text: string): void {
    if (this.conversation.hasBegun) this.#asides.push(text);
  }

  refuseIfReplying(): void {
    if (this.work) throw new UsageError("The model is still replying. Wait for it, or interrupt it.");
  }

  async #take(turn: () => Promise<unknown>): Promise<void> {
    await this.catchUp();
    this.work = turn()
      .catch((error) => this.#show(failure(error)))
      .then(() => {
        this.work = undefined;
        this.#show({ type: "changed" });
      });
    this.#show({ type: "changed" });
  }
}
