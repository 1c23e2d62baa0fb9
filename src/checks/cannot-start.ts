import type { Check } from "../schema/goal/goal.ts";
import { UsageError } from "../util/errors.ts";
import { oneLine } from "../util/format.ts";
import { RUNNERS } from "./runners/list.ts";

const NOT_EXECUTABLE = 126;
const NOT_FOUND = 127;

/** What launchers print when the thing that they were asked to launch is not there. */
const SIGNS = [
  ...RUNNERS.flatMap(({ cannotStart = [] }) => cannotStart),
  /^\S*bash: -c: line \d+: (syntax error|unexpected EOF).*/m,
];

export class CannotStart extends UsageError {
  constructor(
    readonly check: Pick<Check, "name" | "hidden">,
    readonly why: string,
  ) {
    super(
      `The check "${check.name}" cannot start: ${why}\nInstall what it needs, or give another: --verify "COMMAND"`,
    );
  }
}

/** Why a check did not so much as start, if it did not. No work on the code would fix that. */
export function whyCannotStart(exitCode: number | null, output: string): string | undefined {
  if (exitCode === 0) return undefined;
  const sign =
    exitCode === NOT_FOUND || exitCode === NOT_EXECUTABLE
      ? (/^.*(not found|No such file|Permission denied|Is a directory).*/m.exec(output)?.[0] ??
        `exit code ${exitCode}`)
      : SIGNS.map((pattern) => pattern.exec(output)?.[0]).find(Boolean);
  return sign && oneLine(sign, 200);
}
