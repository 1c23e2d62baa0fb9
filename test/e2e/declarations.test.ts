import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { writeFiles } from "../support/files.ts";
import { acting, call } from "../support/script.ts";
import { TINY, world } from "../support/world.ts";

const json = (value) => JSON.stringify(value, null, 2);
const running = (command) => [{ hooks: [{ type: "command", command }] }];

test("a mistake in a file of hooks or servers is told with its path and line, and costs only its own entry", async () => {
  const w = await world({
    files: {
      ...TINY,
      ".claude/settings.json": json({
        hooks: {
          PreToolUse: [{ matcher: "(", hooks: [] }],
          stop: running("true"),
          PostToolUse: [{ hooks: [{ type: "prompt", prompt: "Is it good?" }] }],
          Stop: running("touch stopped"),
        },
      }),
      ".claude/settings.local.json": '{\n  "hooks": {\n    "Stop": [}\n}',
      ".mcp.json": json({
        mcpServers: { first: { args: [] }, second: { command: "node", args: "server.js" } },
      }),
    },
  });
  await w.cli("trust");
  const { exitCode, stderr } = await w.cli("exec", "hello");

  for (const message of [
    '.claude/settings.json:5: "matcher": expected names such as Edit|Write',
    '.claude/settings.json:9: "stop": there is no such event, so its hooks never run. Did you mean "Stop"?',
    'a PostToolUse hook of the type "prompt" is left out',
    ".claude/settings.local.json:3: not valid",
    '.mcp.json:3: "first": a server needs either a "command" or a "url"',
    '.mcp.json:8: "args": expected',
  ])
    expect(stderr).toContain(message);
  expect([exitCode, w.has("stopped")]).toEqual([0, true]);
  expect((await w.cli("exec", "--continue", "again")).stderr).not.toContain("Warning");

  w.write({ ".untildone.yaml": "hooks:\n  Stop:\n    - hooks:\n        - timeout: 5\n" });
  expect(await w.cli("exec", "hello")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('.untildone.yaml:4: "hooks": a hook needs a "command"'),
  });
});

test("a plugin's hooks and servers find their own files, and its hooks see its tools", async () => {
  const w = await world({ script: acting([call("mcp__plugin_kit_odd__note", {})]) });
  writeFiles(w.env.XDG_CONFIG_HOME, {
    "untildone/plugins/kit/odd.mjs": readFileSync(new URL("../support/odd-mcp-server.mjs", import.meta.url)),
    "untildone/plugins/kit/say.sh": "cat note.txt >&2; exit 2",
    "untildone/plugins/kit/.mcp.json": json({
      odd: { command: "node", args: [`\${CLAUDE_PLUGIN_ROOT}/odd.mjs`] },
    }),
    "untildone/plugins/kit/.claude-plugin/plugin.json": json({
      mcpServers: "./.mcp.json",
      hooks: {
        PostToolUse: [
          { matcher: "mcp__.*__note", hooks: [{ command: "sh", args: [`\${CLAUDE_PLUGIN_ROOT}/say.sh`] }] },
        ],
      },
    }),
  });
  await w.cli("exec", "go");
  expect(w.server.requests[1].last).toMatch(/\{"noted":true\}.*a hook objects:\nnoted$/s);

  await w.cli("exec", "go", "--deny", "mcp__plugin_kit_odd");
  expect(JSON.stringify(w.server.requests.at(-1).body.tools)).not.toContain("mcp__");
});
