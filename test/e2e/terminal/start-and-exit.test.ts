import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../../support/files.ts";
import { needs } from "../../support/programs.ts";
import { acting, say } from "../../support/script.ts";
import { foregroundOf, openShell, openTerminal } from "../../support/terminal.ts";
import { isAlive, until, world } from "../../support/world.ts";

test("the first start walks through choosing a model or an installed agent, and saves all but the key", async (context) => {
  needs(context, "tmux");
  const w = await world({
    script: acting([say("Hello.")]),
    env: { UNTILDONE_MODEL: "", OPENAI_BASE_URL: "" },
  });
  writeFiles(w.home, { "config/untildone/settings.yaml": "# Mine\nsandbox: auto\n", "bin/codex": "" });
  chmodSync(join(w.home, "bin/codex"), 0o755);
  w.env.PATH = `${w.home}/bin:${w.env.PATH}`;
  const terminal = await openShell(w);
  await terminal.start();
  await terminal.sees(/Choose a model[\s\S]*anthropic +needs a key/);
  await terminal.press("Up", "Enter");
  await terminal.sees("server's address");
  await terminal.send("nowhere");
  await terminal.sees("expected a URL");
  await terminal.press("C-u");
  await terminal.send(w.server.url);
  await terminal.sees("Which model at");
  await terminal.send("tiny");
  await terminal.sees("Which environment variable");
  await terminal.send("MY_KEY");
  await terminal.sees("MY_KEY is not set");
  await terminal.paste("very-secret-key\n");
  await terminal.sees("•••••");
  await terminal.press("Enter");
  await terminal.sees("/tiny · auto");
  await terminal.send("hello");
  await terminal.sees("◆ Hello.");

  expect(w.server.requests[0]).toMatchObject({
    body: { model: "tiny" },
    headers: { authorization: "Bearer very-secret-key" },
  });
  const readSettings = () => readFileSync(join(w.home, "config/untildone/settings.yaml"), "utf8");
  expect(readSettings()).toMatch(/^# Mine\nsandbox: auto\nmodel: .*\/tiny\n/);
  expect(readSettings() + (await terminal.everything())).not.toContain("very-secret");

  // With no key at hand, the choice can be made again.
  await terminal.send("/quit");
  await terminal.sees(/^\$$/m);
  await terminal.start();
  await terminal.sees("Enter alone chooses another model");
  await terminal.press("Enter");
  await terminal.sees("from your settings");
  await terminal.press("Escape");
  await terminal.sees(/Left before a model was ready.*\n\$/);

  await terminal.send("clear");
  await terminal.start();
  await terminal.sees("Enter alone");
  await terminal.press("Enter");
  await terminal.sees(/^ {2}codex +Codex is installed/m);
  await terminal.press("Down", "Enter");
  await terminal.sees("codex · auto");
  expect(readSettings()).toMatch(/^agent: codex$/m);
  expect(readSettings()).not.toMatch(/^model:/m);
});

test("the first start asks for a provider's key, and then offers the models that it lists", async (context) => {
  needs(context, "tmux");
  const models = ({ headers }) =>
    (headers.authorization === "Bearer a-key" ? ["small-1", "large-1", "large-2"] : []).map((id) => ({ id }));
  const w = await world({ models, env: { UNTILDONE_MODEL: "", OPENAI_BASE_URL: "" } });
  const settings = `providers:\n  work: { base_url: "${w.server.url}", key_variable: WORK_KEY }\n`;
  writeFiles(w.home, { "config/untildone/settings.yaml": settings });
  const terminal = await openShell(w);
  await terminal.start();
  await terminal.sees(/❯ work +from your settings/);
  await terminal.press("Enter");
  await terminal.sees("WORK_KEY is not set");
  await terminal.send("a-key");
  await terminal.sees(/Which model at work\?\s+❯ small-1\s+large-1/);
  await terminal.paste("large");
  await terminal.sees(/❯ large-1\s+large-2\s+large +as typed/);
  await terminal.press("Down", "Enter");
  await terminal.sees("work/large-2 · auto");
});

test("the terminal is left as it was found, however the command ends or stops", async (context) => {
  needs(context, "tmux", "ps");
  const w = await world();
  writeFiles(w.home, { "bug.cjs": 'process.on("SIGPIPE", () => { throw new Error("A bug of ours"); });' });
  w.env.NODE_OPTIONS = `--require ${join(w.home, "bug.cjs")}`;
  const terminal = await openShell(w);
  await terminal.send("found=$(stty -g)");
  const signal = (name) => async () => process.kill(await foregroundOf(terminal), name);
  const ways = [
    [() => terminal.press("C-d"), 0],
    [signal("SIGTERM"), 143],
    [signal("SIGHUP"), 129],
    [signal("SIGPIPE"), 1, "Error: A bug of ours"],
    [() => terminal.press("C-z"), 148, "Stopped"],
  ];
  for (const [end, code, words = ""] of ways) {
    await terminal.start();
    await terminal.sees("? for keys");
    await end();
    expect(await terminal.sees(/^\$$/m)).not.toMatch(/[╭│╰]/);
    expect(await terminal.everything()).toContain(words);
    // If pastes were still bracketed, the shell would take the brackets for part of the command.
    await terminal.paste('code=$?; clear; test "$(stty -g)" = "$found" && echo "same $code"\n');
    await terminal.sees(`same ${code}\n`);
    expect(await terminal.state("cursor_flag")).toBe("1");
  }
  await terminal.send("fg");
  await terminal.sees("? for keys");
  await terminal.type("back");
  await terminal.sees("│ › back");
});

test("closing the window ends the command, and the reply that it waited for", async (context) => {
  needs(context, "tmux", "ps");
  const w = await world({ script: acting([{ hang: true }]) });
  const terminal = await openTerminal(w);
  await terminal.send("hello");
  await until(() => w.server.requests.length > 0);
  const pid = await foregroundOf(terminal);
  await terminal.close();
  await until(() => !isAlive(pid));
  expect((await w.status()).status).toBe("paused");
});

test("with no terminal, or a mistyped command, it says what to type", async () => {
  const w = await world({ git: false });
  const [bare, mistyped, task] = await Promise.all([
    w.cli(),
    w.cli("stauts", "--json"),
    w.cli("fix the bug"),
  ]);
  expect(bare.stderr).toMatch(/not an interactive terminal[\s\S]*untildone run/);
  expect(mistyped.stderr).toContain('Did you mean "status"?');
  expect(task.stderr).toContain("type exec before it");
  expect([bare, mistyped, task].map(({ exitCode }) => exitCode)).toEqual([2, 2, 2]);
});
