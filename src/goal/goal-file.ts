import { UsageError } from "../config/errors.ts";
import { readTypedFile } from "../config/typed-file.ts";
import { parseYaml } from "../config/yaml-document.ts";
import { GoalSpec } from "./spec.ts";

export interface GoalFile {
  objective: string;
  spec: GoalSpec;
}

const FENCE = /^(-{3,}|[—–]-*)\s*$/;
const CODE_FENCE = /^(```|~~~)/;
const KNOWN_KEY = /^\s*(checks?|budget|setup|protect|allow.?edit|known.?flaky)\s*:/i;

export function readGoalFile(path: string, shownAs = path): GoalFile {
  return parseGoalFile(readTypedFile(path, shownAs), shownAs);
}

export function parseGoalFile(text: string, file: string): GoalFile {
  const lines = text.split("\n");
  const fences = findFences(lines, file);
  const body = fences ? lines.toSpliced(fences.open, fences.close - fences.open + 1) : lines;
  const objective = body.join("\n").trim();
  const matter = fences ? lines.slice(fences.open + 1, fences.close).join("\n") : "";
  const spec = parseYaml(matter, GoalSpec, { file, firstLine: (fences?.open ?? 0) + 2 });
  if (objective === "") {
    throw new UsageError(`${file} has no objective. Say what you want in a sentence below the front matter.`);
  }
  return { objective, spec };
}

/** Front matter opens the file, or follows a title if its keys show that it is no horizontal rule. */
function findFences(lines: string[], file: string): { open: number; close: number } | undefined {
  const firstText = lines.findIndex((line) => line.trim() !== "");
  const open = lines.findIndex((line) => FENCE.test(line));
  const close = lines.findIndex((line, index) => index > open && (FENCE.test(line) || line === "..."));
  const inside = lines.slice(open + 1, close < 0 ? undefined : close);
  // A code block that opens the file was pasted with the goal. One further down is an example in it.
  const isExample = lines.slice(firstText + 1, open).filter((line) => CODE_FENCE.test(line)).length % 2 === 1;

  if (open >= 0 && !isExample && (open === firstText || inside.some((line) => KNOWN_KEY.test(line)))) {
    if (close >= 0) return { open, close };
    throw new UsageError(`${file}:${open + 1}: the front matter is never closed. End it with a line of ---.`);
  }
  // Taken for prose, these keys would silently leave the goal with other checks than its author meant.
  if (KNOWN_KEY.test(lines[firstText] ?? "")) {
    throw new UsageError(`${file}:${firstText + 1}: front matter needs a line of --- above it and below it.`);
  }
  return undefined;
}
