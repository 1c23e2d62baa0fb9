import { randomBytes } from "node:crypto";
import { setMaxListeners } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { randomId } from "../util/id.ts";
import type { CheckQueue } from "./check-queue.ts";
import { BASH, BASH_C, type Command, type CommandResult, type Launch } from "./command.ts";
import { Environment } from "./environment.ts";
import { execute } from "./execute.ts";
import { Job, type JobCommand } from "./job.ts";
import { Pipes } from "./pipes.ts";
import { Program, type ProgramCommand } from "./program.ts";
import { Reaper } from "./reaper.ts";
import type { TempFolders } from "./sandbox/backend.ts";
import type { Sandbox } from "./sandbox/sandbox.ts";
import { type ServiceOptions, Services } from "./services.ts";
import { TempFolder } from "./temp-folder.ts";

export type { Command, CommandResult } from "./command.ts";

/** Linux takes no argument over 128 KiB, so a longer command goes through a file. */
const MAX_LINE_BYTES = 100_000;
/** A database needs a moment to shut down cleanly. */
const SERVICE_GRACE_SECONDS = 5;

interface Parts {
  reaper: Reaper;
  pipes: Pipes;
  folders: TempFolder;
}

export interface ShellOptions {
  /** The run's id, which marks its processes. */
  run?: string;
  /** The secret variables that the model's commands get too. */
  passed?: readonly string[];
  /** Variables that no command gets, not even a check. */
  barred?: readonly string[];
  /** Called before the first command, so that a run which starts none pays nothing. */
  openSandbox?: (folders: TempFolders) => Promise<Sandbox | undefined>;
  /** Told of each job before it starts, and again if it ends before the run does. */
  onJob?: (id: string, line: string | undefined) => void;
  services?: ServiceOptions;
  /** Added to the environment of every command. */
  env?: Record<string, string>;
  /** Shared with the shells of the run's other attempts. */
  queue?: CheckQueue;
}

/** Starts a run's commands, in its sandbox. None of their processes outlives the run. */
export class Shell {
  readonly services: Services;
  readonly #environment: Environment;
  readonly #closing = new AbortController();
  readonly #running = new Set<Promise<unknown>>();
  readonly #jobs = new Map<string, Job>();
  #parts: Parts | undefined;
  #opening: Promise<Sandbox | undefined> | undefined;
  #sandbox: Sandbox | undefined;
  #readOnly: readonly string[] = [];
  #hasRunTools = false;

