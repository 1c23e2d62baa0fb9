import { statSync } from "node:fs";
import { resolve } from "node:path";
import { UsageError } from "../../util/errors.ts";
import { shellWord } from "../../util/format.ts";

/** `text` is what a goal file would hold, and `issue` the number or URL of one on GitHub. */
export type GoalSource =
  { objective: string } | { file: string } | { ready: string } | { text: string } | { issue: string };

const PROSE_FILE = /\.(md|markdown|txt|text|rst|adoc|org)$/i;

/** Whether the name is that of a file of prose, and so could be a goal file's. */
export function isProseFile(name: string): boolean {
  return PROSE_FILE.test(name);
}

/** Unlike an objective that ends in a file's name, such as "rewrite README.md". */
export function namesGoalFile(typed: string): boolean {
  return isProseFile(typed) && /^\S+$|^[.~]*\//.test(typed);
}

/** What a person means by these words: a goal file, or an objective. A file's name alone is never an objective. */
export function goalSourceOf(here: string, typed: string): GoalSource {
  if (isFile(resolve(here, typed))) {
    if (isProseFile(typed)) return { file: typed };
    throw new UsageError(
      `${typed} is a file, but a goal file's name ends in .md or .txt. Rename it, or say what you want, such as "do what ${typed} describes".`,
    );
  }
  if (!namesGoalFile(typed)) return { objective: typed };
  throw new UsageError(`${typed} does not exist. To write it: untildone init ${shellWord(typed)}`);
}

/** An objective may be anything that is no path: too long, or with a slash after a file's name. */
function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
