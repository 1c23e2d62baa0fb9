import { createInterface, type Interface } from "node:readline";
import type { Answering } from "../../schema/answering.ts";
import { awaited } from "../../schema/fold/approvals.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { messageOf } from "../../util/errors.ts";
import { isLively, line } from "../text/line.ts";
import { countdownOf, questionLines, readAnswer, TYPED_AHEAD_MS } from "../text/permission.ts";
import { print } from "./print.ts";

const CLEAR_LINE = "\r\u001b[2K";
const CHOICES = "y: yes · a: yes, always in this run · n: no · n REASON: no, and tell the model why";
const TICK_MS = 1000;

/** Puts the question that a run waits on to the person at this terminal. The keyboard is read only then. */
export class Prompt {
  #asking: { id: string; lines: Interface; timer: NodeJS.Timeout } | undefined;

  constructor(private readonly stream: NodeJS.WriteStream) {}

  get isAsking(): boolean {
    return this.#asking !== undefined;
  }

  follow(state: RunState): void {
    const question = awaited(state);
    if (question?.id === this.#asking?.id) return;
    this.close();
    if (!question) return;

    const { id } = question;
    const shownAt = performance.now();
    const lines = createInterface({ input: process.stdin, terminal: false });
    const offer = (): void => void this.stream.write(`${CHOICES}\n${countdownOf(question)}\n> `);
    const timer = setInterval(() => this.#redrawRowAbove(countdownOf(question)), TICK_MS).unref();
    this.#asking = { id, lines, timer };
    if (isLively(this.stream)) this.stream.write(CLEAR_LINE);
    print(questionLines(question), this.stream);
    offer();
    // A terminal that has been closed fails to be read. The run goes on without it.
    lines.on("error", () => this.close());
    lines.on("line", (typed) => {
      if (performance.now() - shownAt < TYPED_AHEAD_MS) return;
      const answering = readAnswer(typed);
      if (answering) void this.#send(state.id, { ...answering, id });
      else offer();
    });
  }

  close(): void {
    clearInterval(this.#asking?.timer);
    this.#asking?.lines.close();
    this.#asking = undefined;
  }

  /** The cursor comes back to where the person is typing. */
  #redrawRowAbove(text: string): void {
    if (isLively(this.stream)) this.stream.write(`\u001b7\u001b[A${CLEAR_LINE}${text}\u001b8`);
  }

  async #send(run: string, answering: Answering): Promise<void> {
    try {
      const { send } = await import("../../client/send.ts");
      await send(run, "answer", answering);
    } catch (error) {
      print([line(messageOf(error), "bad")], this.stream);
    }
  }
}
