import { createInterface, type Interface } from "node:readline";
import type { Answering } from "../../schema/answering.ts";
import { awaited } from "../../schema/fold/approvals.ts";
import type { RunState } from "../../schema/fold/state.ts";
import { messageOf } from "../../util/errors.ts";
import { isLively, line } from "../text/line.ts";
import { questionLines, readAnswer, TYPED_AHEAD_MS } from "../text/permission.ts";
import { print } from "./print.ts";

const CLEAR_LINE = "\r\u001b[2K";
const CHOICES = "y: yes · a: yes, always in this run · n: no · n REASON: no, and tell the model why\n> ";

/** Puts the question that a run waits on to the person at this terminal. The keyboard is read only then. */
export class Prompt {
  #asking: { id: string; lines: Interface } | undefined;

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
    this.#asking = { id, lines };
    if (isLively(this.stream)) this.stream.write(CLEAR_LINE);
    print(questionLines(question), this.stream);
    this.stream.write(CHOICES);
    // A terminal that has been closed fails to be read. The run goes on without it.
    lines.on("error", () => this.close());
    lines.on("line", (typed) => {
      if (performance.now() - shownAt < TYPED_AHEAD_MS) return;
      const answering = readAnswer(typed);
      if (answering) void this.#send(state.id, { ...answering, id });
      else this.stream.write(CHOICES);
    });
  }

  close(): void {
    this.#asking?.lines.close();
    this.#asking = undefined;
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
