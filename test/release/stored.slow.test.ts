import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import { describe, expect, test } from "vitest";
import { Status } from "../../src/surfaces/schemas/stable.ts";
import { History } from "../../src/surfaces/terminal/input/history.ts";
import { parseEvents } from "../support/command.ts";
import { git } from "../support/files.ts";
import { world } from "../support/world.ts";
import { unpack } from "./archive.ts";
import { errandModel, fleetAttempt } from "./errand.ts";
import { schemaCalled } from "./surface.ts";

const STORED = join(import.meta.dirname, "stored");
const RELEASES = readdirSync(STORED).filter((name) => /^\d+$/.test(name));
const isEvent = new Ajv2020({ allowUnionTypes: true }).compile(schemaCalled("event"));

/** A `world` that holds what a release left. */
async function restored(release: string, name: string) {
  const { script, begun } = errandModel();
  const w = await world({ files: {}, git: false, review: true, script });
  const archive = JSON.parse(readFileSync(join(STORED, release, `${name}.json`), "utf8"));
  const { files, printed } = unpack(archive, w.home, w.server.url);
  // These would keep the runs from going on where there is no sandbox.
  for (const path of Object.keys(files)) if (path.endsWith("/sandboxed")) rmSync(join(w.home, path));
  const pathOf = (pattern: RegExp): string => Object.keys(files).find((path) => pattern.test(path));
  async function succeed(...args: string[]): Promise<string> {
    const { exitCode, stdout, all } = await w.cli(...args);
    expect(exitCode, `${args.join(" ")}: ${all}`).toBe(0);
    return stdout;
  }
  const json = async (...args: string[]) => JSON.parse(await succeed(...args, "--json"));

  /** Nothing that the release could show of the run has been lost. */
  async function expectWhole(): Promise<void> {
    const looks = [json("status"), json("diff"), json("report"), w.events()];
    const [status, diff, report, events] = await Promise.all(looks);
    expect(status).toMatchObject(Status.parse(printed.status));
    expect(diff).toMatchObject(printed.diff);
    expect(report).toMatchObject({ run: status.run, status: status.status, spent: status.spent });
    const journal = parseEvents(files[pathOf(/journal\.jsonl$/)].lines.join("\n"));
    expect(events).toMatchObject(journal.map(({ v, ...event }) => event));
    expect(events.filter((event) => !isEvent(event))).toEqual([]);
  }

  /** It goes on from the second file, to a receipt that holds, and can still be undone. */
  async function expectToResume(): Promise<void> {
    expect(parseEvents(await succeed("resume", "--json")).at(-1).outcome).toBe("done");
    expect(begun).toEqual([`${name}-2.txt`]);
    await succeed("recheck");
    await succeed("restore", "--to", "start");
    expect(w.has(`${name}-1.txt`)).toBe(false);
  }
  const sent = (): string => JSON.stringify(w.server.requests.findLast(({ phase }) => phase === "act").body);
  return { ...w, begun, printed, pathOf, succeed, json, sent, expectWhole, expectToResume };
}

describe.each(RELEASES)("of what release %s stored", (release) => {
  test("a run that is done opens, and its goal file, settings, trust and memory mean the same", async () => {
    const w = await restored(release, "done");
    await w.expectWhole();
    await w.succeed("recheck", join(w.home, w.pathOf(/receipt\.json$/)));
    const { entries } = await w.json("memory");
    expect(entries).toMatchObject([
      { text: "The files are numbered from 1.", run: null },
      { run: w.printed.status.run },
    ]);
    const [{ goal, budget, settings }] = await w.events();
    expect(settings).toMatchObject({ allow: ["bash(make *)"], deny: ["read(.env)"] });

    expect(parseEvents(await w.succeed("resume", "--json")).at(-1).outcome).toBe("done");
    expect(w.server.requests).toEqual([]);
    await w.succeed("restore", "--to", "1");
    expect([w.has("done-1.txt"), w.has("done-2.txt")]).toEqual([true, false]);

    const [started] = parseEvents(await w.succeed("run", "GOAL.md", "--json"));
    expect(started).toMatchObject({ goal, budget, settings });
  });

  test("a paused run goes on with its reasoning, its commits and what was said to it", async () => {
    const w = await restored(release, "paused");
    await w.expectWhole();
    await w.expectToResume();
    expect(w.sent()).toMatch(/paused-1\.txt is next.*Keep it short/s);
    expect(git(w.dir, "rev-list", "--count", "HEAD")).toBe("3");
  });

  test("a run that was killed in a command goes on", async () => {
    const w = await restored(release, "killed");
    expect(w.printed.status).toMatchObject({ status: "crashed" });
    await w.expectWhole();
    await w.expectToResume();
    expect(w.sent()).toMatch(/interrupted/i);
  });

  if (release !== "1")
    test("a run goes on with its review's finding", async () => {
      const w = await restored(release, "finding");
      await w.expectWhole();
      await w.expectToResume();
      expect((await w.json("status")).checks.map(({ name }) => name)).toContain("test -f finding-2.txt");
    });

  if (release !== "1")
    test("attempts go on, each with the file that it had written", async () => {
      const w = await restored(release, "attempts");
      await w.expectWhole();
      expect(parseEvents(await w.succeed("resume", "--json")).at(-1).outcome).toBe("done");
      expect(new Set(w.begun)).toEqual(new Set(["attempts-2.txt"]));
      await w.succeed("recheck");
    });

  test("a conversation goes on, and the terminal has its history", async () => {
    const w = await restored(release, "conversation");
    await w.expectWhole();
    expect(await w.succeed("exec", "--continue", "And the next.")).toBe("Written.");
    expect(w.begun).toEqual(["talk-2.txt"]);
    expect(new History(w.dir, join(w.home, "state/history.jsonl")).older("")).toBe("/help");
  });

  test("a half-finished batch does only what is left", async () => {
    const w = await restored(release, "batch");
    const { jobs } = parseEvents(await w.succeed("batch", "../batch.yaml", "--json")).at(-1);
    expect(jobs.map(({ status, spent }) => [status, spent.rounds])).toEqual(Array(3).fill(["done", 2]));
    expect(w.begun).toEqual(["second-2.txt", "third-1.txt", "third-2.txt"]);
    expect(git(w.dir, "ls-tree", "--name-only", "untildone/third").split("\n")).toHaveLength(7);
  });

  test("a fleet's run is taken from its remote by a new machine", async () => {
    const w = await restored(release, "fleet");
    expect(await fleetAttempt(w.home, w.env, 2).news).toMatchObject({ ending: { status: "done" } });
    expect(w.begun).toEqual(["far-2.txt"]);
    expect(git(join(w.home, "origin.git"), "show", "untildone/far:far-1.txt")).toBe("content-1");
  });
});

test.for([
  ["done", /journal\.jsonl$/, ["status"]],
  ["done", /receipt\.json$/, ["recheck"]],
  ["done", /start\.json$/, ["restore", "--to", "start"]],
  ["done", /memory\/.*\.md$/, ["memory"]],
  ["batch", /batch\.json$/, ["batch", "../batch.yaml"]],
] as const)("a newer format is refused by name, and left as it is: %s, %s", async ([name, file, command]) => {
  const w = await restored(RELEASES[0], name);
  const path = join(w.home, w.pathOf(file));
  const newer = readFileSync(path, "utf8").replace(/("v": ?|memory, format )1/g, "$199");
  writeFileSync(path, newer);
  const { exitCode, stderr } = await w.cli(...command);
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/format 99.*Upgrade/s)]);
  expect(stderr).toContain(dirname(path));
  expect(readFileSync(path, "utf8")).toBe(newer);
});
