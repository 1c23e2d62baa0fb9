import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { starterGoal } from "../../../client/project/starter-goal.ts";
import { isProseFile } from "../../../schema/goal/source.ts";
import { UsageError } from "../../../util/errors.ts";
import { shellWord } from "../../../util/format.ts";
import { line } from "../../text/line.ts";
import type { Invocation } from "../action.ts";
import { print, printJson } from "../print.ts";
import { writeNamedFile } from "../write-file.ts";

export function init({ here, args: [file = "GOAL.md"], flags }: Invocation): void {
  const path = resolve(here, file);
  if (!isProseFile(file))
    throw new UsageError(`A goal file's name ends in .md: untildone init ${shellWord(`${file}.md`)}`);
  if (existsSync(path))
    throw new UsageError(`${file} already exists. Edit it, or name another: untildone init OTHER.md`);
  const { text, tests } = starterGoal(here);
  writeNamedFile(path, text, "wx");
  if (flags.json) printJson({ file: path, checks: tests ? [tests] : [] });
  else {
    print([
      line(
        tests
          ? `Wrote ${file}, with the check: ${tests}`
          : `Wrote ${file}. No test command was found, so add yours under "checks".`,
      ),
      line(`Say in it what you want, then: untildone run ${shellWord(file)}`),
    ]);
  }
}
