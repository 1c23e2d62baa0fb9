import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { everyDeclaration } from "../../src/extensions/declarations.ts";
import { markActive, runThatChanged } from "../../src/extensions/trust/active-periods.ts";
import { grantTrust } from "../../src/store/settings/trust.ts";
import { writeFiles } from "../support/files.ts";
import { homeWith } from "./home.ts";

const stop = (command, more) => ({ hooks: { Stop: [{ hooks: [{ type: "command", command, ...more }] }] } });

test("trust covers what would run, and lapses when that changes", async () => {
  const settings = stop('sh "$CLAUDE_PROJECT_DIR/lint.sh" src.txt', { sandbox: false });
  const h = homeWith({
    ".claude/settings.json": JSON.stringify(stop("true")),
    "project/.claude/settings.json": JSON.stringify(settings),
    "project/.agents/plugins/kit/.mcp.json": '{ "db": { "command": "node", "args": ["db.js"] } }',
    "project/lint.sh": "true",
    "project/src.txt": "a",
  });
  const all = () => everyDeclaration(h, ["hooks", "mcp"], h.warn);
  const trustAfter = async (files) => {
    writeFiles(h.workspace, files);
    return (await all()).map(({ trust }) => trust);
  };
  expect(await all()).toMatchObject([
    { trust: "trusted", runs: [{ sandbox: true }] },
    { trust: "unknown", runs: [{ under: "Stop", sandbox: false }], scripts: ["lint.sh"] },
    { trust: "unknown", runs: [{ kind: "mcp", line: "node db.js" }] },
  ]);

  grantTrust(h.workspace, ...(await all()).flatMap(({ seal }) => seal ?? []));
  const harmless = {
    "src.txt": "b",
    ".claude/settings.json": JSON.stringify({ ...settings, permissions: {} }),
  };
  expect(await trustAfter(harmless)).toEqual(["trusted", "trusted", "trusted"]);
  expect(await trustAfter({ "lint.sh": "false" })).toEqual(["trusted", "changed", "trusted"]);
  expect(await trustAfter({ ".agents/plugins/kit/new.js": "" })).toEqual(["trusted", "changed", "changed"]);
});

test("a killed run is not blamed for an edit made long after, even when it is resumed", () => {
  const h = homeWith({ "project/AGENTS.md": "Use tabs." });
  const run = { id: "killed", workspace: h.workspace };
  onTestFinished(() => void vi.useRealTimers());
  vi.useFakeTimers({ now: Date.now() - 60_000 });
  markActive(run);
  vi.clearAllTimers();
  vi.advanceTimersByTime(120_000);
  markActive(run)();
  expect(runThatChanged(join(h.workspace, "AGENTS.md"))).toBeUndefined();

  vi.setSystemTime(Date.now() - 120_000);
  markActive({ ...run, id: "live" });
  vi.advanceTimersByTime(60_000);
  expect(runThatChanged(join(h.workspace, "AGENTS.md"))).toBe("live");
});
