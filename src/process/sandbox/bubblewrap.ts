import { closeSync, openSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { messageOf, unlessMissing } from "../../util/errors.ts";
import { oneLine, shellWord } from "../../util/format.ts";
import { spawn } from "../../util/spawn.ts";
import { BASH_C, type Launch } from "../command.ts";
import type { Backend, TempFolders, View } from "./backend.ts";
import { identityOf, mountArguments, PRIVATE_FOLDERS, readOnlyTable } from "./mounts.ts";
import { NamespaceHolder } from "./namespace-holder.ts";
import { isWithin, type Policy } from "./policy.ts";
import { findProgram, isWritable } from "./programs.ts";
import { type Rule, ruleFor } from "./rules.ts";

/** Each takes a mount, of which the kernel allows 100,000. */
const MAX_PROTECTED = 20_000;
/** The ordinary view, the hidden checks', and another agent's. */
const KEPT_VIEWS = 3;
const IS_ROOT = process.getuid?.() === 0;
const PACKAGES = {
  bwrap: "bubblewrap",
  nsenter: "util-linux",
  setpriv: "util-linux",
  mount: "mount",
};
/** The kernel kills all that is inside at once. A longer wait would only be for zombies, and would hold up a pause. */
const CLOSE_SECONDS = 0.2;
const NOT_ALLOWED = /namespace|uid map|RTM_NEWADDR|Operation not permitted/;
/** Closes every file that came from outside. nsenter's own way to change folder would open the one outside, too. */
const ENTER = `for f in /proc/self/fd/*; do ((\${f##*/} < 3)) || eval "exec \${f##*/}<&-"; done; cd -- "$0" && exec "$@"`;

interface BuiltView extends Pick<View, "protectedFiles"> {
  identity: string;
  /** Its user and mount namespaces, which live as long as these are open. */
  files: number[];
}

/**
 * The sandbox on Linux, in two layers. The outer one lasts for the run, and has its processes and its
 * network. Inside it, a view of the files is built whenever the rules change. A command only has to
 * enter the two, which takes the same short time however many mounts there are.
 */
export class Bubblewrap implements Backend {
  readonly privateFolders = PRIVATE_FOLDERS;
  /** Root cannot give files away in here, and tar would fail at trying. */
  readonly env: Record<string, string> = IS_ROOT ? { TAR_OPTIONS: "--no-same-owner" } : {};
  readonly #programs: Record<keyof typeof PACKAGES, string>;
  #outer: { holder: NamespaceHolder; pid: string } | undefined;
  #views: BuiltView[] = [];
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly policy: Policy,
    private readonly folders: TempFolders,
    private readonly warn: (message: string) => void,
  ) {
    const find = (name: keyof typeof PACKAGES): string => {
      const path = findProgram(name, policy.writable);
      if (path) return path;
      throw new Error(
        `${name} was not found. Install it: sudo apt install ${PACKAGES[name]} (or dnf, or pacman)`,
      );
    };
    this.#programs = {
      bwrap: find("bwrap"),
      nsenter: find("nsenter"),
      setpriv: find("setpriv"),
      mount: find("mount"),
    };
  }

  get isOccupied(): boolean {
    const names = this.#outer?.holder.isAlive && unlessMissing(() => readdirSync(this.#innerProc));
    return (names || []).some((name) => Number(name) > 1);
  }

  async probe(view: View): Promise<void> {
    if ([this.folders.folder, this.policy.workspace].some((path) => isWithin("/dev", path)))
      throw new Error("it has a /dev of its own, so keep TMPDIR and the workspace out of /dev/shm.");
    try {
      await this.#build(view);
    } catch (error) {
      if (!NOT_ALLOWED.test(messageOf(error))) throw error;
      throw new Error(
        `${messageOf(error)}. This system or container does not allow user namespaces; docs/sandbox.md says how to allow them.`,
      );
    }
  }

  async enter(argv: Launch["argv"], cwd: string, view: View): Promise<Launch> {
    const built = this.#queue.then(() => this.#find(view) ?? this.#build(view));
    this.#queue = built.catch(() => {});
    const { files } = await built;
    const { nsenter, setpriv } = this.#programs;
    return {
      files,
      argv: [
        ...this.#intoOuter("--ipc", ...(this.policy.network ? [] : ["--net"])),
        ...[nsenter, "--user=/proc/self/fd/3", "--mount=/proc/self/fd/4", "--preserve-credentials"],
        ...[setpriv, "--no-new-privs", ...(IS_ROOT ? ["--bounding-set=-all", "--inh-caps=-all"] : [])],
        ...[...BASH_C, ENTER, cwd, ...argv],
      ],
    };
  }

  async close(): Promise<void> {
    this.#keepViews(0);
    const outer = this.#outer;
    this.#outer = undefined;
    await outer?.holder.end(CLOSE_SECONDS);
  }

  #find({ rules, protectedFiles }: View): BuiltView | undefined {
    if (!this.#outer?.holder.isAlive) return undefined;
    const identity = identityOf(rules);
    return this.#views.find((view) => view.identity === identity && view.protectedFiles === protectedFiles);
  }

  async #build({ rules, protectedFiles }: View): Promise<BuiltView> {
    if (!this.#outer?.holder.isAlive) await this.#startOuter();
    const identity = identityOf(rules);
    const holder = await NamespaceHolder.start(
      [
        ...this.#intoOuter("--mount"),
        ...[this.#programs.bwrap, "--unshare-user", "--cap-drop", "ALL"],
        ...["--uid", String(process.getuid?.()), "--gid", String(process.getgid?.())],
        ...mountArguments(rules, this.folders.folder),
      ],
      stillWritable(this.policy.workspace, rules),
    );
    try {
      const namespaces = join(this.#innerProc, holder.pid, "ns");
      await this.#protect(protectedFiles, `/proc/${holder.pid}/ns/mnt`);
      const files = ["user", "mnt"].map((kind) => openSync(join(namespaces, kind), "r"));
      this.#keepViews(KEPT_VIEWS - 1);
      const view = { identity, protectedFiles, files };
      this.#views.unshift(view);
      return view;
    } finally {
      await holder.end();
    }
  }

  /** We are root in it, so that views can be mounted. Each view maps that back to the real user. */
  async #startOuter(): Promise<void> {
    this.#keepViews(0);
    const holder = await NamespaceHolder.start([
      this.#programs.bwrap,
      ...["--unshare-user", "--uid", "0", "--gid", "0", "--unshare-pid", "--as-pid-1", "--unshare-ipc"],
      ...(this.policy.network ? [] : ["--unshare-net"]),
      ...["--dev-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--info-fd", "3"],
    ]);
    this.#outer = { holder, pid: /"child-pid": (\d+)/.exec(holder.report)?.[1] ?? "unknown" };
  }

  /** The verify still puts back what a command changes, so a failure here need not end the run. */
  async #protect(files: ReadonlySet<string>, namespace: string): Promise<void> {
    if (files.size === 0) return;
    if (files.size > MAX_PROTECTED)
      this.warn(
        `The sandbox keeps only the first ${MAX_PROTECTED} of ${files.size} protected files read-only.`,
      );
    const table = join(this.folders.folder, "protected");
    writeFileSync(table, readOnlyTable([...files].slice(0, MAX_PROTECTED)));
    const { nsenter, mount } = this.#programs;
    const argv = this.#intoOuter("--mount", nsenter, `--mount=${namespace}`, mount);
    const options = ["--all", "--no-mtab", "--no-canonicalize", "--fstab", "/proc/self/fd/0"];
    const stdin = openSync(table, "r");
    const mounting = spawn([...argv, ...options], { env: {}, stdio: [stdin, "ignore", "pipe"] });
    closeSync(stdin);
    const [{ exitCode }, stderr] = await Promise.all([mounting, text(mounting.stderr)]);
    if (exitCode !== 0)
      this.warn(`The sandbox could not make every protected file read-only: ${oneLine(stderr, 200)}`);
  }

  #intoOuter(...more: string[]): Launch["argv"] {
    const target = `--target=${this.#outer?.pid}`;
    return [this.#programs.nsenter, target, "--user", "--pid", "--preserve-credentials", ...more];
  }

  get #innerProc(): string {
    return `/proc/${this.#outer?.pid}/root/proc`;
  }

  #keepViews(count: number): void {
    for (const file of this.#views.splice(count).flatMap(({ files }) => files)) closeSync(file);
  }
}

/** Inside, root has no more rights than a file's mode gives it. */
function stillWritable(workspace: string, rules: readonly Rule[]): string {
  if (!IS_ROOT || ruleFor(rules, workspace)?.access !== "write" || !isWritable(workspace)) return ":";
  const why = `${workspace} belongs to another user, so root could not write to it inside. Run untildone as its owner.`;
  return `{ test -w ${shellWord(workspace)} || ! echo ${shellWord(why)} >&2; }`;
}
