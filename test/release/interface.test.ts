import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import MarkdownIt from "markdown-it";
import { describe, expect, test } from "vitest";
import { EXIT_CODES, USAGE_EXIT_CODE } from "../../src/surfaces/cli/exit-codes.ts";
import { createProgram } from "../../src/surfaces/cli/program.ts";
import { camel } from "../../src/util/format.ts";
import { ROOT, untildone } from "../support/command.ts";
import { git } from "../support/files.ts";
import { acting, say } from "../support/script.ts";
import { FIX, RUN_TINY, TINY, world } from "../support/world.ts";
import * as promised from "./promised.ts";
import { commandsOf, flagsOf, pathsIn, schemaCalled } from "./surface.ts";

const read = (path: string): string => readFileSync(join(ROOT, path), "utf8");
const words = (list: string): string[] => list.match(/\S+/g) ?? [];
const matches = (text: string, pattern: RegExp): string[] =>
  Array.from(text.matchAll(pattern), ([, it]) => it);

function expectList(actual: readonly string[], list: string, what?: string): void {
  expect(actual.toSorted(), what).toEqual(words(list).sort());
}

function expectLists(actual: Record<string, string[]>, lists: Record<string, string>): void {
  expectList(Object.keys(actual).flatMap(words), Object.keys(lists).join(" "));
  for (const [name, list] of Object.entries(lists)) expectList(actual[name], list, name);
}

