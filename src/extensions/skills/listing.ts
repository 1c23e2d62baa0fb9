import type { Warn } from "../../store/warn.ts";
import { oneLine, plural, someOf } from "../../util/format.ts";
import { fairShare } from "../instructions/text.ts";
import type { Skill } from "./skill-file.ts";

const HEADING =
  "# Skills\nWhen one of these fits the work, load it with the skill tool first, and follow it.";
/** Less of a description than this tells the model nothing. */
const SHORTEST = 60;

/** Names and descriptions in about `bytes`. Descriptions are shortened before any skill is left out. */
export function skillListing(skills: readonly Skill[], bytes: number, warn: Warn): string {
  let room = bytes;
  const listed = skills.filter(({ name, description }) => {
    room -= name.length + Math.min(description.length, SHORTEST);
    return room >= 0;
  });
  const unlisted = skills.slice(listed.length).map(({ name }) => name);
  if (unlisted.length > 0)
    warn(`The prompt has no room to list ${plural(unlisted.length, "skill")}: ${someOf(unlisted)}.`);

  const most = fairShare(
    listed.map(({ description }) => description.length),
    listed.reduce((left, { name }) => left - name.length, bytes),
  );
  const lines = listed.map(({ name, description }) => `- ${name}: ${oneLine(description, most)}`);
  return lines.length > 0 ? [HEADING, ...lines].join("\n") : "";
}
