import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import * as z from "zod";
import { jsonIn } from "../../extensions/json.ts";
import type { CommandResult } from "../../process/command.ts";
import type { Program } from "../../process/program.ts";
import { shellWord } from "../../util/format.ts";
import { AgentFailure } from "./program.ts";

const LAST_LINES = 5;

/** A message's content, whether text or a list of parts, as text. */
export const Text = z
  .union([
    z.string(),
    z
      .array(z.object({ text: z.string().optional() }))
      .transform((parts) => parts.flatMap(({ text }) => text ?? []).join("\n")),
  ])
  .catch("");

export const Tokens = z.number().nonnegative().catch(0);

/** A pair is an option and its value, and is left out if it has none. */
export function commandLine(...words: (string | readonly [string, string | undefined])[]): string {
  return words
    .flatMap((word) => (typeof word === "string" ? word : word[1] === undefined ? [] : [word[0], word[1]]))
    .map(shellWord)
    .join(" ");
}

/**
 * Reads a program that prints one JSON event a line, until it ends. Lines that are not
 * of this `schema` are passed over, since these programs add kinds of event with every release.
 */
export async function readEvents<Event>(
  program: Program,
  schema: z.ZodType<Event>,
  onEvent: (event: Event) => void,
): Promise<CommandResult> {
  let complaints = "";
  program.stderr.setEncoding("utf8").on("data", (text) => {
    complaints = (complaints + text).slice(-4000);
  });
  for await (const text of linesOf(program.stdout)) {
    const { success, data } = schema.safeParse(jsonIn(text));
    if (success) onEvent(data);
  }
  return { ...(await program.ended), output: complaints };
}

/** For a program that ended without a reply, and did not say why in an event. */
export function failureOf({ exitCode, signal, output, blocked }: CommandResult): AgentFailure {
  const how = exitCode === null ? `It was ended by ${signal}` : `It exited with code ${exitCode}`;
  const words = stripVTControlCharacters(output).trim().split("\n").slice(-LAST_LINES).join("\n");
  return new AgentFailure(
    [words ? `${how}: ${words.slice(-1000)}` : `${how}.`, blocked ?? []].flat().join("\n"),
    {
      exitCode,
    },
  );
}

/** Not readline, which also splits at U+2028, and so inside a JSON string. */
async function* linesOf(stream: Readable): AsyncGenerator<string> {
  let rest = "";
  for await (const chunk of stream.setEncoding("utf8")) {
    const lines: string[] = chunk.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    yield* lines;
  }
  yield rest;
}
