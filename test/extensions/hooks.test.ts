import { join } from "node:path";
import { expect, test } from "vitest";
import { declarationsOf, everyDeclaration } from "../../src/extensions/declarations.ts";
import { hooksOf } from "../../src/extensions/hooks/read.ts";
import { grantTrust } from "../../src/store/settings/trust.ts";
import { writeFiles } from "../support/files.ts";
import { homeWith } from "./home.ts";

const on = (event, command) => ({ [event]: [{ hooks: [{ type: "command", command }] }] });
const stop = (command, more) => JSON.stringify({ hooks: on("Stop", command), ...more });

async function trusting(files) {
  const h = homeWith(files);
  const declared = await everyDeclaration(h, ["hooks"], h.warn);
  grantTrust(h.workspace, ...declared.flatMap(({ seal }) => seal ?? []));
  const lines = async (place = h) =>
    hooksOf((await declarationsOf(place, h.warn)).hooks, place, h.warn).map(({ line }) => line);
  return { ...h, lines };
}

test("disableAllHooks reaches Claude Code's other files and plugins, but a project's never the user's", async () => {
  const h = await trusting({
    ".config/untildone/settings.json": stop("ours"),
    ".claude/settings.json": stop("user"),
    ".codex/hooks.json": stop("codex"),
    ".agents/plugins/kit/hooks/hooks.json": stop("plugin"),
    "project/.claude/settings.json": stop("project"),
  });
  expect(await h.lines()).toEqual(["ours", "user", "codex", "project", "plugin"]);

  writeFiles(h.workspace, { ".claude/settings.local.json": '{ "disableAllHooks": true }' });
  expect(await h.lines()).toEqual(["ours", "user", "codex", "plugin"]);
  expect(h.warnings.join()).toMatch(/\.claude\/settings\.json do not run, because .*settings\.local\.json/);

  writeFiles(h.workspace, { ".claude/settings.local.json": "{}" });
  writeFiles(h.home, { ".claude/settings.json": stop("user", { disableAllHooks: true }) });
  expect(await h.lines()).toEqual(["ours", "codex"]);
});

test("events that only another agent has are named in one warning", async () => {
  const hooks = { ...on("UserPromptSubmit", "a"), ...on("Notification", "b"), ...on("PostCompact", "c") };
  const h = await trusting({ ".claude/settings.json": JSON.stringify({ hooks }) });
  expect(await h.lines()).toEqual([]);
  expect(h.warnings).toEqual([expect.stringContaining("Hooks for UserPromptSubmit, PostCompact are left")]);
});

test("a worktree keeps the hooks that git does not track, and trust still covers the scripts there", async () => {
  const line = 'sh "$(git rev-parse --show-toplevel)/guard.sh"';
  const h = await trusting({
    "project/.claude/settings.local.json": stop(line),
    "project/guard.sh": "exit 2",
    "worktree/guard.sh": "exit 2",
  });
  const place = { workspace: join(h.home, "worktree"), worktree: { origin: h.workspace } };
  expect(await h.lines(place)).toEqual([line]);

  writeFiles(place.workspace, { "guard.sh": "true" });
  expect(await h.lines(place)).toEqual([]);
  expect(h.warnings.join()).toContain("has changed since you trusted it");
});
