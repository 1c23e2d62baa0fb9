import { resolve } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { codeOf, UsageError } from "../util/errors.ts";
import { withoutProviderKeys } from "../util/secrets.ts";
import { spawn } from "../util/spawn.ts";
import { decodeName, encodeName } from "./names.ts";

/** A git hook that starts us leaves variables that point at its repository. These only describe the user. */
const HARMLESS = /^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_|VALUE_)|AUTHOR_|COMMITTER_|EXEC_PATH)/;
const NO_PROGRAMS = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];

/** Messages in English, no prompt, and no write for each line of an answer. */
const SCRIPTED = { LC_ALL: "C", GIT_TERMINAL_PROMPT: "0", GIT_FLUSH: "0" };

const ASIDES = /^(warning|hint|fast-import): .*\n/gm;

type Input = string | Buffer | AsyncIterable<Buffer>;

export class GitError extends Error {}

/** Runs git in one folder, with no hooks, and no say for the environment in which repository it works on. */
export class Git {
  /** Kept, since reading `process.env` takes a fifth as long as starting git. */
  #environment: Record<string, string> | undefined;

  constructor(
    readonly cwd: string,
    private readonly env: Record<string, string> = {},
  ) {}

  with(env: Record<string, string>): Git {
    return new Git(this.cwd, { ...this.env, ...env });
  }

  async text(args: string[], input?: Input): Promise<string> {
    return decodeName(await this.bytes(args, input)).replace(/\n$/, "");
  }

  /** Undefined if git answers with a failure, as it does for "no" and "none". */
  async ask(args: string[], input?: Input): Promise<string | undefined> {
    try {
      return await this.text(args, input);
    } catch (error) {
      if (error instanceof GitError) return undefined;
      throw error;
    }
  }

  async isAncestor(commit: string, tip: string): Promise<boolean> {
    return (await this.ask(["merge-base", "--is-ancestor", commit, tip])) !== undefined;
  }

  async isBranchName(name: string): Promise<boolean> {
    return (await this.ask(["check-ref-format", "--branch", name])) === name;
  }

  bytes(args: string[], input?: Input): Promise<Buffer> {
    return this.stream(args, input, async (output) => Buffer.concat(await output.toArray()));
  }

  async stream<T>(args: string[], input: Input = "", read: (output: Readable) => Promise<T>): Promise<T> {
    this.#environment ??= { ...inherited(), ...SCRIPTED, ...this.env };
    // Out of reach of Ctrl+C, which pauses the run and so needs a snapshot.
    const child = spawn(["git", "-C", resolve(this.cwd), ...NO_PROGRAMS, ...args], {
      env: this.#environment,
      stdio: ["pipe", "pipe", "pipe"],
    });
    const [complaint, fed, output] = await Promise.allSettled([
      text(child.stderr),
      pipeline(Readable.from(typeof input === "string" ? encodeName(input) : input), child.stdin),
      read(child.stdout).finally(() => child.stdout.destroy()),
    ]);
    const { exitCode, cause } = await child;

    if (child.pid === undefined) throw cannotStart(cause);
    if (fed.status === "rejected" && !/^(EPIPE|ERR_STREAM_)/.test(codeOf(fed.reason) ?? "")) throw fed.reason;
    if (output.status === "rejected") throw output.reason;
    if (exitCode === 0) return output.value;
    const said = complaint.status === "fulfilled" ? complaint.value.replace(ASIDES, "").trim() : "";
    const error = new GitError(`git ${args[0]} failed: ${said || `it ended with ${exitCode ?? "a signal"}`}`);
    throw /No space left on device|Out of diskspace/.test(said)
      ? Object.assign(error, { code: "ENOSPC" })
      : error;
  }
}

function inherited(): Record<string, string> {
  return Object.fromEntries(
    Object.entries(withoutProviderKeys()).filter(([name]) => !name.startsWith("GIT_") || HARMLESS.test(name)),
  );
}

function cannotStart(error: unknown): unknown {
  if (codeOf(error) !== "ENOENT") return error;
  return new UsageError(
    "untildone keeps its snapshots with git, which is not on the PATH. Install it: https://git-scm.com/downloads",
  );
}
