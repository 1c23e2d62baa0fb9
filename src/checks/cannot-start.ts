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

/** A program that is not on the PATH, or a mistake in the command line itself. */
const NOT_THE_PROJECTS = /command not found|no such command|syntax error|unexpected EOF/;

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

/**
 * Why a check did not even start, if it did not and no work on the code would fix that. In a new project, the work
 * may well bring the script, manifest or module that is missing.
 */
export function whyCannotStart(
  exitCode: number | null,
  output: string,
  isNewProject = false,
): string | undefined {
  if (exitCode === 0) return undefined;
  const sign =
    exitCode === NOT_FOUND || exitCode === NOT_EXECUTABLE
      ? (/^.*(not found|No such file|Permission denied|Is a directory).*/m.exec(output)?.[0] ??
        `exit code ${exitCode}`)
      : SIGNS.map((pattern) => pattern.exec(output)?.[0]).find(Boolean);
  return sign && (!isNewProject || NOT_THE_PROJECTS.test(sign)) ? oneLine(sign, 200) : undefined;
}
