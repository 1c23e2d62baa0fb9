// Runs `go test` with -json, keeps the events, and prints what the command would have printed.
import { spawn, spawnSync } from "node:child_process";
import { dirname, resolve } from "node:path";
import { createInterface } from "node:readline";
import { escaped, keeper, watch } from "./channel.ts";
import { relay } from "./relay.ts";

/** A line of `go test -json`. */
interface GoEvent {
  Action?: string;
  Package?: string;
  Test?: string;
  Output?: string;
}

type Print = (event: GoEvent) => string | undefined;

const LOOK_UP_EVERY_MS = 2000;
const MAX_HELD = 200_000;
const FRAMING = /^=== (RUN|PAUSE|CONT|NAME) /;

const args = process.argv.slice(2);
// -C must stay the first flag, before `test` or after it.
const folderFlag = args.slice(0, 2).findIndex((arg) => /^--?C(=|$)/.test(arg));
const moveTo = folderFlag === -1 ? [] : args.splice(folderFlag, args[folderFlag]?.includes("=") ? 1 : 2);
const end = args.includes("-args") ? args.indexOf("-args") : args.length;
const own = args.slice(1, end);
const has = (names: string): boolean =>
  own.some((arg) => new RegExp(`^--?(test\\.)?(${names})(=(?!false)|$)`).test(arg));

const onlyBuilds = /(^| )--?run[= ]\^\$( |$)/.test(own.join(" "));

if (onlyBuilds || has("c|n|h|help|list")) relay(spawn("go", [...moveTo, ...args], { stdio: "inherit" }));
else runTests();

function runTests(): void {
  // An explicit count is what turns the cache off. The command's own count comes later, and wins.
  const first = ["-json", "-count=1", "-failfast=false"];
  const kept = own.filter((arg) => !/^--?(test\.)?(failfast|json)(=|$)/.test(arg));
  const selected = watch.only.filter(({ file }) => file.endsWith(".go"));
  const patterns = selected.map(({ title }) =>
    title
      .split("/")
      .map((name) => `^${escaped(name)}$`)
      .join("/"),
  );
  const last = patterns.length > 0 ? [`-run=${patterns.join("|")}`] : [];
  const go = spawn("go", [...moveTo, "test", ...first, ...kept, ...last, ...args.slice(end)], {
    stdio: ["inherit", "pipe", "inherit"],
  });
  const keep = keeper("go");
  const print: Print = has("v|bench|fuzz") ? (event) => event.Output : quietly();
  const wantsJson = has("json");
  const packages = new Set<string>();
  // A run that is stopped never reaches its end, where the folders are looked up.
  let known = 0;
  const keepFolders = (): void => {
    if (packages.size > known) keep(foldersOf([...packages].slice(known)), { always: true });
    known = packages.size;
  };
  setInterval(keepFolders, LOOK_UP_EVERY_MS).unref();

  createInterface({ input: go.stdout }).on("line", (line) => {
    const event = parse(line) ?? { Output: `${line}\n` };
    // Older versions of Go report a failed build in plain text.
    const unbuilt = /^FAIL\t(\S+) \[(build|setup) failed\]$/.exec(line)?.[1];
    if (unbuilt) {
      packages.add(unbuilt);
      keep(`${JSON.stringify({ Action: "fail", Package: unbuilt, Output: line })}\n`);
    }
    keep(`${line}\n`, { always: event.Action !== "output" });
    if (event.Package) packages.add(event.Package);
    if (wantsJson) process.stdout.write(`${line}\n`);
    else if (event.Action === "build-output") process.stderr.write(event.Output ?? "");
    else process.stdout.write(print(event) ?? "");
  });
  relay(go, keepFolders);
}

/** Like `go test` without -v, it shows a test's output only if the test fails or never ends. */
function quietly(): Print {
  const held = new Map<string | undefined, Map<string, string>>();
  return ({ Action = "", Package, Test, Output = "" }) => {
    const tests = held.get(Package) ?? new Map<string, string>();
    held.set(Package, tests);
    if (!Test) {
      const unfinished = [...tests.values()].join("");
      tests.clear();
      return unfinished + (Output === "PASS\n" ? "" : Output);
    }
    const text = tests.get(Test) ?? "";
    if (["pass", "skip", "fail"].includes(Action)) tests.delete(Test);
    else if (Output.startsWith("--- FAIL")) tests.set(Test, Output + text);
    else if (!FRAMING.test(Output) && text.length < MAX_HELD) tests.set(Test, text + Output);
    return Action === "fail" ? text : "";
  };
}

/** Events name a package, and we need its folder. */
function foldersOf(packages: string[]): string {
  const here = moveTo.at(-1)?.replace(/^--?C=/, "") ?? ".";
  const named = packages.filter((name) => name !== "command-line-arguments");
  const format = '{"Action":"folder","Package":{{printf "%q" .ImportPath}},"Folder":{{printf "%q" .Dir}}}';
  const listed =
    named.length > 0
      ? spawnSync("go", [...moveTo, "list", "-e", "-find", "-f", format, ...named]).stdout
      : undefined;
  const loose = resolve(here, dirname(own.find((arg) => arg.endsWith(".go")) ?? "."));
  return `${JSON.stringify({ Action: "folder", Package: "command-line-arguments", Folder: loose })}\n${listed ?? ""}`;
}

function parse(line: string): GoEvent | undefined {
  try {
    return line.startsWith("{") ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}
