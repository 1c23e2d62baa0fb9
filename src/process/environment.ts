import { secretNames, withoutProviderKeys } from "../util/secrets.ts";
import type { Purpose } from "./command.ts";

/** Keeps the model's commands from paging or prompting. A check must see what it sees when the user runs it. */
const UNATTENDED = {
  PAGER: "cat",
  GIT_PAGER: "cat",
  GIT_EDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
};

/** What commands inherit of our own environment. All but the model's get every secret but the provider keys. */
export class Environment {
  readonly #forChecks: Record<string, string>;
  readonly #forTools: Record<string, string>;
  readonly #withheld: string[];
  readonly #keys: string[];

  /** No command gets the `barred` variables. */
  constructor(passed: readonly string[], barred: readonly string[] = []) {
    // CI keeps test runners out of watch mode.
    this.#forChecks = { ...withoutProviderKeys(process.env, barred), CI: "true" };
    this.#forTools = { ...this.#forChecks, ...UNATTENDED };
    this.#keys = Object.keys(process.env).filter(
      (name) => !(name in this.#forChecks || barred.includes(name)),
    );
    this.#withheld = secretNames(this.#forChecks).filter((name) => !passed.includes(name));
    for (const name of this.#withheld) delete this.#forTools[name];
  }

  of(purpose: Purpose): Record<string, string> {
    return purpose === "tool" ? this.#forTools : this.#forChecks;
  }

  /** For a failed command that names a variable which it did not get. */
  explain(purpose: Purpose, output: string): string | undefined {
    const words = new Set(output.match(/\w+/g));
    const withheld = purpose === "tool" && this.#withheld.find((name) => words.has(name));
    if (withheld)
      return `${withheld} looks like a secret, so only checks get it. The flag of untildone that allows it: --pass-env ${withheld}`;
    const key = this.#keys.find((name) => words.has(name));
    return (
      key &&
      `${key} holds a provider's key, so no command gets it. A project needs a key of its own, in a file such as .env.`
    );
  }
}
