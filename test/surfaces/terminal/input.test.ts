import { appendFileSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { completions } from "../../../src/surfaces/terminal/input/completion.ts";
import { Composer } from "../../../src/surfaces/terminal/input/composer.ts";
import { History } from "../../../src/surfaces/terminal/input/history.ts";
import { readKeys } from "../../../src/surfaces/terminal/input/keys.ts";
import { draftRows } from "../../../src/surfaces/terminal/input/layout.ts";
import { learnSecrets } from "../../../src/util/masking.ts";
import { scratch } from "../../support/scratch.ts";

const WIDTH = 12;
const OFFERS = [
  { name: "goal", description: "", words: ["pause", "resume"] },
  { name: "model", description: "" },
  { name: "mode", description: "" },
];
const KEYS = {
  left: "\u001b[D",
  right: "\u001b[C",
  up: "\u001b[A",
  down: "\u001b[B",
  wordLeft: "\u001bb",
  home: "\u0001",
  backspace: "\u007f",
  cutWord: "\u0017",
  cutRest: "\u000b",
  yank: "\u0019",
  undo: "\u001f",
  search: "\u0012",
};

/** A composer behind the real key reader. `type` takes bytes as a terminal sends them. */
function keyboard(folder = scratch()) {
  const history = new History(folder, join(folder, ".history"));
  const composer = new Composer(history, (draft) => completions(draft, OFFERS, folder));
  const input = new PassThrough();
  const sent = [];
  readKeys(input, (key) => sent.push(...[composer.press(key, WIDTH) ?? []].flat()));
  const type = (...chunks) => {
    for (const chunk of chunks) input.emit("data", Buffer.from(chunk));
    return composer.draft.text;
  };
  return { composer, sent, type };
}

test("readline's keys edit whole characters, and undo brings back what was cut", () => {
  const { type } = keyboard();
  expect(type("a👨‍👩‍👧中 two", KEYS.cutWord, KEYS.left, KEYS.left, KEYS.backspace)).toBe("a中 ");
  expect(type(KEYS.home, KEYS.yank)).toBe("twoa中 ");
  expect(type(KEYS.cutRest)).toBe("two");
  expect(type(KEYS.undo)).toBe("twoa中 ");
});

test("a paste is one text wherever it is split, and only Enter sends it", () => {
  const bytes = Buffer.from("\u001b[200~一\r\n/quit\r\t\u0003\u001b[Aend\u001b[201~");
  const folder = scratch();
  for (let at = 1; at < bytes.length; at++) {
    const { type, sent } = keyboard(folder);
    expect(type(bytes.subarray(0, at), bytes.subarray(at))).toBe("一\n/quit\n\t\\u0003\\u001b[Aend");
    expect(sent).toEqual([]);
  }
});

test("each way to start a new line keeps the message open", () => {
  const { type, sent } = keyboard();
  type("a\\\r", "b\n", "c\u001b\r", "d\u001b[13;2u", "e\r");
  expect(sent).toEqual(["a\nb\nc\nd\ne"]);
});

test("Enter takes a command's name from the menu, and a word or a path only with Tab", () => {
  const { type, sent } = keyboard(scratch({ "src/main.ts": "" }));
  type("/g\r", "/mode\r", "/mo", KEYS.down, "\r", "/goal p\r", "/goal p\t\r", "see @s\t\t\r");
  expect(sent).toEqual(["/goal", "/mode", "/mode", "/goal p", "/goal pause", "see @src/main.ts"]);
});

test("history is private, outlives a start and a damaged line, can be searched, and holds no key", () => {
  const folder = scratch();
  const file = join(folder, ".history");
  learnSecrets({ SOME_API_KEY: "k3y-Very9Secret" });
  keyboard(folder).type("first thing\r", "use k3y-Very9Secret\r");
  appendFileSync(file, `{"v":1,"works\n${JSON.stringify({ v: 1, workspace: "/other", text: "theirs" })}\n`);
  keyboard(folder).type("last\r");

  const { type } = keyboard(folder);
  expect([type("FIR", KEYS.up), type(KEYS.down), type(KEYS.search)]).toEqual(["last", "FIR", "first thing"]);
  expect(readFileSync(file, "utf8")).not.toContain("Very9Secret");
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test("whatever is pressed, the draft stays whole and its cursor in the box", () => {
  const folder = scratch();
  const presses = fc.array(fc.constantFrom(...Object.values(KEYS), "word ", "中文字", "👍", "\n", "/"), {
    maxLength: 40,
    size: "max",
  });
  const property = fc.property(presses, (chunks) => {
    const { type, composer } = keyboard(folder);
    expect(type(...chunks)).not.toMatch(/\p{Cs}/u);
    const { rows, cursor } = draftRows(composer.draft, WIDTH, 3);
    expect(Math.max(...rows.map((row) => stringWidth(row)))).toBeLessThanOrEqual(WIDTH);
    expect(cursor.x).toBeLessThanOrEqual(Math.min(WIDTH - 1, stringWidth(rows[cursor.y])));
    expect(rows[cursor.y]).toBeDefined();
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
