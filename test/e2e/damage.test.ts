import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { CLI } from "../support/command.ts";
import { writeFiles } from "../support/files.ts";
import { needs } from "../support/programs.ts";
import { acting, bash, say, write } from "../support/script.ts";
import { FIX, RUN_TINY, until, world } from "../support/world.ts";

/** A run that has stopped after its plan, and the ways to its files. */
async function stopped(answers = [FIX]) {
  const w = await world({ script: acting(answers) });
  await w.cli(...RUN_TINY, "--max-steps", "1");
  const folder = w.runFolder((await w.status()).run);
  const journal = join(folder, "journal.jsonl");
  return {
    ...w,
    folder,
    journal,
    text: () => readFileSync(journal, "utf8"),
    resume: () => w.cli("resume", "--max-steps", "9"),
  };
}

test("a torn tail is set aside, and a damaged or missing checkpoint is rebuilt", async () => {
  const w = await stopped();
  const [checkpoint, before] = [join(w.folder, "checkpoint.json"), await w.status()];
  writeFileSync(checkpoint, readFileSync(checkpoint, "utf8").replace('"steps":1', '"steps":7'));
  expect(await w.status()).toEqual(before);
  rmSync(checkpoint);
  appendFileSync(w.journal, '{"v":2,"seq":');
  expect(await w.status()).toEqual(before);

  expect((await w.resume()).exitCode).toBe(0);
  expect(readFileSync(join(w.folder, "journal.torn"), "utf8")).toBe('{"v":2,"seq":\n');
  expect(existsSync(checkpoint)).toBe(true);
  const events = await w.events();
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
});

test("damage before the checkpoint, and a newer format, are refused by name and never overwritten", async () => {
  const w = await stopped();
  const whole = w.text();
  for (const [damaged, message] of [
    [whole.replace('{"v":2,"seq":3,', '#"v":1,"seq":3,'), /journal.jsonl:3 is damaged/],
    [whole.replace(/^.*"seq":3,.*\n/m, ""), /journal.jsonl:3 is damaged: it holds event 4/],
    [whole.replace("{", "#"), /first line of .*journal.jsonl is damaged/],
    [whole.replaceAll('{"v":2,', '{"v":3,'), /journal format 3.*Upgrade/],
  ]) {
    writeFileSync(w.journal, damaged);
    expect(await w.resume()).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
    expect(w.text()).toBe(damaged);
  }
  expect((await w.cli("status")).stderr).toContain("journal format 3");
});

test.for([
  ["after", "42\n", /Wrote answer.txt/],
  ["before", "41\n", /answer.txt was not changed/],
])("an edit that was killed just %s it wrote is settled by the file's hash", async ([, content, result]) => {
  const w = await stopped([FIX, say("Done."), write("answer.txt", "42\n")]);
  await w.resume();
  writeFileSync(w.journal, w.text().match(/^[\s\S]*?"file.writing".*\n/)[0]);
  w.write({ "answer.txt": content, ".answer.txt.untildone-draft": "4" });
  const asked = w.server.requests.length;

  expect((await w.resume()).exitCode).toBe(0);
  expect(w.server.requests[asked].messages.find(({ role }) => role === "tool").text).toMatch(result);
  expect(w.has(".answer.txt.untildone-draft")).toBe(false);
});

test("a request that was in flight at a kill is charged, by estimate", async () => {
  const w = await stopped([{ hang: true }, FIX]);
  const running = w.resume();
  await until(() => w.server.requests.length === 2);
  running.kill("SIGKILL");
  await running;
  const lost = (await w.events()).findLast(({ type }) => type === "request.started");
  await w.resume();
  const replies = (await w.events()).filter(({ type }) => type === "reply.received");
  const tokens = [lost, ...replies].reduce((sum, { usage }) => sum + usage.input + usage.output, 0);
  expect((await w.status()).spent).toMatchObject({ tokens, estimated: true });
});

test("of two resumes at once, one wins", async () => {
  const w = await stopped([bash("until test -e go; do sleep 0.05; done"), FIX]);
  const both = [w.resume(), w.resume()];
  expect((await Promise.race(both)).exitCode).toBe(2);
  w.write({ go: "" });
  expect((await Promise.all(both)).map(({ exitCode }) => exitCode).sort()).toEqual([0, 2]);
  expect(w.text().match(/"run.resumed"/g)).toHaveLength(1);
});

test("a run that was killed before its first event is no run, and is in nobody's way", async () => {
  const w = await world({ script: acting([FIX]) });
  writeFiles(w.runFolder("abcdef0123"), { "journal.jsonl": '{"v":1,"se', lock: "1" });
  expect(await w.cli("resume", "abcdef")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("no run"),
  });
  expect((await w.cli("resume", "--all")).exitCode).toBe(0);
  expect((await w.cli(...RUN_TINY)).exitCode).toBe(0);
  expect(JSON.parse((await w.cli("list", "--all", "--json")).stdout)).toHaveLength(1);
});

// The small disk is mounted in a namespace of its own, so all that must see it runs in one script.
const ON_A_SMALL_DISK = `
node=$1 cli=$2 small=$3; shift 3
cp -a "$small" ../seed && mount -t tmpfs -o size=4m small "$small" && cp -a ../seed/. "$small" && cd "$PWD" || exit 99
(until test -e ../fill; do sleep 0.02; done; cat /dev/zero > "$small/filler"; touch ../full) 2>/dev/null &
"$node" "$cli" "$@" >/dev/null; echo "$?"
"$node" "$cli" status --json; cat answer.txt
rm "$small/filler"; "$node" "$cli" resume >/dev/null; echo "$?"`;

test.for(["state", "project"])(
  "a full disk under the %s ends as failed, cuts no file short, and resumes",
  async (name, context) => {
    needs(context, "unshare");
    if ((await execa("unshare", ["-rm", "true"], { reject: false })).failed)
      context.skip("needs user namespaces");
    const fillThenWrite = async () => {
      w.write({ "../fill": "" });
      await until(() => w.has("../full"));
      return write("answer.txt", "4".repeat(20_000));
    };
    const w = await world({ script: acting([fillThenWrite, FIX]) });
    mkdirSync(join(w.home, name), { recursive: true });
    const script = [
      "sh",
      "-c",
      ON_A_SMALL_DISK,
      "sh",
      process.execPath,
      CLI,
      join(w.home, name),
      ...RUN_TINY,
    ];
    const { stdout } = await execa("unshare", ["-rm", ...script], {
      cwd: w.dir,
      env: w.env,
      extendEnv: false,
    });
    const [code, status, answer, resumed] = stdout.split("\n");
    expect(JSON.parse(status)).toMatchObject({
      status: "failed",
      reason: expect.stringContaining("disk is full"),
    });
    expect([code, answer, resumed]).toEqual(["1", "41", "0"]);
  },
);
