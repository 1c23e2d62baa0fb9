import { existsSync, readdirSync, readFileSync } from "node:fs";
import { execaSync } from "execa";
import { codeOf } from "../util/errors.ts";
import { type Subprocess, spawn } from "../util/spawn.ts";

/** What proves that a process is ours. */
export interface Ownership {
  /** How one variable of its environment begins. Children inherit it, wherever they go. */
  mark: string;
  /** The temporary folder, which goes once the processes have. */
  folder?: string;
  /** How long the processes get between SIGTERM and SIGKILL. */
  graceSeconds?: number;
}

/** A process group of ours. Its id is its first process's, the leader's. */
export interface Group {
  id: number;
  leaderExited: boolean;
}

const WAIT_SECONDS = 0.05;

// These are shell scripts because they must also run when this process is dead.
const MARKED = `
marked() {
  if [ -r /proc/self/environ ]; then grep -lsz "^$MARK" /proc/[0-9]*/environ | cut -d/ -f3
  else ps -axEww -o pid= -o command= | awk 'index($0, " " ENVIRON["MARK"]) { print $1 }'
  fi | grep -vx "$PPID"
}`;

// An id is not given out again while its group has a member. So if the leader has
// exited and its id is in use, our group is gone, and this one is a stranger's.
const END_ALL = `${MARKED}
ours() {
  for group in $groups; do
    id=\${group%:*}
    if [ "$group" = "$id:exited" ] && kill -s 0 "$id"; then continue; fi
    kill -s 0 -- "-$id" && echo "-$id"
  done
  marked
}
while read -r line; do groups=$line; done
for signal in TERM $WAITS KILL KILL KILL; do
  left=$(ours)
  [ -n "$left" ] || break
  kill -s "$signal" -- $left
  # What is left of a group after that is zombies, which are for the machine to reap.
  [ "$signal" != KILL ] || groups=
  sleep ${WAIT_SECONDS}
done
[ -z "$FOLDER" ] || rm -rf "$FOLDER" || {
  find "$FOLDER" -type d ! -perm -700 -exec chmod u+rwx {} ';'
  rm -rf "$FOLDER"
}`;

/** Through the environment, so that a careless `pkill -f` finds nothing to match. */
const EVAL = ["-c", 'eval "$SCRIPT"'];

/**
 * A process that waits for its input to end, as it does when we die, even by SIGKILL. It then
 * ends the groups that it last heard of, and whatever has the mark: by SIGTERM, then by SIGKILL.
 */
export class Lifeline {
  /** Gives the signal that ended it, if somebody killed it. */
  readonly ended: Promise<string | undefined>;
  readonly #process: Subprocess;

  constructor(ownership: Ownership) {
    const env = environment(END_ALL, ownership);
    this.#process = spawn(["/bin/sh", ...EVAL], { env, stdio: ["pipe", "ignore", "ignore"] });
    this.ended = this.#process.then(({ signal }) => signal);
  }

  tell(groups: Iterable<Group>): void {
    const words = [...groups].map(({ id, leaderExited }) => `${id}:${leaderExited ? "exited" : "running"}`);
    if (this.#process.stdin?.writable) this.#process.stdin.write(`${words.join(" ")}\n`);
  }

  async cut(): Promise<void> {
    this.#process.stdin?.end();
    await this.ended;
  }
}

export async function endProcesses(ownership: Ownership, groups: Group[] = []): Promise<void> {
  const lifeline = new Lifeline(ownership);
  lifeline.tell(groups);
  await lifeline.cut();
}

/** In doubt, true. */
export function anyMarked(mark: string): boolean {
  // Every round asks, and the script takes five processes.
  if (existsSync("/proc/self/environ"))
    return readdirSync("/proc").some(
      (name) => Number(name) > 0 && Number(name) !== process.pid && hasMark(name, mark),
    );
  const env = environment(`${MARKED}\nmarked`, { mark });
  const options = { cwd: "/", env, extendEnv: false, stdio: "ignore", reject: false } as const;
  return execaSync("/bin/sh", EVAL, options).exitCode !== 1;
}

/** Whether the group was there to be signalled. */
export function signalGroup({ id }: Group, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-id, signal);
  } catch {
    return false;
  }
}

function hasMark(pid: string, mark: string): boolean {
  try {
    return `\0${readFileSync(`/proc/${pid}/environ`, "latin1")}`.includes(`\0${mark}`);
  } catch (error) {
    // It has ended, or is somebody else's.
    return !/^(ENOENT|ESRCH|EACCES|EPERM)$/.test(codeOf(error) ?? "");
  }
}

function environment(
  script: string,
  { mark, folder = "", graceSeconds = 0.2 }: Ownership,
): NodeJS.ProcessEnv {
  // Signal 0 does nothing, so each is one wait.
  const WAITS = "0 ".repeat(Math.round(graceSeconds / WAIT_SECONDS));
  return { PATH: `/usr/bin:/bin:${process.env.PATH}`, WAITS, SCRIPT: script, MARK: mark, FOLDER: folder };
}
