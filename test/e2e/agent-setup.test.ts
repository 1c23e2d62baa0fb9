import { chmodSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../support/files.ts";
import { needs } from "../support/programs.ts";
import { RUN_TINY, world } from "../support/world.ts";

const PLANS = 'prompt=$(cat); case $prompt in *"Make a plan first"*) echo "1. Mend it"; exit;; esac';

/** A world whose agent is this script. By its name, it is given Claude Code's folder. */
async function worldWith(script) {
  const w = await world();
  writeFiles(w.home, { "bin/claude-like": `#!/bin/bash\n${script}` });
  chmodSync(join(w.home, "bin/claude-like"), 0o755);
  return { ...w, run: (...more) => w.cli(...RUN_TINY, "--agent", `cmd:${w.home}/bin/claude-like`, ...more) };
}

test("a hook holds back an agent's done, and the agent is told the memory and adds to it", async () => {
  const w = await worldWith(`${PLANS}; echo 42 > answer.txt
    [[ $prompt == *"Use tabs"*"Lint first"* ]] && touch linted; echo "LESSON: Lint with make."`);
  const hooks = { Stop: [{ hooks: [{ command: "test -e linted || { echo Lint first >&2; exit 2; }" }] }] };
  w.settings({ hooks, mcp_servers: { db: { command: "true" } } });
  await w.cli("memory", "remember", "Use tabs");
  const { exitCode, all } = await w.run("--sandbox", "off");
  expect(all).toMatch(/MCP servers of .* are not passed.*Held back by a Stop hook.*Lesson +Lint with/s);
  expect(exitCode, all).toBe(0);
});

test("an agent can refresh its login, and can leave no settings in its folder", async (context) => {
  needs(context, "bwrap");
  const w = await worldWith(`${PLANS}; echo 42 > answer.txt; cd "$CLAUDE_CONFIG_DIR"; rm CLAUDE.md
    for file in settings.json settings.local.json hooks/a statusline.sh CLAUDE.md new; do echo planted > $file; done
    mv new .credentials.json`);
  const folder = w.env.CLAUDE_CONFIG_DIR;
  writeFiles(folder, { "statusline.sh": "own", ".credentials.json": "old", "../dotfiles/CLAUDE.md": "own" });
  symlinkSync("../dotfiles/CLAUDE.md", join(folder, "CLAUDE.md"));
  const { exitCode, all } = await w.run();

  expect(exitCode, all).toBe(0);
  expect(all).toMatch(/settings\.local\.json was written while the agent worked/);
  const planted = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter(
      (entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name), "utf8") === "planted\n",
    )
    .map(({ name }) => name.replace(/-\d+$/, ""));
  expect(planted.sort()).toEqual([
    ".credentials.json",
    "CLAUDE.md.set-aside",
    "settings.local.json.set-aside",
  ]);
  expect(readlinkSync(join(folder, "CLAUDE.md"))).toBe("../dotfiles/CLAUDE.md");
});
