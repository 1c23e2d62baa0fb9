import { appendFileSync, existsSync, readdirSync, readFileSync, realpathSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { serviceKind } from "../../src/client/service/definitions.ts";
import { parseEvents } from "../support/command.ts";
import { git, writeFiles } from "../support/files.ts";
import { FIX, RUN_TINY, until, world } from "../support/in-process.ts";
import { needs } from "../support/programs.ts";
import { acting, bash } from "../support/script.ts";

const gc = async (w, ...args) => JSON.parse((await w.cli("gc", "--json", ...args)).stdout);
const notifyWith = (w, notify) => w.settings({ notify });

test("gc removes old runs and what a crash left, and never a live run", async () => {
  const w = await world({ script: acting([bash("touch held; sleep 600")]) });
  await w.cli(...RUN_TINY, "--max-steps", "1");
  const old = (await w.status()).run;
  const running = w.spawn(...RUN_TINY, "--max-steps", "9");
  await until(() => w.has("held"));
  const live = (await w.status()).run;

  expect((await gc(w)).removed).toEqual([]);
  expect((await gc(w, "--older-than", "0", "--dry-run")).removed).toMatchObject([{ run: old }]);
  expect((await gc(w, "--older-than", "0")).removed).toMatchObject([{ run: old }]);
  expect([existsSync(w.runFolder(old)), (await w.status()).status]).toEqual([false, "running"]);

  running.kill("SIGKILL");
  await running;
  writeFiles(w.runFolder("abcdef0123"), { lock: "1" });
  utimesSync(w.runFolder("abcdef0123"), 0, 0);
  expect((await gc(w)).removed).toMatchObject([{ run: "abcdef0123" }]);
  expect(readdirSync(w.runFolder(live)).filter((name) => /^(lock|socket|reserve)$/.test(name))).toEqual([]);
  expect(readdirSync(join(w.env.UNTILDONE_HOME, "locks"))).toEqual([]);
  expect(await w.cli("gc", "--older-than", "7")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("unit"),
  });
});

test("gc keeps a worktree until its work is committed and merged", async () => {
  const w = await world({ script: acting([FIX]) });
  expect((await w.cli(...RUN_TINY, "--worktree")).exitCode).toBe(0);
  const { run, workspace } = await w.status();
  writeFiles(workspace, { "notes.txt": "mine\n" });
  expect((await gc(w, "--older-than", "0")).kept[0].reason).toContain("not committed");
  git(workspace, "add", "--all");
  git(workspace, "commit", "--message=Notes");
  expect((await gc(w, "--older-than", "0")).kept[0].reason).toContain("not merged");
  git(w.dir, "merge", `untildone/${run}`);
  expect((await gc(w, "--older-than", "0")).removed).toMatchObject([{ run }]);
  expect([existsSync(workspace), w.read("notes.txt")]).toEqual([false, "mine\n"]);
});

test("notify gets the ending and no key, and a command that fails changes no outcome", async () => {
  const w = await world({ script: acting([FIX]), env: { OPENAI_API_KEY: "sk-test-0123456789abcdefghij" } });
  notifyWith(w, "cat > ../told.json; printenv OPENAI_API_KEY >> ../told.json; exit 9");
  const { exitCode, stdout, stderr } = await w.cli(...RUN_TINY, "--json");
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining("notify command ended with 9")]);
  expect(parseEvents(w.read("../told.json"))).toEqual(parseEvents(stdout).slice(-1));
});

test("notify tells of a question that needs a person", async () => {
  const w = await world({ script: acting([FIX]) });
  notifyWith(w, "cat >> ../told.json");
  await w.cli(...RUN_TINY, "--mode", "ask", "--max-steps", "2");
  expect(
    parseEvents(w.read("../told.json"))
      .map(({ type }) => type)
      .sort(),
  ).toEqual(["approval.requested", "run.ended"]);
});

test.runIf(process.platform === "linux")(
  "the service's unit is valid and holds no key, and doctor misses the key until it is given",
  async (context) => {
    needs(context, "systemd-analyze");
    const key = "sk-test-0123456789abcdefghij";
    const w = await world({ env: { OPENAI_API_KEY: key } });
    w.env.XDG_CONFIG_HOME = join(w.home, "100% my $config");
    const { file, key_file } = JSON.parse((await w.cli("service", "install", "--json")).stdout);
    const link = join(file, "../default.target.wants/untildone.service");
    expect(realpathSync(link)).toBe(file);
    expect(readFileSync(file, "utf8")).toMatch(/100%% my \$\$config.*"resume" "--all"/);
    expect(readFileSync(file, "utf8") + readFileSync(key_file, "utf8")).not.toContain(key);
    expect((await execa("systemd-analyze", ["verify", "--man=no", file], { all: true })).all).not.toContain(
      "untildone",
    );

    expect((await w.cli("doctor")).stdout).toContain("OPENAI_API_KEY will not be set");
    appendFileSync(key_file, `OPENAI_API_KEY=${key}\n`);
    await w.cli("service", "install");
    expect((await w.cli("doctor")).stdout).toContain("has every key");
    await w.cli("service", "uninstall");
    expect([file, link, key_file].map(existsSync)).toEqual([false, false, true]);
  },
);

test("in a launchd agent, paths stay text", () => {
  const text = serviceKind("darwin").text({ argv: ["/a&b/<node>"], env: { PATH: "</dict>" } });
  expect(text).toContain("<string>/a&#38;b/&#60;node&#62;</string>");
  expect(text.match(/<\/dict>/g)).toHaveLength(2);
});
