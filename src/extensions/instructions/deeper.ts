import { existsSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { threadOf } from "../../schema/fold/threads.ts";
import { textAt } from "../../tools/permits/policy.ts";
import type { Remark } from "../../tools/pipeline.ts";
import type { ToolContext } from "../../tools/tool.ts";
import { maskSecrets } from "../../util/masking.ts";
import { isInside } from "../../workspace/paths.ts";
import { foldersDown, projectOwner } from "../place.ts";
import { isFolder } from "../source.ts";
import type { ReadOptions } from "../trust/reviewed.ts";
import { FOREIGN_FOLDERS, type Instructions, instructionsIn } from "./find.ts";
import type { Rule } from "./parse-rule.ts";
import { instructionTexts } from "./text.ts";

const WORD = /"([^"]+)"|'([^']+)'|([^\s"';&|<>()=]+)/g;
const MAX_WORDS = 100;
const MAX_PATH = 255;

/**
 * Adds a folder's instructions to the result of the first call that works there, so that the prompt grows only at
 * its end. The thread itself says what has been shown, so what a compaction drops comes back when it is next needed.
 */
export function deeperInstructions(
  origin: string,
  rules: readonly Rule[],
  bytes: number,
  reading: ReadOptions,
): Remark {
  const owner = projectOwner(origin);
  const byFolder = new Map<string, Instructions[]>();
  /** By thread and text, the call that has just been given it. Its result may not be in the thread yet. */
  const carriers = new Map<string, string>();

  const inFolder = (folder: string): Instructions[] => {
    const title = `Instructions for ${relative(origin, folder)}/`;
    const found =
      byFolder.get(folder) ?? instructionsIn(owner, folder, reading).map((file) => ({ ...file, title }));
    byFolder.set(folder, found);
    return found;
  };
  const isNew = (text: string, { recorder, thread, call }: ToolContext): boolean => {
    const { system, messages, open } = threadOf(recorder.state, thread);
    const key = `${thread} ${text.slice(0, text.indexOf("\n"))}`;
    if (open.some(({ id }) => id === carriers.get(key))) return false;
    if (system.includes(text) || messages.some((message) => message.text.includes(text))) return false;
    carriers.set(key, call);
    return true;
  };

  return (_tool, input, _result, context) => {
    const paths = pathsIn(input, context.workspace).map((path) => join(origin, path));
    const folders = new Set(paths.flatMap((path) => foldersTo(origin, path)));
    const files = [
      ...[...folders].filter(isFolder).flatMap(inFolder),
      ...rules.filter(({ appliesTo }) => appliesTo && paths.some(appliesTo)),
    ];
    return files
      .flatMap((file) => instructionTexts([file], bytes, reading.warn))
      .map(maskSecrets)
      .filter((text) => isNew(text, context))
      .join("\n\n");
  };
}

/** Relative to the workspace: a tool's `path`, and the words of its `command` that name something there. */
function pathsIn(input: unknown, workspace: string): string[] {
  const typed = [...(textAt(input, "command") ?? "").matchAll(WORD)]
    .slice(0, MAX_WORDS)
    .map((match) => match[1] ?? match[2] ?? match[0]);
  const words = [...new Set(typed)].filter(
    (word) => word.length <= MAX_PATH && existsSync(resolve(workspace, word)),
  );
  return [textAt(input, "path") ?? [], words]
    .flat()
    .map((path) => resolve(workspace, path))
    .filter((path) => isInside(workspace, path))
    .map((path) => relative(workspace, path));
}

function foldersTo(origin: string, path: string): string[] {
  const folders = foldersDown(origin, path).slice(1);
  const foreign = folders.findIndex((folder) => FOREIGN_FOLDERS.includes(basename(folder)));
  return foreign < 0 ? folders : folders.slice(0, foreign);
}
