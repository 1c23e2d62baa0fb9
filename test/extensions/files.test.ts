import { symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { withArguments } from "../../src/extensions/commands/arguments.ts";
import { commandsOf } from "../../src/extensions/commands/commands.ts";
import { startingInstructions } from "../../src/extensions/instructions/find.ts";
import { rulesOf } from "../../src/extensions/instructions/rules.ts";
import { fairShare, instructionTexts } from "../../src/extensions/instructions/text.ts";
import { skillListing } from "../../src/extensions/skills/listing.ts";
import { skillsOf } from "../../src/extensions/skills/skills.ts";
import { sourcesOf } from "../../src/extensions/sources.ts";
import { goalCalled } from "../../src/run/goal/named.ts";
import { writeFiles } from "../support/files.ts";
import { homeWith, SAVED } from "./home.ts";

async function readAll(h) {
  const sources = await sourcesOf(h, h.warn);
  return {
    instructions: [...startingInstructions(h.workspace, h), ...(await rulesOf(h.workspace, h))],
    skills: await skillsOf(sources, h),
    commands: await commandsOf(sources, h),
  };
}
const names = (all) => all.map(({ name }) => name);

test.for(Object.keys(SAVED))(
  "files that are saved %s, under names in another case, are read",
  async (how) => {
    const h = homeWith({
      "project/Agents.MD": SAVED[how]("Use “tabs”.\n"),
      "project/.claude/skills/Café/skill.md": SAVED[how]("---\nDescription: Brews\n---\nBoil.\n"),
      "project/.agents/plugins/p/plugin.json": SAVED[how]('{\n"name": "kit"\n}\n'),
      "project/.agents/plugins/p/commands/Fix It.MD": SAVED[how](
        "---\nargument-hint: [a] [b]\n---\nFix $1\n",
      ),
    });
    const { instructions, skills, commands } = await readAll(h);
    expect(h.warnings).toEqual([]);
    expect(instructions.map(({ text }) => text.trim())).toEqual(["Use “tabs”."]);
    expect(skills).toMatchObject([{ name: "café", description: "Brews", body: "Boil." }]);
    expect(commands[1]).toMatchObject({ name: "kit:fix-it", hint: "[a] [b]" });
    expect(commands[1].expand("it")).toBe("Fix it");
  },
);

test.for([
  ["AGENTS.md", "One\n\nSee @docs/gone.md.", ":3: @docs/gone.md does not exist"],
  ["AGENTS.md", "One\n@../diary.txt", ":2: @../diary.txt is outside the project"],
  ["AGENTS.md", "%PDF\u0001\0\0", " is not a text file"],
  [".claude/rules/a.md", "---\npaths: [3]\n---\nRule", ':2: "paths": expected text'],
  [".agents/skills/a/SKILL.md", "# No front matter", ":1: a skill needs a description"],
  [".agents/skills/a/SKILL.md", "\n---\ndescription: a", ":2: the front matter is never closed"],
  [
    ".agents/skills/a/SKILL.md",
    "---\ndescription: a\n  b\nmodel: [\nuser-invocable: maybe\n---",
    ':5: "user-invocable": expected true',
  ],
  [".claude/commands/a.md", "---\ndescription: a\n---\n", ":3: the command is empty"],
  [".agents/plugins/a/plugin.json", '{\n"name": "a",\n"skills": "../.."\n}', ':3: "skills"'],
])("a malformed %s is named, with its line: %j", async ([path, text, message]) => {
  const h = homeWith({ [`project/${path}`]: text, "diary.txt": "Private" });
  expect(JSON.stringify(await readAll(h))).not.toContain("Private");
  expect(h.warnings[0]).toContain(path + message);
});

test.for([
  ["description: >-\n  Folded\n  text\nmetadata:\n  a: b", "Folded text"],
  ["description:\n  On the next line", "On the next line"],
  [
    "description: Use when: C# fails #1\n  or worse\n# a comment\nallowed-tools: *",
    "Use when: C# fails #1 or worse",
  ],
  ['description: "Quoted: yes"\nwhen_to_use: Always', "Quoted: yes Always"],
  ["  name: a\n  description: Indented", "Indented"],
])("the front matter %j is read as it is meant", async ([matter, description]) => {
  const h = homeWith({ ".agents/skills/a/SKILL.md": `---\n${matter}\n---\nBody` });
  expect((await readAll(h)).skills, h.warnings.join()).toMatchObject([{ description }]);
});

test("a rule's globs need no quotes", async () => {
  const h = homeWith({
    "project/.claude/rules/a.md": "---\npaths: {src,lib}/**/*.ts, *.js\n---\nOne",
    "project/.claude/rules/b.md": '---\npaths:\n  - "docs/*"\n  - **/*.ts\n---\nTwo',
  });
  const rules = await rulesOf(h.workspace, h);
  expect(rules.map(({ appliesTo }) => appliesTo(join(h.workspace, "lib/a.ts")))).toEqual([true, true]);
});

test("a folder gives one file, imports end at a loop and skip code, and only the user's may leave", async () => {
  const h = homeWith({
    ".codex/AGENTS.md": "",
    ".claude/CLAUDE.md": "@~/mine.txt",
    "mine.txt": "Mine",
    "project/AGENTS.md": "@a.md, ask @someone, use @types/node and `@b.md`\n```\n@b.md\n```",
    "project/CLAUDE.md": "Passed over",
    "project/CLAUDE.local.md": "Local",
    "project/a.md": "A @AGENTS.md",
    "project/b.md": "B",
  });
  const users = [join(h.home, ".claude/CLAUDE.md"), join(h.home, "mine.txt")];
  expect(names((await readAll(h)).instructions)).toEqual([...users, "AGENTS.md", "a.md", "CLAUDE.local.md"]);
  expect(h.warnings).toEqual([]);
});

test("the user's skill may be a link, and the project's may not lead away", async () => {
  const h = homeWith({
    "store/a/SKILL.md": "---\ndescription: A\n---\nA",
    ".claude/skills/.keep": "",
    "project/.claude/skills/.keep": "",
  });
  symlinkSync(join(h.home, "store/a"), join(h.home, ".claude/skills/mine"));
  symlinkSync(join(h.home, "store/a"), join(h.workspace, ".claude/skills/theirs"));
  expect(names((await readAll(h)).skills)).toEqual(["mine"]);
  expect(h.warnings[0]).toContain("theirs/SKILL.md is a link that leads outside");
});

test("plugins that Claude Code has installed count while they are switched on", async () => {
  const h = homeWith();
  const install = (name) => [`${name}@shop`, [{ installPath: join(h.home, "cache", name, "1.0") }]];
  writeFiles(h.home, {
    ".claude/plugins/installed_plugins.json": JSON.stringify({
      plugins: Object.fromEntries(["on", "off"].map(install)),
    }),
    ".claude/settings.json": '{ "enabledPlugins": { "on@shop": true, "off@shop": false } }',
    "cache/on/1.0/commands/git/log.md": `Read !\`git log\` and \${CLAUDE_PLUGIN_ROOT}/x`,
    "cache/on/1.0/skills/quiet/SKILL.md": "---\ndescription: Q\nuser-invocable: false\n---\nQ",
    "cache/on/1.0/goals/tests-pass.md": "Something else",
    "cache/off/1.0/commands/a.md": "A",
  });
  const { commands } = await readAll(h);
  expect(names(commands)).toEqual(["on:git:log"]);
  expect(commands[0].expand("")).toBe(`Read (run \`git log\` to see this) and ${h.home}/cache/on/1.0/x`);
  expect(await goalCalled(h.workspace, "tests-pass")).toEqual({ ready: "tests-pass" });
  expect(await goalCalled(h.workspace, "on:tests-pass")).toEqual({
    file: `${h.home}/cache/on/1.0/goals/tests-pass.md`,
  });
});

test.for([
  ["Fix $ARGUMENTS.", 'a "b c" $1 $&', 'Fix a "b c" $1 $&.'],
  ["$1 then $2", 'a "b c"', "a then b c"],
  ["$0 then $1", "it's Bob's", "it's then Bob's"],
  ["$ARGUMENTS[1] $ARGUMENTS[0]", "a b", "b a"],
  ["Open $FILE in $HOME for $1.50", 'FILE="a b"', "Open a b in $HOME for $1.50"],
  ["Review.", "a b", "Review.\n\nARGUMENTS: a b"],
  ["Only $1", "a b", "Only a\n\nARGUMENTS: a b"],
])("the command %j, given %j, says %j", ([template, argument, text]) => {
  expect(withArguments(template, argument)).toBe(text);
});

test("what is too long for the prompt is cut fairly, and the user is told", () => {
  const { warn, warnings } = homeWith();
  const files = ["Short.", "A line.\n".repeat(1000)].map((text, at) => ({
    name: `${at}.md`,
    title: "T",
    text,
  }));
  const [short, long] = instructionTexts(files, 2000, warn);
  expect(short).toBe("# T (0.md)\nShort.");
  expect(long).toMatch(/A line\.\n\[Cut after line 249\./);
  const skills = Array.from({ length: 40 }, (_, at) => ({
    name: `s${at}`,
    description: "word ".repeat(100),
  }));
  expect(skillListing(skills, 4000, warn)).toMatch(/- s39: (word ){15,20}/);
  expect(skillListing(skills, 1000, warn).length).toBeLessThan(1200);
  expect(warnings).toEqual([
    expect.stringContaining("1.md:249:"),
    expect.stringMatching(/no room to list 24 skills/),
  ]);

  const fits = fc.property(fc.array(fc.nat(500)), fc.nat(2000), (sizes, room) => {
    const used = (cap) => sizes.reduce((sum, size) => sum + Math.min(size, cap), 0);
    const cap = fairShare(sizes, room);
    return used(cap) <= room && (cap === Number.POSITIVE_INFINITY || used(cap + 1) > room);
  });
  fc.assert(fits, { seed: 1 });
});
