import stringWidth from "string-width";
import type { Answering } from "../../schema/answering.ts";
import type { Question } from "../../schema/fold/approvals.ts";
import { chop, fit } from "../text/fit.ts";
import { countdownOf, readAnswer, TYPED_AHEAD_MS, wordsOf } from "../text/permission.ts";
import { diffRows } from "./draw/diff.ts";
import { menuRows, movedPick } from "./draw/menu.ts";
import { colors, safe } from "./draw/rows.ts";
import type { Key } from "./input/keys.ts";

const CHOICES = [
  { label: "1. Yes", gives: { answer: "approved", scope: "once" } },
  { label: "2. Yes, always in this run", gives: { answer: "approved", scope: "run" } },
  { label: "3. No", gives: { answer: "denied", scope: "once" } },
] as const;

/** A question that a run waits on, as it is put to the user. */
export class Approval {
  #picked = 0;
  readonly #shownAt = performance.now();

  constructor(
    readonly question: Question,
    private readonly send: (answering: Answering) => void,
  ) {}

  /** Whether the row above the choices says all that there is to say. */
  fitsIn(width: number): boolean {
    return (
      wordsOf(this.question).detail === "" && !this.#title.includes("\n") && stringWidth(this.#title) <= width
    );
  }

  /** For the transcript, where all of it has room. */
  questionRows(width: number): string[] {
    const { subject, detail } = wordsOf(this.question);
    const title = chop(safe(`It needs approval to ${subject}`), width).map(colors.yellow);
    if (detail === "") return title;
    const text = safe(detail);
    const body = this.question.diff ? diffRows(text, width - 4) : chop(text, width - 4);
    return [...title, ...body.map((row) => `  ${colors.dim("│")} ${row}`)];
  }

  choiceRows(width: number): string[] {
    return [
      colors.bold(colors.yellow(fit(this.#title, width))),
      ...menuRows(CHOICES, this.#picked, width, CHOICES.length),
      colors.dim(fit(countdownOf(this.question), width)),
    ];
  }

  /** Takes a key that was pressed with nothing typed. Whether it is used up. */
  press({ name, text }: Key): boolean {
    const moved = movedPick(this.#picked, CHOICES.length, name);
    this.#picked = moved ?? this.#picked;
    const choice = name === "enter" ? CHOICES[this.#picked] : numbered(text);
    if (!choice || performance.now() - this.#shownAt < TYPED_AHEAD_MS) return moved !== undefined;
    this.send({ id: this.question.id, ...choice.gives });
    return true;
  }

  /** Any words but a yes are a no, and reach the model: they may have been meant to steer it. */
  answerWith(text: string): void {
    this.send({
      id: this.question.id,
      ...(numbered(text)?.gives ?? readAnswer(text) ?? { answer: "denied", scope: "once", note: text }),
    });
  }

  get #title(): string {
    return `Let it ${safe(wordsOf(this.question).subject)}?`;
  }
}

function numbered(text = ""): (typeof CHOICES)[number] | undefined {
  return /^\d$/.test(text) ? CHOICES[Number(text) - 1] : undefined;
}
