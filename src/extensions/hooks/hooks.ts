import type { Shell } from "../../process/shell.ts";
import type { Mode } from "../../schema/settings/permission.ts";
import type { Journal } from "../../store/journal.ts";
import type { Warn } from "../../store/warn.ts";
import { oneLine } from "../../util/format.ts";
import { maskSecrets } from "../../util/masking.ts";
import type { ChangeTracker } from "../../workspace/tracking/tracker.ts";
import type { Declaration } from "../declared.ts";
import type { Answer, Hook, HookEvent, Occasion } from "./hook.ts";

const MAX_WARNINGS = 20;
const MODES: Record<Mode, string> = {
  "read-only": "plan",
  ask: "default",
  "auto-edit": "acceptEdits",
  auto: "bypassPermissions",
};
/** Where stopping is what happens anyway, `"continue": false` only withdraws that hook's own objection. */
const ENDINGS: readonly HookEvent[] = ["Stop", "SubagentStop", "SessionEnd"];

interface Host {
  journal: Journal;
  shell: Shell;
  tracker: Pick<ChangeTracker, "during">;
  /** Pauses the run, and throws. */
  halt(reason: string): never;
}

/** The hooks of one process of a run. With none, it loads no more code and starts nothing. */
export class Hooks {
  #all: readonly Hook[] = [];
  readonly #warned = new Set<string>();

  constructor(
    private readonly declared: readonly Declaration[],
    private readonly run: Host,
  ) {}

  get declarations(): Declaration[] {
    return [...new Set(this.#all.map(({ declaration }) => declaration))];
  }

  has(event: HookEvent): boolean {
    return this.#all.some((hook) => hook.event === event);
  }

  async load(warn: Warn): Promise<void> {
    const { state } = this.run.journal;
    if (this.declared.length > 0) this.#all = (await import("./read.ts")).hooksOf(this.declared, state, warn);
    const files = this.declarations.map(({ name }) => name);
    const lost = state.hookFiles.find((file) => !files.includes(file));
    // Nobody decided that a crashed run goes on, and the model may be why the file is not as it was.
    if (lost && state.after === "crashed") this.#distrust(lost);
    if (lost) this.#warn(`The hooks of ${lost} no longer run.`);
    if (files.join() !== state.hookFiles.join()) this.run.journal.record({ type: "hooks.loaded", files });
  }

  /** Runs the hooks that fit, one after the other, and joins their answers. */
  async fire(occasion: Occasion, signal: AbortSignal): Promise<Answer> {
    if (!this.has(occasion.event)) return {};
    const [{ fits }, { runHook }] = await Promise.all([import("./match.ts"), import("./run.ts")]);
    const { journal, shell, tracker } = this.run;
    const { workspace } = journal.state;
    const answers = new Map<string, Answer>();
    for (const hook of this.#all) {
      const { event, line, declaration } = hook;
      const key = declaration.source.kind === "plugin" ? `${declaration.name} ${line}` : line;
      if (answers.has(key) || !(await fits(hook, occasion, workspace))) continue;
      if (!declaration.isUnchanged()) {
        if (event !== "SessionEnd") this.#distrust(declaration.name);
        this.#warn(
          `${declaration.name}, or what it starts, has changed, so its SessionEnd hook was not run.`,
        );
        continue;
      }
      journal.record({ type: "hook.started", event, command: oneLine(maskSecrets(line), 200) });
      const answer = await tracker.during("command", () =>
        runHook(hook, this.#inputFor(occasion), { shell, workspace, signal }),
      );
      if (answer.warning) this.#warn(answer.warning);
      answers.set(key, answer.halt && ENDINGS.includes(event) ? {} : answer);
    }
    const joined = join([...answers.values()]);
    return joined.halt ? this.run.halt(`A hook paused the run: ${oneLine(joined.halt, 300)}`) : joined;
  }

  #inputFor({ event, fields }: Occasion): object {
    const { id, workspace, settings } = this.run.journal.state;
    return {
      session_id: id,
      transcript_path: this.run.journal.folder.journal,
      cwd: workspace,
      permission_mode: MODES[settings.mode ?? "auto"],
      hook_event_name: event,
      ...fields,
    };
  }

  /** To go on without the hook would let the model take away its own guard. */
  #distrust(file: string): never {
    return this.run.halt(
      `${file}, or a script that it starts, changed during the run, so its hooks cannot run. Read the change. To keep the hooks, undo it or type \`untildone trust\`, and then resume.`,
    );
  }

  #warn(message: string): void {
    if (this.#warned.has(message) || this.#warned.size >= MAX_WARNINGS) return;
    this.#warned.add(message);
    this.run.journal.record({ type: "run.warned", message });
  }
}

function join(answers: Answer[]): Answer {
  const all = (field: "objection" | "context" | "halt"): string | undefined =>
    answers.flatMap((answer) => answer[field] ?? []).join("\n\n") || undefined;
  return {
    objection: all("objection"),
    context: all("context"),
    halt: all("halt"),
    ask: answers.some(({ ask }) => ask),
    input: answers.findLast(({ input }) => input)?.input,
  };
}