describe("the interface is as promised.ts lists it", () => {
  test("the package", async () => {
    const { bin, exports } = JSON.parse(read("package.json"));
    const program = 'console.log(Object.keys(await import("untildone")).join(" "))';
    const { stdout } = await execa("node", ["--input-type=module", "--eval", program], { cwd: ROOT });
    const found = {
      bin: Object.keys(bin),
      exports: Object.keys(exports),
      schemas: readdirSync(join(ROOT, "dist/schemas")).map((name) => name.replace(".json", "")),
      functions: words(stdout),
      types: matches(read("src/index.ts"), /\b([A-Z]\w+),/g),
    };
    expectLists(found, promised.PACKAGE);
  });

  test("the types of the library's options", () => {
    const types = read("src/surfaces/library/types.ts");
    const declared =
      read("src/surfaces/library/settings.ts") + types.slice(types.indexOf("interface Options"));
    const settings = camel(promised.RUN_SETTINGS.replace(/=\S+/g, ""));
    const found = new Set(matches(declared, /(?:^ {2}|\(\{ |\| \{ )(\w+)\??:/gm));
    expectList([...found], `${settings} ${promised.OTHER_OPTIONS}`);
  });

  test("commands, flags and exit codes", async () => {
    expectList(flagsOf(createProgram()), promised.GLOBAL_FLAGS);
    expectLists(commandsOf(createProgram()), promised.COMMANDS);
    expect({ ...EXIT_CODES, "no run starts": USAGE_EXIT_CODE }).toEqual(promised.EXIT_CODES);

    const listed = matches((await untildone(["--help"], {})).stdout, /^ {2}([a-z][\w|-]*) /gm);
    expect(listed).toEqual(
      expect.arrayContaining(Object.keys(promised.COMMANDS).filter((it) => !/ /.test(it))),
    );
  });

  test("settings, goal files and batch files", () => {
    for (const [name, keys] of Object.entries(promised.FILES))
      expectList(pathsIn(schemaCalled(name)), keys, name);
  });

  test("events and statuses", () => {
    const events = schemaCalled("event").anyOf;
    const envelope = pathsIn(events.pop());
    expectList(envelope, promised.ENVELOPE);
    const fields = events.map((event) => [
      event.properties.type.const,
      pathsIn(event).filter((path) => !envelope.includes(path)),
    ]);
    expectLists(Object.fromEntries(fields), promised.EVENTS);
    expectList(pathsIn(schemaCalled("status")), promised.STATUS);
  });

  test("the methods and notifications of app-server", () => {
    const { $defs } = schemaCalled("app-server");
    const names = matches(Object.keys($defs).join(" "), /(\w+)\.params/g).filter((name) => name !== "event");
    const found = Object.fromEntries(names.map((name) => [name, pathsIn($defs[`${name}.params`])]));
    expectLists(found, promised.METHODS);
  });

  test("what a run sends, leaves, prints and serves", async () => {
    const files = { ...TINY, ".untildone.yaml": "allow: bash(make)\n" };
    const w = await world({ files, script: (request) => (request.phase ? script(request) : say("OK")) });
    const script = acting([FIX]);
    await w.cli(...RUN_TINY);

    const [{ headers, body }] = w.server.requests;
    const tools = body.tools.map(({ function: tool }) => [
      tool.name,
      Object.keys(tool.parameters.properties),
    ]);
    expectLists(Object.fromEntries(tools), promised.TOOLS);
    expectList(matches(Object.keys(headers).join(" "), /(x-untildone-\S+)/g), promised.HEADERS);
    const receipt = readFileSync(join(w.runFolder(headers["x-untildone-run"]), "receipt.json"), "utf8");
    expectList(Object.keys(JSON.parse(receipt)), promised.RECEIPT);

    for (const [command, fields] of Object.entries(promised.PRINTED))
      expectList(Object.keys(JSON.parse((await w.cli(...words(command), "--json")).stdout)), fields, command);

    const lines = createInterface(w.cli("serve", "--json").stdout)[Symbol.asyncIterator]();
    const url = new URL(JSON.parse((await lines.next()).value).url);
    expect([url.pathname, [...url.searchParams.keys()], (await fetch(url)).status]).toEqual([
      "/",
      ["token"],
      200,
    ]);
  });
});

describe("the docs", () => {
  const codeIn = (text: string): string[] => matches(text, /`([^`]+)`/g);
  const namesIn = (list: string): string[] => list.split(/[\s.=|]+/).filter(Boolean);

  /** The rows of the table whose first column has this heading, as that cell and the rest. */
  function tableIn(path: string, heading: string): string[][] {
    const table = read(path)
      .split(/\n\n/)
      .find((block) => block.startsWith(`| ${heading} |`));
    return table
      .split("\n")
      .slice(2)
      .map((row) => /^\| (.*?) \| (.*)/.exec(row).slice(1));
  }

  test("the reference has the fields that each command prints", () => {
    for (const [command, fields] of tableIn("docs/reference/events.md", "command")) {
      const typed = Object.keys(promised.PRINTED).find(
        (typed) => typed.split(/ --/)[0] === codeIn(command)[0],
      );
      if (typed) expectList(codeIn(fields.split(";")[0]), promised.PRINTED[typed], command);
    }
  });

  test("every command that a page gives exists, and takes its flags", () => {
    const commands = Object.entries(commandsOf(createProgram()));
    const usages = git(ROOT, "ls-files", "README.md", "docs/*.md")
      .split("\n")
      .flatMap((path) =>
        matches(read(path), /(?:^|`|\$ |&& )untildone ([a-z][^`#&|\n]*)(?<!\.|:)(?=[`#&|]|$)/gm),
      )
      .filter((usage) => !/[.,] /.test(usage.replace(/".*?"/g, "")));
    expect(usages.length).toBeGreaterThan(50);
    for (const usage of usages) {
      const [name, ...rest] = words(usage.replace(/".*?"|'.*?'/g, ""));
      const known = commands.flatMap(([names, flags]) =>
        namesIn(names)[0] === name || names.endsWith(`|${name}`)
          ? ["--help", ...namesIn(flags.join(" "))]
          : [],
      );
      expect(known, usage).toEqual(
        expect.arrayContaining(["--help", ...rest.filter((word) => word.startsWith("--"))]),
      );
    }
  });

  test("the reference has every exit code", () => {
    const codes = tableIn("docs/reference/commands.md", "outcome").map(([name, rest]) => [
      name.replaceAll("`", ""),
      Number.parseInt(rest, 10),
    ]);
    expect(Object.fromEntries(codes)).toEqual(promised.EXIT_CODES);
  });

  test("every relative link and anchor leads somewhere", () => {
    const parse = (path: string) => new MarkdownIt().parse(read(path), {});
    const anchorsIn = (path: string): string[] =>
      parse(path)
        .filter((_, at, tokens) => tokens[at - 1]?.type === "heading_open")
        .map(({ content }) =>
          content
            .toLowerCase()
            .replace(/[^\w -]/g, "")
            .replaceAll(" ", "-"),
        );
    const leadsSomewhere = (from: string, link: string): boolean => {
      const [file, anchor] = link.split("#");
      const path = file ? join(dirname(from), file) : from;
      return existsSync(join(ROOT, path)) && (!anchor || anchorsIn(path).includes(anchor));
    };
    const links = git(ROOT, "ls-files", "*.md")
      .split("\n")
      .flatMap((path) =>
        parse(path)
          .flatMap(({ children }) => children ?? [])
          .flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? [])
          .filter((link) => !/^\w+:/.test(link))
          .map((link) => [path, link]),
      );
    expect(links.length).toBeGreaterThan(100);
    expect(links.filter(([path, link]) => !leadsSomewhere(path, link))).toEqual([]);
  });
});
