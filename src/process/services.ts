import { existsSync, renameSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Service } from "../schema/goal/spec.ts";
import { messageOf } from "../util/errors.ts";
import { formatDuration } from "../util/format.ts";
import { Capture } from "./capture.ts";
import type { Command, CommandResult } from "./command.ts";
import { excerpt } from "./excerpt.ts";
import { endOf } from "./execute.ts";

const DEFAULT_TIMEOUT = 120;
const POLL_MS = 200;
const PROBE_SECONDS = 10;
/** How long a service gets to fail when `ready` cannot tell whether it has started. */
const SETTLE_SECONDS = 2;
const OUTPUT_BYTES = 2000;

export interface ServiceOptions {
  list(): readonly Service[];
  /** The file of a stored output, which the model reads as `output:ID`. */
  logPath?(id: string): string;
  warn(message: string): void;
}

/** Where services run, and with which added variables. */
export interface ServicePlace {
  cwd: string;
  env?: Record<string, string>;
  signal: AbortSignal;
}

/** Why the services are not up. */
export interface ServiceFailure {
  exitCode: number;
  message: string;
}

type Outcome<T> = { result: T } | { failure: ServiceFailure };

interface Host {
  run(command: Command): Promise<CommandResult>;
  /** Ends every process of every service, including one that has made itself a daemon. */
  endAll(): Promise<void>;
  /** Ends what the model's commands and earlier checks left running. */
  endLeftovers(): Promise<void>;
}

/** The goal's services. They hold fixed ports, so they run in one place at a time: the workspace, or a copy. */
export class Services {
  #current: { place: ServicePlace; failure?: ServiceFailure } | undefined;
  #started: RunningService[] = [];
  #queue: Promise<unknown> = Promise.resolve();
  readonly #warned = new Set<string>();

  constructor(
    private readonly host: Host,
    private readonly options: ServiceOptions = { list: () => [], warn() {} },
  ) {}

  get areUp(): boolean {
    return this.#started.length > 0;
  }

  /**
   * Runs a check once the services are ready. The checks of one batch share a `place` object, and a new one starts the
   * services afresh, so that no check sees old code or an earlier batch's data.
   */
  around<T>(
    place: ServicePlace,
    { hidden = false }: { hidden?: boolean },
    check: () => Promise<T>,
  ): Promise<Outcome<T>> {
    if (this.options.list().length === 0) return check().then((result) => ({ result }));
    const attempt = async (): Promise<Outcome<T>> => {
      const failure = this.#current?.place === place ? this.#current.failure : await this.#start(place);
      if (failure) return { failure };
      // A server's log would show the hidden cases.
      if (hidden) for (const service of this.#started) service.closeLog();
      const result = await check();
      const displaced = this.#displaced?.failure;
      return displaced ? { failure: displaced } : { result };
    };
    return this.#inTurn(async () => {
      let outcome = await attempt();
      // Most likely a server of the model's has taken the port.
      if (this.#displaced) {
        await this.#stop();
        await this.host.endLeftovers();
        outcome = await attempt();
      }
      for (const { spec, wasReadyBefore } of this.#started) if (wasReadyBefore) this.#warnOfOther(spec);
      return outcome;
    });
  }

  /** For a command of the model's. Services that are up in its folder, or have failed there, are left as they are. */
  async ensureIn(place: ServicePlace): Promise<void> {
    if (this.options.list().length === 0) return;
    await this.#inTurn(async () => this.#current?.place.cwd === place.cwd || this.#start(place));
  }

  restart(place: ServicePlace): Promise<ServiceFailure | undefined> {
    return this.#inTurn(() => this.#start(place));
  }

  /** Given `cwd`, only if they run there. */
  async stop(cwd?: string): Promise<void> {
    if (this.options.list().length === 0) return;
    await this.#inTurn(async () => (cwd === undefined || cwd === this.#current?.place.cwd) && this.#stop());
  }

