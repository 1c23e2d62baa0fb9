import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import * as z from "zod";
import { jsonIn } from "../../../extensions/json.ts";
import { codexFolder } from "../../../extensions/place.ts";
import type { Usage } from "../../../schema/events/conversation.ts";
import { Tokens } from "../stream.ts";

const TAIL_BYTES = 512 * 1024;

/** Always the total of a session. */
export const CodexUsage = z
  .object({
    input_tokens: Tokens,
    cached_input_tokens: Tokens,
    cache_write_input_tokens: Tokens,
    output_tokens: Tokens,
    reasoning_output_tokens: Tokens,
  })
  .transform(
    (usage): Usage => ({
      input: usage.input_tokens,
      cached: usage.cached_input_tokens,
      cache_write: usage.cache_write_input_tokens,
      output: usage.output_tokens,
      reasoning: usage.reasoning_output_tokens,
      estimated: false,
    }),
  );

const Count = z.object({ payload: z.object({ info: z.object({ total_token_usage: CodexUsage }) }) });

let found: { session: string; file: string } | undefined;

/**
 * Codex's stream gives usage only when a turn completes, which is too late for a budget. Its own record of
 * the session has a count after every request. That file is not documented, so the run can do without it.
 */
export function usageOnDisk(session: string): Usage | undefined {
  try {
    if (found?.session !== session) {
      const cwd = join(codexFolder(), "sessions");
      const [file] = globSync(`*/*/*/*-${session}.jsonl`, { cwd, absolute: true });
      found = file === undefined ? undefined : { session, file };
    }
    const counts = (found ? tailOf(found.file) : "")
      .split("\n")
      .filter((line) => line.includes('"token_count"'));
    return counts
      .flatMap((line) => Count.safeParse(jsonIn(line)).data?.payload.info.total_token_usage ?? [])
      .at(-1);
  } catch {
    return undefined;
  }
}

function tailOf(path: string): string {
  const file = openSync(path, "r");
  try {
    const tail = Buffer.alloc(TAIL_BYTES);
    const length = readSync(file, tail, { position: Math.max(0, fstatSync(file).size - TAIL_BYTES) });
    return tail.toString("utf8", 0, length);
  } finally {
    closeSync(file);
  }
}
