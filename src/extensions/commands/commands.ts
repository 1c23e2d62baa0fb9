import { basename, dirname, relative, sep } from "node:path";
import * as z from "zod";
import type { Warn } from "../../store/warn.ts";
import { UsageError } from "../../util/errors.ts";
import { oneLine } from "../../util/format.ts";
import { Prose, parseMarkdown } from "../markdown.ts";
import { type Skill, withFolders } from "../skills/skill-file.ts";
import { skillsOf } from "../skills/skills.ts";
import { firstOfEach, markdownAt, nameIn, orWarn, type Source, shownPath } from "../source.ts";
import { nearestFirst, sourcesOf } from "../sources.ts";
import { type ReadOptions, readReviewed } from "../trust/reviewed.ts";
import { withArguments } from "./arguments.ts";

/** A saved message. It is only ever text for the model: it cannot call one of our commands, or change a setting. */
export interface Command {
  /** Without the slash. */
  name: string;
  hint: string;
  description: string;
  expand(argument: string): string;
}

const Matter = z.object({ description: Prose.default(""), "argument-hint": Prose.default("") });

/** The Markdown commands, and the skills that a user may call by name. */
export async function commandsOf(sources: readonly Source[], reading: ReadOptions): Promise<Command[]> {
  const commands: Command[] = [];
  for (const source of nearestFirst(sources)) {
    const skills = (await skillsOf([source], reading)).filter(({ isForUser }) => isForUser);
    commands.push(
      ...source.commands.flatMap((place) => commandsAt(source, place, reading)),
      ...skills.map(ofSkill),
    );
  }
  return firstOfEach(commands);
}

/** What `/name arguments` stands for. Any other text, such as one that opens with a path, is itself. */
export async function expandCommand(workspace: string, typed: string, warn: Warn): Promise<string> {
  const [, name, argument = ""] = /^\/(\S+)\s*(.*)$/s.exec(typed) ?? [];
  const commands = await commandsOf(await sourcesOf({ workspace }), { warn });
  return commands.find((command) => command.name === name?.toLowerCase())?.expand(argument) ?? typed;
}

function commandsAt(source: Source, place: string, reading: ReadOptions): Command[] {
  return markdownAt(place).flatMap((path) => {
    const text = readReviewed(source, path, reading);
    const steps = (relative(place, path) || basename(path)).replace(/\.md$/i, "").split(sep);
    if (text === undefined) return [];
    return orWarn(reading.warn, () => parseCommand(source, path, text, nameIn(source, ...steps))) ?? [];
  });
}

function parseCommand(source: Source, path: string, text: string, name: string): Command {
  const file = shownPath(source, path);
  const { matter, body } = parseMarkdown(text, Matter, file);
  if (body === "") {
    const line = text.trimEnd().split("\n").length;
    throw new UsageError(`${file}:${line}: the command is empty. Write what /${name} should tell the model.`);
  }
  return {
    name,
    hint: oneLine(matter["argument-hint"]),
    description: oneLine(matter.description || body.replace(/^#+|\n.*/gs, "")),
    expand: (argument) => withArguments(withFolders(body, source, dirname(path)), argument),
  };
}

function ofSkill({ name, hint, description, body, folder }: Skill): Command {
  return {
    name,
    hint,
    description: oneLine(description),
    expand: (argument) =>
      `${withArguments(body, argument, { first: 0 })}\n\n[This is the skill "${name}", whose folder is ${folder}.]`,
  };
}