  /** A service that failed while something else answered in its place. */
  get #displaced(): RunningService | undefined {
    return this.#started.find(({ wasReadyBefore, failure }) => wasReadyBefore && failure);
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }

  /** In order, since one may need another. */
  async #start(place: ServicePlace): Promise<ServiceFailure | undefined> {
    await this.#stop();
    let failure: ServiceFailure | undefined;
    // A name that is given again, as on a resume, replaces the earlier one.
    for (const spec of new Map(this.options.list().map((spec) => [spec.name, spec])).values()) {
      const service = new RunningService(spec, place, this.host, this.#newLog(spec));
      this.#started.push(service);
      failure = await service.start();
      if (failure) break;
    }
    this.#current = { place, failure };
    return failure;
  }

  async #stop(): Promise<void> {
    this.#current = undefined;
    if (this.#started.length === 0) return;
    await this.host.endAll();
    await Promise.all(this.#started.splice(0).map((service) => service.close()));
  }

  /** The log of the last checks outlasts one more start, which the model's next command may cause. */
  #newLog(spec: Service): string | undefined {
    const [path, previous] = [logId(spec), `${logId(spec)}-previous`].map((id) => this.options.logPath?.(id));
    if (path === undefined || previous === undefined) return undefined;
    if (existsSync(path)) renameSync(path, previous);
    writeFileSync(path, "");
    return path;
  }

  #warnOfOther({ name }: Service): void {
    if (this.#warned.has(name)) return;
    this.#warned.add(name);
    this.options.warn(
      `The service "${name}" looked ready before it was started, so the checks may reach another server. Stop that one, or make "ready" fail while the service is down.`,
    );
  }
}

export function logId({ name }: Service): string {
  return `service-${name}`;
}

/** One start of one service. */
class RunningService {
  /** Set once it has ended badly. An exit with 0 is no failure, since that is how a daemon starts. */
  failure: ServiceFailure | undefined;
  /** Whether `ready` passed before the start, and so says nothing of this process. */
  wasReadyBefore = false;
  readonly #closing = new AbortController();
  readonly #log: Capture;
  #isLogging = true;
  #ended: Promise<unknown> = Promise.resolve();

  constructor(
    readonly spec: Service,
    private readonly place: ServicePlace,
    private readonly host: Host,
    logPath: string | undefined,
  ) {
    this.#log = new Capture(logPath);
  }

  async start(): Promise<ServiceFailure | undefined> {
    const { ready, timeout = DEFAULT_TIMEOUT } = this.spec;
    const { signal } = this.place;
    this.wasReadyBefore = ready !== undefined && (await this.#probe(ready)).exitCode === 0;
    this.#ended = this.#run();
    if (ready === undefined || this.wasReadyBefore) await endOf(this.#ended, SETTLE_SECONDS, [signal]);
    signal.throwIfAborted();
    const deadline = performance.now() + timeout * 1000;
    while (ready !== undefined && !this.failure) {
      const { exitCode, output } = await this.#probe(ready);
      if (exitCode === 0) break;
      if (exitCode === 127)
        return this.#failed(127, `has a "ready" command that cannot start: ${output.trim()}`);
      if (performance.now() > deadline) {
        const said = `\`${ready}\` still fails: ${excerpt(output.trim(), OUTPUT_BYTES / 4)}`;
        return this.#failed(1, `was not ready after ${formatDuration(timeout)}. ${said}`);
      }
      await sleep(POLL_MS);
    }
    return this.failure;
  }

  closeLog(): void {
    if (this.#isLogging) this.#log.close();
    this.#isLogging = false;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#ended;
    this.closeLog();
  }

  async #run(): Promise<void> {
    try {
      const { exitCode, signal, blocked } = await this.host.run({
        ...this.#command(this.spec.run),
        background: true,
        timeoutSeconds: Number.POSITIVE_INFINITY,
        signal: this.#closing.signal,
        onOutput: (chunk) => this.#isLogging && this.#log.write(chunk),
      });
      const how = signal
        ? `was killed by ${signal}`
        : `exited with ${exitCode}${exitCode === 127 ? ", as a command was not found" : ""}`;
      if (exitCode !== 0)
        this.failure = this.#failed(exitCode ?? 1, `${how}.${blocked ? ` [${blocked}]` : ""}`);
    } catch (error) {
      this.failure = this.#failed(1, `could not be run: ${messageOf(error)}`);
    }
  }

  async #probe(ready: string): Promise<CommandResult> {
    const { signal } = this.place;
    const result = await this.host.run({ ...this.#command(ready), timeoutSeconds: PROBE_SECONDS, signal });
    signal.throwIfAborted();
    return result;
  }

  #command(line: string): Pick<Command, "line" | "cwd" | "env" | "purpose"> {
    return { line, cwd: this.place.cwd, env: this.place.env, purpose: "service" };
  }

  #failed(exitCode: number, what: string): ServiceFailure {
    const output = excerpt(this.#log.text.trim(), OUTPUT_BYTES, logId(this.spec));
    const printed = output ? `It printed:\n${output}` : "It printed nothing.";
    return { exitCode, message: `The service "${this.spec.name}" (${this.spec.run}) ${what}\n${printed}` };
  }
}
