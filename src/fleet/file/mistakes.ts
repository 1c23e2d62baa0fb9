import { UsageError } from "../../util/errors.ts";
import { plural } from "../../util/format.ts";

const MOST_SHOWN = 30;

/** Collects what is wrong with a batch file, so that all of it can be fixed in one go. */
export class Mistakes {
  readonly #lines = new Set<string>();

  /** `locate` names the line of a job's key. */
  constructor(private readonly locate: (index: number, key: string | undefined) => string) {}

  add({ index }: { index: number }, key: string | undefined, message: string): void {
    this.#lines.add(`${this.locate(index, key)}: ${message}`);
  }

  /** Gives what `find` gives, or notes its `UsageError`. */
  async noting<T>(
    job: { index: number },
    key: string | undefined,
    find: () => T | Promise<T>,
  ): Promise<T | undefined> {
    try {
      return await find();
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      this.add(job, key, error.message);
      return undefined;
    }
  }

  throwIfAny(): void {
    const lines = [...this.#lines].sort(new Intl.Collator("en", { numeric: true }).compare);
    const more =
      lines.length > MOST_SHOWN ? [`And ${plural(lines.length - MOST_SHOWN, "more mistake")}.`] : [];
    if (lines.length > 0) throw new UsageError([...lines.slice(0, MOST_SHOWN), ...more].join("\n"));
  }
}
