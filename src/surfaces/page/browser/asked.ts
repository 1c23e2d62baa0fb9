import { messageOf } from "../../../util/errors.ts";
import { Disconnected } from "./connection.ts";

/** Something that the server works out, and that is asked for again when what it rests on changes. */
export class Asked<Value> {
  value: Value | undefined;
  problem = "";
  #version: string | undefined;
  #isAsking = false;

  constructor(
    private readonly ask: () => Promise<Value>,
    private readonly answered: () => void,
  ) {}

  /** The last answer stays until the next has come. */
  at(version: string): this {
    if (version !== this.#version && !this.#isAsking) void this.#refresh(version);
    return this;
  }

  async #refresh(version: string): Promise<void> {
    this.#isAsking = true;
    try {
      this.value = await this.ask();
      this.problem = "";
    } catch (error) {
      if (error instanceof Disconnected) return;
      this.problem = messageOf(error);
    } finally {
      this.#isAsking = false;
    }
    this.#version = version;
    this.answered();
  }
}
