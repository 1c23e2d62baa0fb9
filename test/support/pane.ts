import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { shellWord } from "../../src/util/format.ts";
import { CLI } from "./command.ts";

const PATIENCE_MS = 60_000;

/** A real pseudo-terminal with a shell in it, on a tmux server of its own. */
export async function openPane({ home, dir, env }, { columns = 80, rows = 24 } = {}) {
  const run = (args, options) =>
    execa("tmux", ["-u", "-S", join(home, "tmux"), "-f", "/dev/null", ...args.map(String)], {
      cwd: dir,
      env: { ...env, LC_ALL: "C.UTF-8", HISTFILE: "" },
      extendEnv: false,
      reject: false,
      ...options,
    });
  const tmux = async (...args) => (await run(args)).stdout;
  await tmux(
    "new-session",
    "-d",
    "-x",
    columns,
    "-y",
    rows,
    "env",
    "PS1=$ ",
    "bash",
    "--norc",
    "--noediting",
  );

  const pane = {
    tmux,
    screen: () => tmux("capture-pane", "-p"),
    /** With what has scrolled away. */
    everything: () => tmux("capture-pane", "-p", "-S", "-"),
    /** One of tmux's formats, such as `cursor_x`. */
    state: (name) => tmux("display-message", "-p", `#{${name}}`),
    press: (...keys) => tmux("send-keys", ...keys),
    type: (text) => tmux("send-keys", "-l", "--", text),
    async send(text) {
      await pane.type(text);
      await pane.press("Enter");
    },
    async paste(text) {
      await run(["load-buffer", "-"], { input: text });
      await tmux("paste-buffer", "-p");
    },
    /** Types the built command at the shell. */
    start: (...args) => pane.send([process.execPath, CLI, ...args].map(shellWord).join(" ")),
    /** Waits until the screen holds this text or matches this pattern, and gives the screen. */
    async sees(wanted) {
      for (const end = Date.now() + PATIENCE_MS; ; await sleep(50)) {
        const screen = await pane.screen();
        if (typeof wanted === "string" ? screen.includes(wanted) : wanted.test(screen)) return screen;
        if (Date.now() > end) throw new Error(`The screen never showed ${wanted}. It shows:\n${screen}`);
      }
    },
    close: () => tmux("kill-server"),
  };
  await pane.sees(/^\$/);
  return pane;
}
