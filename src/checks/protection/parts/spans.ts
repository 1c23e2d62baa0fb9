/** A protected stretch of a file. Those with one key are compared as one. */
export interface Span {
  key: string;
  start: number;
  end: number;
}

export interface Layout {
  find(text: string): Span[];
  /** Where the missing span goes; by default, at the end. Undefined if there is no such place. */
  place?(text: string, key: string): number | undefined;
  /** Leaves out what makes no difference. */
  normalize?(text: string): string;
}

/** Makes the spans of `now` as they are in `before`. Where that cannot be done, the whole file goes back. */
export function restoreSpans(layout: Layout, before: string, now: string): string {
  const { find, place = (text) => text.length, normalize = (text) => text.trim() } = layout;
  const textsOf = (text: string): Map<string, string> => {
    const texts = new Map<string, string>();
    for (const { key, start, end } of find(text))
      texts.set(key, (texts.get(key) ?? "") + text.slice(start, end));
    return texts;
  };
  const wanted = textsOf(before);
  const differing = (text: string): string[] => {
    const found = textsOf(text);
    return [...new Set([...wanted.keys(), ...found.keys()])].filter(
      (key) => normalize(wanted.get(key) ?? "") !== normalize(found.get(key) ?? ""),
    );
  };

  let restored = now;
  for (const key of differing(now)) {
    const spans = find(restored).filter((span) => span.key === key);
    const at = spans[0]?.start ?? place(restored, key);
    if (at === undefined) return before;
    for (const { start, end } of spans.toReversed())
      restored = restored.slice(0, start) + restored.slice(end);
    restored = insert(restored, at, wanted.get(key) ?? "", spans.length === 0);
  }
  return differing(restored).length === 0 ? restored : before;
}

/** The matches of a global pattern. Its first group is the key. */
export function spansOf(text: string, pattern: RegExp): Span[] {
  return [...text.matchAll(pattern)].map(({ 0: whole, 1: key = "", index }) => ({
    key,
    start: index,
    end: index + whole.length,
  }));
}

function insert(text: string, at: number, piece: string, onOwnLine: boolean): string {
  const [head, tail] = [text.slice(0, at), text.slice(at)];
  const opening = onOwnLine && /[^\n]$/.test(head) ? "\n" : "";
  // The piece may have been the last line of its file, and so have no line end.
  const closing = /(^|\n)$/.test(head) && /[^\n]$/.test(piece) && /^[^\r\n]/.test(tail) ? "\n" : "";
  return head + opening + piece + closing + tail;
}
