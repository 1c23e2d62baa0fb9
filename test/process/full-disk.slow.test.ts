import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { CLI } from "../support/command.ts";
import { needs } from "../support/programs.ts";
import { acting, bash, call } from "../support/script.ts";
import { FIX, RUN_TINY, world } from "../support/world.ts";

const ON_SMALL_DISK = 'mount -t tmpfs -o size=8m,nr_inodes=300 small "$TMPDIR" && exec "$@"';

test.for([
  ["a large file", "off", bash('yes > "$TMPDIR/big"')],
  ["many files", "off", bash('cd "$TMPDIR"; touch $(seq 400)')],
  ["a background job", "off", call("bash", { command: 'sleep 0.7; yes > "$TMPDIR/big"', background: true })],
  ["the sandbox's own /tmp", "on", bash("yes > /tmp/big")],
])("a run goes on when the model fills its temporary folder, by %s", async ([, sandbox, fill], context) => {
  needs(context, "unshare", "bwrap");
  const w = await world({ script: acting([fill, bash("sleep 2"), FIX]) });
  const TMPDIR = join(w.home, "small");
  mkdirSync(TMPDIR);
  const run = [process.execPath, CLI, ...RUN_TINY, "--sandbox", sandbox];
  const { exitCode, all } = await execa(
    "unshare",
    ["--map-root-user", "--mount", "sh", "-c", ON_SMALL_DISK, "sh", ...run],
    {
      cwd: w.dir,
      env: { ...w.env, TMPDIR },
      extendEnv: false,
      reject: false,
      all: true,
      stdin: "ignore",
    },
  );
  expect(exitCode, all).toBe(0);
  expect(JSON.stringify(w.server.requests.at(-1).body)).toContain("The disk that holds $TMPDIR filled up");
});
