import { closest, distance } from "fastest-levenshtein";

/** A sentence to append to an error about an unknown word: the likely one, or else all of them. */
export function suggest(word: string, known: readonly string[]): string {
  const typed = word.toLowerCase();
  const nearest = known.length > 0 ? closest(typed, known) : "";
  return nearest && distance(typed, nearest) <= Math.max(2, nearest.length / 3)
    ? `Did you mean "${nearest}"?`
    : `Choose from: ${known.join(", ")}.`;
}
