import { oneLine } from "../../util/format.ts";
import { type Subprocess, spawn } from "../../util/spawn.ts";
import { BASH_C, type Launch } from "../command.ts";
import { endOf } from "../execute.ts";

const START_SECONDS = 120;
/** In a container whose first process reaps nobody, a zombie holds up the last step of the ending for ever. */
const END_SECONDS = 1;

/** A shell that does nothing but keep namespaces open until its input ends, as it does when we die. */
export class NamespaceHolder {
  /** Its process id, inside its namespace. */
  pid = "";
  /** What the launcher wrote to file 3. */
  report = "";
  readonly #child: Subprocess;
  readonly #closed: Promise<unknown>;
  #stderr = "";

  private constructor(launcher: Launch["argv"], condition: string) {
    const script = `${condition} && echo $$ && while read -r _; do :; done`;
    this.#child = spawn([...launcher, ...BASH_C, script, "sandbox"], {
      env: { LC_ALL: "C" },
      stdio: ["pipe", "pipe", "pipe", "pipe"],
    });
    this.#child.stderr?.on("data", (chunk) => (this.#stderr += chunk));
    this.#closed = this.#child.then(({ originalMessage = "" }) => (this.#stderr += originalMessage));
  }

  /** Starts it through `launcher`. Throws what the launcher printed, unless it starts and `condition` holds. */
  static async start(launcher: Launch["argv"], condition = ":"): Promise<NamespaceHolder> {
    const holder = new NamespaceHolder(launcher, `exec 3>&- && ${condition}`);
    await endOf(Promise.race([holder.#readPid(), holder.#closed]), START_SECONDS);
    if (holder.pid !== "") return holder;
    await holder.end();
    throw new Error(oneLine(holder.#stderr, 300) || `${launcher[0]} did not start`);
  }

  get isAlive(): boolean {
    return this.#child.exitCode === null && this.#child.signalCode === null;
  }

  async end(seconds = END_SECONDS): Promise<void> {
    this.#child.stdin?.end();
    if ((await endOf(this.#closed, seconds)) === "exited") return;
    this.#child.kill("SIGKILL");
    for (const stream of this.#child.stdio) stream?.destroy();
  }

  /** A launcher writes its report before the shell starts, but we may hear of the shell first. */
  async #readPid(): Promise<void> {
    this.#child.stdio.at(3)?.on("data", (chunk) => (this.report += chunk));
    const pid = await new Promise((resolve) => this.#child.stdout?.once("data", resolve));
    await new Promise(setImmediate);
    this.pid = String(pid).trim();
  }
}
