import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeLines } from "../../src/workspace/merge-lines.ts";

/** Each letter is a line. */
function merge(before, after, onto, winner = "after") {
  const file = (letters) => Buffer.from([...letters].join("\n"));
  const merged = mergeLines({ before: file(before), after: file(after), onto: file(onto) }, winner);
  return merged && [merged.bytes.toString().replaceAll("\n", ""), merged.isClean];
}

test.for([
  ["changes to neighbouring lines both hold", "abc", "aBc", "Abc", "ABc", true],
  ["a line can be added right after one that the other side changed", "ab", "abX", "aB", "aBX", true],
  ["or right before it", "ab", "aXb", "aB", "aXB", true],
  ["the same change is made once", "ab", "aXb", "aXb", "aXb", true],
  ["two insertions at one place are both kept", "ab", "aXb", "aYb", "aYXb", false],
  [
    "a line inserted among lines that the other side removed stays alone",
    "abcd",
    "abXcd",
    "ad",
    "aXd",
    false,
  ],
  ["a changed line keeps the block that it is in", "abcd", "aBcd", "ad", "aBcd", false],
])("%s", ([, before, after, onto, result, isClean]) => {
  expect(merge(before, after, onto)).toEqual([result, isClean]);
});

test("the winner decides only the lines that both sides changed", () => {
  expect(merge("abc", "XbcZ", "Ybc", "onto")).toEqual(["YbcZ", false]);
});

test("binary files are not merged", () => {
  expect(merge("a\0", "b\0", "a\0c")).toBeUndefined();
});

test("against an unchanged side, the other comes back byte for byte", () => {
  const file = fc.array(fc.constantFrom(10, 10, 13, 97, 98, 0xe9)).map((bytes) => Buffer.from(bytes));
  const property = fc.property(file, file, (before, other) => {
    for (const sides of [
      { after: other, onto: before },
      { after: before, onto: other },
      { after: other, onto: other },
    ])
      expect(mergeLines({ before, ...sides }, "onto")).toEqual({ bytes: other, isClean: true });
  });
  fc.assert(property, { seed: 15, numRuns: 500 });
});