  constructor(private readonly options: ShellOptions = {}) {
    this.#environment = new Environment(options.passed ?? [], options.barred);
    this.services = new Services(
      {
        run: (command) => this.run(command),
        endAll: async () => this.#parts?.reaper.end("service", SERVICE_GRACE_SECONDS),
        endLeftovers: () => this.#endLeftovers(),
      },
      options.services,
    );
    setMaxListeners(0, this.#closing.signal);
  }

  /** The run's own temporary folder, at the same path inside the sandbox. It goes when the run ends. */
  get temp(): string {
    const { folders } = this.#start();
    folders.prepare();
    return folders.temp;
  }

  /** Whether anything that the model started may still be running, in the background or not. */
  get hasJobs(): boolean {
    if (!this.#hasRunTools || this.#closing.signal.aborted) return false;
    // The sandbox cannot tell a service's process from the model's.
    const isOccupied = !this.services.areUp && this.#sandbox?.isOccupied === true;
    return isOccupied || this.#start().reaper.anyRunning("tool");
  }

  /** The same of any command. A check runs the model's code, so what it leaves behind may be the model's too. */
  get isBusy(): boolean {
    if (!this.#parts || this.#closing.signal.aborted) return false;
    return this.#sandbox?.isOccupied === true || this.#parts.reaper.anyRunning();
  }

  /** Whether commands run in a sandbox. That is known only once one has been tried. */
  async isSandboxed(): Promise<boolean> {
    return (await this.#openSandbox({ folder: this.#start().reaper.folder, temp: this.temp })) !== undefined;
  }

  /** In the sandbox, later commands cannot change these files: absolute, or relative to the workspace. */
  setReadOnly(paths: Iterable<string>): void {
    this.#readOnly = [...paths];
  }

  async run(command: Command): Promise<CommandResult> {
    const running = this.#runWithServices(command);
    this.#running.add(running);
    try {
      return await running;
    } finally {
      this.#running.delete(running);
    }
  }

  /** Does a check's work once the run's other attempts leave room for it. */
  queued<T extends CommandResult>(signal: AbortSignal, check: () => Promise<T>): Promise<T> {
    return this.options.queue?.check(this.services, signal, check) ?? check();
  }

  /** For a program that we talk to while it runs. */
  start(command: ProgramCommand): Program {
    return new Program(command, (whole) => this.run(whole));
  }

  startJob(id: string, command: JobCommand): Job {
    this.options.onJob?.(id, command.line);
    const job = new Job(command, (whole) =>
      this.run(whole).finally(() => this.#closing.signal.aborted || this.options.onJob?.(id, undefined)),
    );
    this.#jobs.set(id, job);
    return job;
  }

  job(id: string): Job | undefined {
    return this.#jobs.get(id);
  }

  /** Ends the services, and whatever the model's commands and the checks left running. Later commands still work. */
  async endProcesses(): Promise<void> {
    await this.services.stop();
    await this.#endLeftovers();
  }

  async #endLeftovers(): Promise<void> {
    await Promise.all([...this.#jobs.values()].map((job) => job.stop()));
    await Promise.all((["tool", "check"] as const).map((purpose) => this.#parts?.reaper.end(purpose)));
    // This also gets a process that has left its group and cleared its environment.
    if (this.#sandbox?.isOccupied) await this.#sandbox.close();
  }

  /** Ends everything that the commands left running, and removes the temporary folder. */
  async close(): Promise<void> {
    if (this.services.areUp) await this.#parts?.reaper.end("service", SERVICE_GRACE_SECONDS);
    this.#closing.abort(new Error("The run has ended, and starts no more commands."));
    await Promise.allSettled(this.#running);
    await this.services.stop();
    await this.#sandbox?.close();
    await this.#parts?.reaper.close();
    this.#parts?.pipes.close();
  }

  async #runWithServices(command: Command): Promise<CommandResult> {
    const { purpose, signal, cwd, background, input } = command;
    const { queue } = this.options;
    signal.throwIfAborted();
    if (purpose !== "tool") return this.#run(command);
    const inTurn = <T>(work: () => Promise<T>): Promise<T> =>
      queue?.hasServices ? queue.inTurn(this.services, signal, work) : work();
    const ensure = (): Promise<void> => this.services.ensureIn({ cwd, signal });
    // A job or a program may run all night, so it cannot keep the services from other attempts.
    if (background || input) return inTurn(ensure).then(() => this.#run(command));
    return inTurn(() => ensure().then(() => this.#run(command)));
  }

  async #run(command: Command): Promise<CommandResult> {
    const { purpose, signal, cwd, grant, hidden = false } = command;
    signal.throwIfAborted();
    const { reaper, pipes, folders } = this.#start();
    const { temp } = this;
    this.#hasRunTools ||= purpose === "tool";
    const sandbox = command.unconfined ? undefined : await this.#openSandbox(folders);
    const argv = bashFor(command.line, temp);
    const launch = (await sandbox?.enter(argv, { cwd, hidden, grant, readOnly: this.#readOnly })) ?? { argv };
    signal.throwIfAborted();

    const env = {
      ...this.#environment.of(purpose),
      ...sandbox?.env,
      ...this.options.env,
      TMPDIR: temp,
      ...command.env,
    };
    const closing = this.#closing.signal;
    const startedAt = Date.now();
    const execution = { launch, env, pipes, tree: reaper.track(purpose), closing };
    const result = await execute(command, execution).finally(() => folders.prepare(startedAt));
    const failed = result.end !== "aborted" && result.exitCode !== 0;
    // Nobody may ever read the result of a background job.
    const isRead = !command.background && (purpose === "tool" || purpose === "check");
    const blocked =
      (isRead ? folders.takeNotice() : undefined) ??
      sandbox?.explain({ output: result.output, cwd, failed }, grant) ??
      (failed ? this.#environment.explain(purpose, result.output) : undefined);
    return blocked === undefined ? result : { ...result, blocked };
  }

  #start(): Parts {
    this.#closing.signal.throwIfAborted();
    if (!this.#parts) {
      const reaper = new Reaper(this.options.run ?? randomId());
      this.#parts = { reaper, pipes: new Pipes(reaper.folder), folders: new TempFolder(reaper.folder) };
    }
    return this.#parts;
  }

  #openSandbox(folders: TempFolders): Promise<Sandbox | undefined> | undefined {
    this.#opening ??= this.options.openSandbox?.(folders).then((sandbox) => (this.#sandbox = sandbox));
    return this.#opening;
  }
}

function bashFor(line: string, temp: string): Launch["argv"] {
  if (Buffer.byteLength(line) <= MAX_LINE_BYTES) return [...BASH_C, line];
  const script = join(temp, `command-${randomBytes(8).toString("hex")}.sh`);
  writeFileSync(script, line, { flag: "wx" });
  return [BASH, script];
}
