import type { TestResult } from "./reports/report.ts";

export interface NamedTest extends Pick<TestResult, "id" | "title" | "file"> {
  /** Its name is not written in its file: it holds a date, a random value or data, or is a doctest's. */
  generated?: true;
}

interface Likeness {
  /** Tests with the same key are the same test. Undefined for one that this does not apply to. */
  key(test: NamedTest): string | undefined;
  /** It holds only for a test that may have moved. */
  isMove: boolean;
}

const generated = (key: (test: NamedTest) => string): Likeness => ({
  key: (test) => (test.generated ? `${test.file}\0${key(test)}` : undefined),
  isMove: false,
});

/** From the closest to the loosest. */
const LIKENESSES: Likeness[] = [
  { key: ({ title }) => title, isMove: true },
  // This survives the renaming of a module or a group.
  { key: ({ title }) => ownName(title), isMove: true },
  generated(({ title }) => title.replace(/[\w-]*\d[\w-]*/g, "#")),
  generated(({ title }) => title.replace(/\s*(\[.*|\S+)$/, "")),
  { key: ({ generated, file }) => generated && file, isMove: false },
];

/** For each of `now`, the test of `earlier` that it is. Each is used once, so that no test stands in for two. */
export function matchTests<Earlier extends NamedTest, Now extends NamedTest>(
  earlier: readonly Earlier[],
  now: readonly Now[],
  mayMove: (test: Earlier) => boolean,
): Map<Now, Earlier> {
  const gone = new Map(earlier.map((test) => [test.id, test]));
  const matches = new Map<Now, Earlier>();
  const match = (test: Now | undefined, known: Earlier | undefined): void => {
    if (!test || !known) return;
    matches.set(test, known);
    gone.delete(known.id);
  };
  for (const test of now) match(test, gone.get(test.id));

  for (const { key, isMove } of gone.size > 0 ? LIKENESSES : []) {
    const newcomers = new Map<string | undefined, Now[]>();
    for (const test of now.filter((test) => !matches.has(test) && key(test) !== undefined)) {
      const alike = newcomers.get(key(test));
      if (alike) alike.push(test);
      else newcomers.set(key(test), [test]);
    }
    for (const known of gone.values()) {
      const alike = newcomers.get(key(known));
      if (alike && (!isMove || mayMove(known))) match(alike.shift(), known);
    }
  }
  return matches;
}

/** A title without the groups, classes or modules around it. */
export function ownName(title: string): string {
  return title.split(/ > |::/).at(-1) ?? title;
}
