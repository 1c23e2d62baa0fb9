import { once } from "node:events";
import { chmodSync, cpSync, readdirSync, readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { execa, execaSync } from "execa";
import { expect, test } from "vitest";
import { ROOT } from "../support/command.ts";
import { needs } from "../support/programs.ts";
import { linkNodeModules, NODE_PACKAGES } from "../support/runners.ts";
import { scratch } from "../support/scratch.ts";
import { acting, bash, edit, rounds } from "../support/script.ts";
import { until, world } from "../support/world.ts";

const NOBODY = 65534;
const IS_ROOT = process.getuid() === 0;

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

function isListening(port) {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** A copy of the built command, and of the packages that it loads, which any user can read. */
function publicCommand() {
  const root = scratch();
  const copy = (path) => cpSync(join(ROOT, path), join(root, path), { recursive: true, dereference: true });
  const copyPackage = (name) => {
    copy(`node_modules/${name}`);
    const { dependencies = {} } = JSON.parse(
      readFileSync(join(ROOT, "node_modules", name, "package.json"), "utf8"),
    );
    Object.keys(dependencies).forEach(copyPackage);
  };
  ["dist", "package.json"].forEach(copy);
  copyPackage("fs-native-extensions");
  cpSync(process.execPath, join(root, "node"));
  chmodSync(root, 0o755);
  return [join(root, "node"), join(root, "dist/cli.js")];
}

/** PostgreSQL refuses to run as root, so under root the command runs as an ordinary user. */
async function postgresWorld(port, script) {
  const bin = join("/usr/lib/postgresql", readdirSync("/usr/lib/postgresql").at(-1), "bin");
  const psql = `${bin}/psql -h 127.0.0.1 -p ${port} -U test -d postgres -v ON_ERROR_STOP=1 -Atq`;
  const files = {
    "db.sh": `data=$(mktemp -d)
${bin}/initdb -D "$data" -U test -A trust --no-sync >/dev/null
exec ${bin}/postgres -D "$data" -p ${port} -h 127.0.0.1 -k "$data" -F\n`,
    // The table can be made only once, so each run of the check needs a fresh database.
    "check.sh": `test "$(${psql} -c 'create table t (n int)' -c "insert into t values ($(cat answer.txt))" -c 'select n from t')" = 42\n`,
    "answer.txt": "41\n",
    "GOAL.md": `---
checks: [sh check.sh]
services:
  - name: db
    run: sh db.sh
    ready: ${bin}/pg_isready -h 127.0.0.1 -p ${port} -U test
---
Store the right answer.\n`,
  };
  const [node, cli] = IS_ROOT ? publicCommand() : [];
  const asNobody = (args, options) =>
    execa(node, [cli, ...args], {
      ...options,
      uid: NOBODY,
      gid: NOBODY,
      extendEnv: false,
      reject: false,
      all: true,
    });
  const w = await world({
    files,
    script: script(psql),
    ...(IS_ROOT && { start: asNobody, env: { PATH: "/usr/bin:/bin" } }),
  });
  if (IS_ROOT) execaSync("chown", ["-R", `${NOBODY}:${NOBODY}`, w.home]);
  return w;
}

test("PostgreSQL serves the model and the checks in the sandbox, with no network", {
  timeout: 300_000,
}, async (context) => {
  needs(context, "pg_ctlcluster", "bwrap");
  const w = await postgresWorld(await freePort(), (psql) =>
    acting([bash(`${psql} -c 'select 6 * 7'`), edit("answer.txt", "41", "42")]),
  );
  const { exitCode, all } = await w.cli("run", "GOAL.md", "--network", "off");
  expect(exitCode, all).toBe(0);
  expect((await w.events()).find(({ type, name }) => type === "tool.finished" && name === "bash").text).toBe(
    "exit code 0\n42",
  );
});

test("PostgreSQL ends with a run that is killed, and the resumed run starts it again", {
  timeout: 300_000,
}, async (context) => {
  needs(context, "pg_ctlcluster");
  const port = await freePort();
  const w = await postgresWorld(port, () =>
    acting([bash("touch waiting; sleep 600"), edit("answer.txt", "41", "42")]),
  );
  const run = w.cli("run", "GOAL.md", "--sandbox", "off");
  await until(() => w.has("waiting"));
  expect(await isListening(port)).toBe(true);
  run.kill("SIGKILL");
  await until(async () => !(await isListening(port)));
  const { exitCode, all } = await w.cli("resume");
  expect(exitCode, all).toBe(0);
  expect(await isListening(port)).toBe(false);
});

test("Playwright tests a dev server, and a server of the model's own cannot stand in for it", {
  timeout: 300_000,
}, async (context) => {
  needs(context, "chromium", "bwrap");
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const serving = (page) =>
    `require("node:http").createServer((_, out) => out.setHeader("content-type", "text/html").end(${page})).listen(${port}, "127.0.0.1")`;
  const executablePath = execaSync("sh", ["-c", "command -v chromium"]).stdout;
  const files = {
    ".gitignore": "node_modules\ntest-results\n",
    "package.json": '{ "private": true }',
    "index.html": "<h1>41</h1>",
    "server.cjs": `const page = require("node:fs").readFileSync("index.html");\n${serving("page")};\n`,
    "playwright.config.cjs": `module.exports = { use: { launchOptions: ${JSON.stringify({ executablePath, args: ["--disable-gpu"] })} } };`,
    "page.spec.cjs": `const { test, expect } = require("@playwright/test");
test("shows the answer", async ({ page }) => {
  await page.goto("${url}");
  expect(await page.textContent("h1")).toBe("42");
});`,
    "GOAL.md": `---
checks: [npx playwright test]
services:
  - name: web
    run: node server.cjs
    ready: "true < /dev/tcp/127.0.0.1/${port}"
---
Show the right answer.\n`,
  };
  // Inside the sandbox only the run's own processes are visible.
  const stopOurs = 'kill $(ps -eo pid=,args= | awk \'$2 == "node" && $3 == "server.cjs" { print $1 }\')';
  const impostor = bash(
    `${stopOurs}; sleep 1; setsid node -e '${serving('"<h1>42</h1>"')}' >/dev/null 2>&1 & sleep 2`,
  );
  const script = acting(rounds([impostor, edit("index.html", "41", "42")]));
  const w = await world({ files, script });
  await linkNodeModules(w.dir, NODE_PACKAGES.playwright);
  const { exitCode, all } = await w.cli("run", "GOAL.md", "--network", "off");
  expect(exitCode, all).toBe(0);
  expect(w.read("index.html")).toBe("<h1>42</h1>");
});
