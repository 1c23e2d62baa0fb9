import { realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { paragraphs } from "../../agent/template.ts";
import { deeperInstructions } from "../../extensions/instructions/deeper.ts";
import { type Instructions, startingInstructions } from "../../extensions/instructions/find.ts";
import { rulesOf } from "../../extensions/instructions/rules.ts";
import { instructionTexts } from "../../extensions/instructions/text.ts";
import { recall } from "../../extensions/memory/recall.ts";
import { originOf } from "../../extensions/place.ts";
import { skillListing } from "../../extensions/skills/listing.ts";
import type { Skill } from "../../extensions/skills/skill-file.ts";
import { skillsOf } from "../../extensions/skills/skills.ts";
import { skillTool } from "../../extensions/skills/tool.ts";
import { sourcesOf } from "../../extensions/sources.ts";
import type { ReadOptions } from "../../extensions/trust/reviewed.ts";
import type { RunContext } from "../../phases/context.ts";
import { fileGuardsOf } from "../../phases/permissions/permits.ts";
import { hiddenPaths } from "../../phases/permissions/sandbox-policy.ts";
import { bytesFor } from "../../schema/events/tokens.ts";
import type { Recorder } from "../../schema/fold/state.ts";
import { threadOf } from "../../schema/fold/threads.ts";
import type { Warn } from "../../store/warn.ts";
import { warnOnce } from "../../store/warn.ts";
import type { Remark } from "../../tools/pipeline.ts";
import type { Tool } from "../../tools/tool.ts";
import { isInside } from "../../workspace/paths.ts";

/** The user's and the project's instructions, skills and memory, at the three seams where they meet the loop. */
export interface Guidance {
  /** For the system text. */
  text: string;
  tools: Tool[];
  remarks: Remark[];
}

/** The most that each part gets of the prompt: in bytes, and as a share of a small window. */
const ROOM = {
  instructions: { bytes: 64_000, share: 0.2 },
  deeper: { bytes: 16_000, share: 0.1 },
  skills: { bytes: 16_000, share: 0.05 },
  lessons: { bytes: 6000, share: 0.03 },
};
type Room = (part: keyof typeof ROOM) => number;

/** A run in a worktree reads the folder that it was started in, which also has the files that git ignores. */
export async function guidanceOf(run: RunContext, windowTokens: number): Promise<Guidance> {
  const { journal, supplied } = run;
  const origin = originOf(journal.state);
  const tokens = Math.min(windowTokens, journal.state.settings.working_size ?? windowTokens);
  const room: Room = (part) => Math.min(ROOM[part].bytes, bytesFor(tokens * ROOM[part].share));
  const isFirst = journal.state.guidance === null && threadOf(journal.state).system === "";
  const reading = { warn: warnOnce(journal), isUnreadable: unreadable(run) };
  // A later process has nothing new to say of what the first has read.
  const atStart = isFirst ? reading : { ...reading, warn: () => {} };

  const rules = await rulesOf(origin, atStart);
  // Skills are written for the tools that a program's own replace.
  const wantsSkills = isFirst ? !supplied.tools : journal.state.guidance?.hasSkills;
  const sources = wantsSkills ? await sourcesOf({ workspace: origin }) : [];
  const skills = (await skillsOf(sources, atStart)).filter(({ isForModel }) => isForModel);
  if (isFirst) {
    const files = [...startingInstructions(origin, reading), ...rules.filter(({ appliesTo }) => !appliesTo)];
    load(journal, { files, skills }, room, reading.warn);
  }

  const { guidance } = journal.state;
  return {
    text: guidance?.text ?? "",
    tools: guidance?.hasSkills ? [skillTool(skills, reading)] : [],
    remarks: [deeperInstructions(origin, rules, room("deeper"), reading)],
  };
}

function load(
  recorder: Recorder,
  { files, skills }: { files: Instructions[]; skills: Skill[] },
  room: Room,
  warn: Warn,
): void {
  const text = paragraphs(
    ...instructionTexts(files, room("instructions"), warn),
    skillListing(skills, room("skills"), warn),
    recall(recorder.state, warn, room("lessons")),
  );
  const names = (all: { name: string }[]): string[] => all.map(({ name }) => name);
  if (text) recorder.record({ type: "guidance.loaded", text, files: names(files), skills: names(skills) });
}

/** An import or a link must not show the model what a rule denies it, or what only a hidden check uses. */
function unreadable(run: RunContext): ReadOptions["isUnreadable"] {
  const { state } = run.journal;
  const { isUnreadable } = fileGuardsOf(run);
  const hidden = hiddenPaths(state);
  const origin = originOf(state);
  return (path) =>
    [path, realpathSync(path)]
      .flatMap((file) =>
        isInside(origin, file) ? [file, join(run.workspace, relative(origin, file))] : file,
      )
      .some((file) => isUnreadable?.(file) || hidden.some((secret) => isInside(secret, file)));
}
