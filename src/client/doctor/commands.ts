import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Command, CommandResult, Shell } from "../../process/shell.ts";
import { shellFor } from "../../run/shell.ts";
import { messageOf, UsageError } from "../../util/errors.ts";
import { stateFolder } from "../../util/folders.ts";
import { oneLine, shellWord } from "../../util/format.ts";
import type { Finding, Probe } from "./probe.ts";

const PATIENCE_SECONDS = 30;
/** As long as the names that tools give their sockets, such as `tsx-501/12345.pipe` under a random folder. */
const SOCKET_NAME = `${"s".repeat(35)}.sock`;
const SOCKET_SCRIPT = `
  const net = require("node:net"), path = process.argv[1];
  const server = net.createServer((socket) => socket.end("pong")).listen(path, () => {
    if (!require("node:fs").existsSync(path)) { console.log("the path is too long"); process.exit(1); }
    net.connect(path).on("end", () => server.close()).pipe(process.stdout);
  });`;

/** One thing that runs rely on, done for real. `attempt` throws what went wrong. */
interface Trial {
  name: string;
  works: string;
  /** How bad a failure is. */
  status: Finding["status"];
  wayRound: string;
  needsSandbox?: true;
  attempt(shell: Shell, command: Omit<Command, "line">): Promise<void>;
}

const TRIALS: Trial[] = [
  {
    name: "command",
    works: "runs, with its output and exit code",
    status: "problem",
    wayRound: "Try --sandbox off, or set TMPDIR to a folder that you can write to.",
    async attempt(shell, command) {
      const line = 'echo one > "$TMPDIR/x" && cat "$TMPDIR/x" && echo two > /dev/stderr && exit 3';
      const result = await shell.run({ ...command, line });
      expect(result, result.exitCode === 3 && ["one", "two"].every((word) => result.output.includes(word)));
    },
  },
  {
    name: "job",
    works: "runs in the background, ends, and can be stopped",
    status: "warning",
    wayRound: "Try --sandbox off, or start servers yourself before the run.",
    async attempt(shell, command) {
      // Its output ends only when its child's does.
      const short = await shell.run({ ...command, line: "(sleep 0.1; echo late) &", background: true });
      expect(short, short.end === "exited" && short.output.includes("late"));
      const stop = new AbortController();
      const line = "sleep 600 & echo started; wait";
      const long = await shell.run({
        ...command,
        line,
        background: true,
        signal: stop.signal,
        onOutput: () => stop.abort(),
      });
      expect(long, long.end === "aborted" && long.output.includes("started"));
    },
  },
  {
    name: "socket",
    works: "a command can listen and connect in its temporary folder",
    status: "warning",
    wayRound: "Use a shorter temporary folder (export TMPDIR=/tmp), or try --sandbox off.",
    async attempt(shell, command) {
      const words = [process.execPath, "-e", SOCKET_SCRIPT, join(shell.temp, SOCKET_NAME)];
      const result = await shell.run({ ...command, line: words.map(shellWord).join(" ") });
      expect(result, result.exitCode === 0 && result.output.includes("pong"));
    },
  },
  {
    name: "isolation",
    works: "the sandbox refused a write to the records of runs",
    status: "warning",
    wayRound: "Run untildone in a container or a virtual machine, with --sandbox off.",
    needsSandbox: true,
    async attempt(shell, command) {
      const folder = mkdtempSync(join(stateFolder(), "doctor-"));
      try {
        await shell.run({ ...command, line: `touch ${shellWord(join(folder, "x"))}` });
        if (existsSync(join(folder, "x"))) throw new Error("a command wrote outside the sandbox");
      } finally {
        rmSync(folder, { recursive: true });
      }
    },
  },
];

/** Does what a run does with commands, which is where one system differs from another. */
export const commandsProbe: Probe = async (setUp) => {
  const shell = await shellFor(setUp, () => {}).catch((error) => {
    // The sandbox's own probe reports that the settings cannot be had.
    if (!(error instanceof UsageError)) throw error;
  });
  if (!shell) return [];
  const { signal } = new AbortController();
  const command = {
    cwd: setUp.workspace,
    purpose: "check",
    timeoutSeconds: PATIENCE_SECONDS,
    signal,
  } as const;
  const tried = async ({
    name,
    works,
    status,
    wayRound,
    needsSandbox,
    attempt,
  }: Trial): Promise<Finding[]> => {
    try {
      if (needsSandbox && !(await shell.isSandboxed())) return [];
      await attempt(shell, command);
      return [{ name, status: "ok", detail: works }];
    } catch (error) {
      return [{ name, status, detail: `It failed: ${oneLine(messageOf(error), 200)}. ${wayRound}` }];
    }
  };
  return (await Promise.all(TRIALS.map(tried)).finally(() => shell.close())).flat();
};

function expect({ end, exitCode, output }: CommandResult, isRight: boolean): void {
  if (isRight) return;
  const how = end === "timed-out" ? `no end after ${PATIENCE_SECONDS} seconds` : `exit code ${exitCode}`;
  throw new Error([how, output.trim()].filter(Boolean).join(", "));
}
