import { basename } from "node:path";
import * as z from "zod";
import type { Warn } from "../../store/warn.ts";
import { UsageError } from "../../util/errors.ts";
import { oneLine } from "../../util/format.ts";
import { Prose, parseMarkdown, Switch } from "../markdown.ts";
import { nameIn, orWarn, type Source, shownPath } from "../source.ts";

export interface Skill {
  name: string;
  description: string;
  body: string;
  source: Source;
  folder: string;
  /** Whether the model may pick it, and whether the user may call it as a slash command. */
  isForModel: boolean;
  isForUser: boolean;
  hint: string;
}

const MAX_DESCRIPTION = 1024;

/** `allowed-tools`, `hooks` and `model` are not here: a skill grants nothing, and runs nothing. */
const Matter = z.object({
  name: Prose.max(64, "use at most 64 characters").optional(),
  description: Prose.default(""),
  when_to_use: Prose.default(""),
  "argument-hint": Prose.default(""),
  "disable-model-invocation": Switch.default(false),
  "user-invocable": Switch.default(true),
});

export function parseSkill(
  { source, path, folder }: { source: Source; path: string; folder: string },
  text: string,
  warn: Warn,
): Skill | undefined {
  const file = shownPath(source, path);
  return orWarn(warn, () => {
    const { matter, body } = parseMarkdown(text, Matter, file);
    const isForModel = !matter["disable-model-invocation"];
    if (isForModel && matter.description === "") {
      throw new UsageError(
        `${file}:1: a skill needs a description. Begin the file with the three lines "---", "description: when to use it" and "---".`,
      );
    }
    return {
      name: nameIn(source, matter.name || basename(folder)),
      description: oneLine(`${matter.description} ${matter.when_to_use}`, MAX_DESCRIPTION),
      body: withFolders(body, source, folder),
      source,
      folder,
      isForModel,
      isForUser: matter["user-invocable"],
      hint: oneLine(matter["argument-hint"]),
    };
  });
}

/** A text written for Claude Code, with its variables filled in. What that would run unasked is left to the model. */
export function withFolders(body: string, source: Source, folder: string): string {
  return body
    .replace(/\$\{CLAUDE_(SKILL_DIR|PLUGIN_ROOT)\}/g, (_, name) =>
      name === "SKILL_DIR" ? folder : source.root,
    )
    .replace(/(?<=^|\s)!(`[^`\n]+`)/g, "(run $1 to see this)");
}
