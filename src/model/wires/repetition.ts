import { deflateRawSync } from "node:zlib";

const WINDOW_CHARACTERS = 64_000;
const CHECK_EVERY_CHARACTERS = 8000;
/** Prose deflates to about a third of its size, and code to a fifth. */
const LOOPING_RATIO = 0.04;
/** What comes in fewer pieces was written already, and cutting it off would save nothing. */
const FEWEST_PIECES = 8;

/** Notices a model that has fallen into a loop, by how well the end of its stream compresses. */
export class RepetitionWatch {
  isLooping = false;
  #tail = "";
  #unchecked = 0;
  #pieces = 0;

  /** Nothing under `shortest` characters counts as a loop. With `ignoresNumbers`, one that only counts up does. */
  constructor(private readonly rule: { shortest: number; ignoresNumbers?: boolean }) {}

  add(piece: string): void {
    this.#tail += piece;
    this.#unchecked += piece.length;
    this.#pieces += 1;
    if (this.#unchecked < CHECK_EVERY_CHARACTERS || this.#pieces < FEWEST_PIECES) return;
    this.#unchecked = 0;
    this.#tail = this.#tail.slice(-WINDOW_CHARACTERS);
    if (this.#tail.length < this.rule.shortest) return;
    const bytes = Buffer.from(this.rule.ignoresNumbers ? this.#tail.replace(/\d+/g, "0") : this.#tail);
    this.isLooping = deflateRawSync(bytes).length < bytes.length * LOOPING_RATIO;
  }
}
