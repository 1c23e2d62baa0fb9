import { findConversation } from "../../../client/index.ts";
import { UsageError } from "../../../util/errors.ts";
import { readFlags } from "../../flags/read.ts";
import { isLively } from "../../text/line.ts";
import type { Invocation } from "../action.ts";
import { print } from "../print.ts";

/** Ink reads these as it loads: it would draw nothing until the end, or look for a debugger. */
const MISLEADING = ["CI", "CONTINUOUS_INTEGRATION", "DEV"];

const NO_TERMINAL = `This is not an interactive terminal. Use one of:
  untildone run "make all tests pass"    pursue a goal
  untildone exec "explain this project"  one task, with no checks
  untildone --help                       every command`;

export async function terminal({ here, flags }: Invocation<{ continue?: boolean }>): Promise<never> {
  const conversation = flags.continue ? findConversation(here) : undefined;
  const terms = { here, conversation, ...readFlags(flags) };
  if (!process.stdin.isTTY || !isLively(process.stdout)) throw new UsageError(NO_TERMINAL);

  const hidden = Object.entries(process.env).filter(([name]) => MISLEADING.includes(name));
  for (const [name] of hidden) delete process.env[name];
  const { openTerminal } = await import("../../terminal/terminal.ts");
  Object.assign(process.env, Object.fromEntries(hidden));

  const { code, lines } = await openTerminal(terms);
  print(lines);
  // What was still under way, such as an editor or a report, has nobody to wait for it.
  process.exit(code);
}
