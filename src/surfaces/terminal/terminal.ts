import { constants, homedir } from "node:os";
import { build } from "../../util/build.ts";
import { learnWorkspaceSecrets } from "../../util/env-files.ts";
import { fit } from "../text/fit.ts";
import { type Line, line } from "../text/line.ts";
import { SPIN_MS } from "./draw/activity.ts";
import { colors, safe } from "./draw/rows.ts";
import { Declined } from "./first-start/ask.ts";
import { settleModel } from "./first-start/set-up.ts";
import { Prompt } from "./prompt.ts";
import { Screen } from "./screen.tsx";
import { Session, type Terms } from "./session.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGALRM", "SIGUSR2"] as const;
const WELCOME = [
  line("Talk with the agent, or give it a /goal: it then works until your checks pass.", "quiet"),
];
const TO_CONTINUE = line("To go on with this conversation: untildone --continue", "quiet");

/** Runs the terminal until the user leaves. Gives the exit code, and the words to part with. */
export async function openTerminal(terms: Terms): Promise<{ code: number; lines: Line[] }> {
  learnWorkspaceSecrets(terms.here);
  const screen = new Screen();
  let quit: (code: number) => void = () => {};
  const left = new Promise<number>((resolve) => {
    quit = resolve;
  });
  const session = new Session(screen, terms, () => quit(0));
  const stopListening = quitOnSignals(screen, quit);
  const spinning = setInterval(() => session.isBusy && screen.redraw(), SPIN_MS);

  let code: number;
  try {
    code = await Promise.race([left, begin(screen, session, terms.here).then(() => left)]);
  } catch (error) {
    if (!(error instanceof Declined)) throw error;
    return {
      code: 0,
      lines: [line("Left before a model was ready. To name one: untildone --model PROVIDER/NAME")],
    };
  } finally {
    clearInterval(spinning);
    stopListening();
    screen.close();
  }
  const lines = await session.chat.close();
  const isTalkLeft = lines.length === 0 && session.chat.conversation.hasBegun;
  return { code, lines: [line(""), ...(isTalkLeft ? [TO_CONTINUE] : lines)] };
}

async function begin(screen: Screen, session: Session, here: string): Promise<void> {
  const folder = `${here}/`.startsWith(`${homedir()}/`) ? `~${here.slice(homedir().length)}` : here;
  screen.print((width) => [
    fit(`${colors.bold("untildone")} ${colors.dim(`${build.version} · ${safe(folder)}`)}`, width),
  ]);
  // A run at work has its own model and key, and watching it needs neither.
  await session.open();
  if (!session.chat.isWorking) {
    await settleModel(screen, here, session.chat.terms.settings);
    await session.readSettings();
  }
  if (!session.view) session.transcript.tell(WELCOME);
  screen.show(new Prompt(screen, session, here));
}

/** Gives what undoes it, so that a second signal ends a farewell that hangs. */
function quitOnSignals(screen: Screen, quit: (code: number) => void): () => void {
  const onSignal = (signal: NodeJS.Signals): void => {
    // While an editor has the terminal, its keys signal us too.
    if (screen.isLent && (signal === "SIGINT" || signal === "SIGQUIT")) return;
    quit(128 + constants.signals[signal]);
  };
  const onHangUp = (): void => onSignal("SIGHUP");
  for (const signal of SIGNALS) process.on(signal, onSignal);
  process.stdin.on("end", onHangUp).on("error", onHangUp);
  return () => {
    for (const signal of SIGNALS) process.off(signal, onSignal);
  };
}
