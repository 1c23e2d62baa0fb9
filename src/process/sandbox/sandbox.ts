import { isDeepStrictEqual } from "node:util";
import type { Grant, Launch } from "../command.ts";
import type { Backend, TempFolders, View } from "./backend.ts";
import { Bubblewrap } from "./bubblewrap.ts";
import { type CommandOutput, explain } from "./explain.ts";
import { granting, type Policy } from "./policy.ts";
import { protectable, rulesOf } from "./rules.ts";
import { Seatbelt } from "./seatbelt.ts";

const TRIES = 5;

export interface EnterOptions {
  cwd: string;
  hidden: boolean;
  grant?: Grant;
  readOnly: readonly string[];
}

/** A policy, held by the backend that this system has. */
export class Sandbox {
  #protected: { given: readonly string[]; files: ReadonlySet<string> } = { given: [], files: new Set() };

  private constructor(
    private readonly policy: Policy,
    private readonly folders: TempFolders,
    private readonly backend: Backend,
  ) {}

  /** Throws, with the reason and the remedy, if there is none that works on this machine. */
  static async open(policy: Policy, folders: TempFolders, warn: (message: string) => void): Promise<Sandbox> {
    const backend =
      process.platform === "darwin"
        ? new Seatbelt(policy, folders, warn)
        : new Bubblewrap(policy, folders, warn);
    const sandbox = new Sandbox(policy, folders, backend);
    try {
      await withView(
        () => sandbox.#view(false),
        (view) => backend.probe(view),
      );
      return sandbox;
    } catch (error) {
      await backend.close();
      throw error;
    }
  }

  get isOccupied(): boolean {
    return this.backend.isOccupied;
  }

  get env(): Record<string, string> {
    return this.backend.env;
  }

  enter(argv: Launch["argv"], { cwd, hidden, grant, readOnly }: EnterOptions): Promise<Launch> {
    if (readOnly !== this.#protected.given && readOnly.length + this.#protected.files.size > 0)
      this.#protected = { given: readOnly, files: protectable(readOnly, this.policy.workspace) };
    return withView(
      () => this.#view(hidden, grant),
      (view) => this.backend.enter(argv, cwd, view),
    );
  }

  explain(output: CommandOutput, grant?: Grant): string | undefined {
    const { privateFolders } = this.backend;
    return explain(output, () => ({
      ...this.#view(false, grant),
      policy: this.policy,
      privateFolders,
      onlyReads: grant?.onlyReads,
    }));
  }

  close(): Promise<void> {
    return this.backend.close();
  }

  #view(hidden: boolean, grant?: Grant): View {
    const policy = grant ? granting(this.policy, grant) : this.policy;
    return { rules: rulesOf(policy, this.folders.temp, hidden), protectedFiles: this.#protected.files };
  }
}

/** A path may go between the look at the files and its mount. Only then is a failure worth another try. */
async function withView<T>(look: () => View, use: (view: View) => Promise<T>): Promise<T> {
  for (let view = look(), tries = 1; ; tries++) {
    try {
      return await use(view);
    } catch (error) {
      const now = look();
      if (tries === TRIES || isDeepStrictEqual(now.rules, view.rules)) throw error;
      view = now;
    }
  }
}
