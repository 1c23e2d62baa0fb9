import { distance } from "fastest-levenshtein";
import { UsageError } from "../../util/errors.ts";
import { oneLine } from "../../util/format.ts";
import { maskSecrets, masksIn } from "../../util/masking.ts";
import { secretValues } from "../../util/secrets.ts";
import type { Place } from "../place.ts";
import { changeMemory, type MemoryEntry, type NewEntry } from "./file.ts";
import { LIMITS } from "./limits.ts";

/** Lessons that differ in less than this share of their letters say the same. */
const ALIKE = 0.1;
const ASSIGNMENT = /([\w-]+)["'`]?\s*(?:[:=]|\bis\b)\s*["'`]?([^\s"'`]+)/g;
const UNSEEN = /[\p{Cc}\p{Cf}]/gu;

/** Keeps the user's words, in place of a lesson that says the same. False if they were there already. */
export async function remember(place: Place, typed: string): Promise<boolean> {
  const text = tidy(typed);
  if (text === "") throw new UsageError('Say what to remember, such as "run the tests with make check".');
  if (text.length > LIMITS.note)
    throw new UsageError(`That is over the limit of ${LIMITS.note} characters. Put it in AGENTS.md.`);
  if (holdsSecret(text))
    throw new UsageError(
      "That seems to hold a secret, so it was not kept. Name the variable, and not its value.",
    );

  const { add } = await changeMemory(place, (entries) => {
    const same = entries.filter((entry) => gist(entry.text) === gist(text));
    if (same.some(({ run }) => !run)) return { drop: [], add: [] };
    const used = entries.reduce((sum, entry) => sum + (entry.run ? 0 : entry.text.length), 0);
    if (used + text.length > LIMITS.notes)
      throw new UsageError(
        `Your entries would pass ${LIMITS.notes} characters. Prune them first: untildone memory`,
      );
    return { drop: same, add: [{ text }] };
  });
  return add.length > 0;
}

/** Gives those that were new. The oldest lessons make room for them, and never the user's entries. */
export async function learn(place: Place, run: string, lessons: readonly string[]): Promise<string[]> {
  const { add } = await changeMemory(place, (entries) => {
    const add: NewEntry[] = [];
    for (const whole of lessons.map(tidy).filter((text) => text !== "" && !holdsSecret(text))) {
      const text = oneLine(whole, LIMITS.lesson);
      if (![...entries, ...add].some((known) => isAlike(known.text, text))) add.push({ text, run });
    }
    const old = entries.filter((entry) => entry.run);
    return { add, drop: old.slice(0, Math.max(old.length + add.length - LIMITS.lessons, 0)) };
  });
  return add.map(({ text }) => text);
}

export async function forget(
  place: Place,
  choose: (entries: MemoryEntry[]) => MemoryEntry[],
): Promise<MemoryEntry[]> {
  return (await changeMemory(place, (entries) => ({ drop: choose(entries), add: [] }))).drop;
}

function tidy(text: string): string {
  return text.replace(/\s+/g, " ").replace(UNSEEN, "").trim();
}

/** One that is known, one with the form of a key, or a value beside a name such as `password`. */
function holdsSecret(text: string): boolean {
  if (masksIn(maskSecrets(text)).length > 0) return true;
  const words = text.split(/[\s"'`=,;()]+/).map((word) => ["", word.replace(/\.$/, "")]);
  const pairs = [...text.matchAll(ASSIGNMENT)]
    .map(([, name = "", value = ""]) => [name.replaceAll("-", "_"), value.replace(/[.,;]$/, "")])
    .filter(([, value = ""]) => /\d/.test(value) && !/^\$|^https?:/.test(value));
  return [...words, ...pairs, ["", text]].some(
    ([name = "", value]) => secretValues({ [name]: value }).length > 0,
  );
}

function isAlike(one: string, other: string): boolean {
  const [a, b] = [gist(one), gist(other)];
  // "Needs Node 22" corrects "needs Node 20", and does not repeat it.
  return (
    a.replace(/\D/g, "") === b.replace(/\D/g, "") && distance(a, b) <= Math.min(a.length, b.length) * ALIKE
  );
}

function gist(text: string): string {
  return text.toLowerCase().replace(/[\s`"'.,;!]/g, "");
}
