import { relative } from "node:path";
import picomatch from "picomatch";
import * as z from "zod";
import type { Warn } from "../../store/warn.ts";
import { listOf } from "../../util/validate.ts";
import { Prose, parseMarkdown } from "../markdown.ts";
import { orWarn } from "../source.ts";
import type { Instructions } from "./find.ts";

/** A file of `.claude/rules`. One that names paths waits until the model works on such a file. */
export interface Rule extends Instructions {
  appliesTo?(path: string): boolean;
}

const Matter = z.object({ paths: listOf(Prose).optional() });
const COMMA_OUTSIDE_BRACES = /\s*,\s*(?![^{]*\})/;

/** Its `paths` are globs from `base`. */
export function parseRule({ base, ...file }: Instructions & { base: string }, warn: Warn): Rule | undefined {
  const parsed = orWarn(warn, () => parseMarkdown(file.text, Matter, file.name));
  if (!parsed?.body) return undefined;
  const rule = { ...file, text: parsed.body };
  const globs = (parsed.matter.paths ?? [])
    .flatMap((list) => list.split(COMMA_OUTSIDE_BRACES))
    .filter(Boolean);
  if (globs.length === 0) return rule;
  const matches = picomatch(globs, { dot: true });
  return { ...rule, appliesTo: (path) => matches(relative(base, path)) };
}
