import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { nodeModules } from "../support/runners.ts";
import { acting, call, say } from "../support/script.ts";
import { FIX, isAlive, RUN_TINY, TINY, until, world } from "../support/world.ts";

const ODD = readFileSync(new URL("../support/odd-mcp-server.mjs", import.meta.url), "utf8");
const FILES = { ...TINY, ".gitignore": "*.log\n", "odd.mjs": ODD };
const TOKEN = "a-Token-for-MCP-0123456789";
/** The reference server would listen on every address. */
const ON_LOOPBACK = `import { Server } from "node:net";
  const { listen } = Server.prototype;
  Server.prototype.listen = function () {
    return listen.call(this, Number(process.env.PORT), "127.0.0.1", () => process.send(this.address().port));
  };`;

let everything = "";
beforeAll(async () => {
  const modules = await nodeModules(["@modelcontextprotocol/server-everything@2026.8.31"]);
  everything = join(modules, "@modelcontextprotocol/server-everything/dist/index.js");
});

const usersServers = (w, mcp_servers) => w.settings({ mcp_servers });
const offeredIn = ({ body }) =>
  body.tools.map((tool) => tool.function).filter(({ name }) => name.startsWith("mcp__"));
const resultsOf = (w) =>
  w.server.requests
    .at(-1)
    .messages.filter(({ role }) => role === "tool")
    .map(({ text }) => text.replace(/^Success: /, ""));

async function overHttp(port = 0) {
  const preload = `--import=data:text/javascript,${encodeURIComponent(ON_LOOPBACK)}`;
  const options = { env: { PORT: String(port) }, ipc: true, reject: false };
  const child = execa(process.execPath, [preload, everything, "streamableHttp"], options);
  const kill = () => child.kill("SIGKILL") && child;
  onTestFinished(() => void kill());
  return { port: await child.getOneMessage(), kill };
}

test("a trusted .mcp.json gives a run the reference server's tools, under its mode and without its secrets", async () => {
  const server = {
    command: "node",
    args: [`\${SERVER}`],
    env: { MINE: `\${MY_TOKEN}`, OTHER: `\${UNSET:-usual}` },
  };
  const w = await world({
    files: { ...FILES, ".mcp.json": JSON.stringify({ mcpServers: { all: server } }) },
    env: {
      SERVER: everything,
      MY_TOKEN: TOKEN,
      OTHER_TOKEN: `${TOKEN}-other`,
      OPENAI_API_KEY: `${TOKEN}-key`,
    },
    script: acting([
      say("Hello."),
      call("mcp__all__get-sum", { a: 40, b: 2 }),
      call("mcp__all__get-sum", { a: "forty" }),
      call("mcp__all__get-tiny-image", {}),
      call("mcp__all__get-env", {}),
      call("mcp__all__toggle-simulated-logging", {}),
      FIX,
    ]),
  });
  expect((await w.cli("exec", "hello")).stderr).toContain(".mcp.json is not trusted");
  expect(offeredIn(w.server.requests[0])).toEqual([]);

  await w.cli("trust");
  const { exitCode } = await w.cli(...RUN_TINY, "--mode", "auto-edit", "--deny", "mcp__all__gzip*");
  const [sum, mistake, image, env, toggle] = resultsOf(w);
  expect([exitCode, sum, mistake, image, toggle]).toEqual([
    0,
    expect.stringContaining("is 42"),
    expect.stringMatching(/invalid/i),
    expect.stringMatching(/A PNG image of \d+ × \d+ pixels/),
    expect.stringContaining("needs approval in the mode auto-edit"),
  ]);
  expect(JSON.parse(env)).toMatchObject({ MINE: expect.stringContaining("[masked secret"), OTHER: "usual" });
  expect(env).not.toMatch(/"OTHER_TOKEN"|OPENAI_API_KEY/);
  const offered = offeredIn(w.server.requests[1]);
  expect(offered.find(({ name }) => name === "mcp__all__echo").parameters.required).toEqual(["message"]);
  expect(offered.filter(({ name }) => /gzip|research/.test(name))).toEqual([]);
  expect((await w.events()).find(({ type }) => type === "proof.finished").caveats.join()).not.toContain(
    "still running",
  );
});

test("over HTTP a server that comes back is used again, and a call that it drops fails at once", async () => {
  let server = await overHttp();
  const echo = (message) => call("mcp__web__echo", { message });
  const w = await world({
    script: acting([
      echo("one"),
      async () => {
        await server.kill();
        server = await overHttp(server.port);
        return echo("two");
      },
      () => {
        void until(async () => (await w.events()).some(({ name }) => /long-running/.test(name))).then(
          server.kill,
        );
        return call("mcp__web__trigger-long-running-operation", { duration: 600, steps: 1 });
      },
      echo("three"),
    ]),
  });
  usersServers(w, { web: { type: "http", url: `http://127.0.0.1:${server.port}/mcp` } });
  expect((await w.cli("exec", "go")).exitCode).toBe(0);
  expect(resultsOf(w)).toEqual([
    "Echo: one",
    "Echo: two",
    expect.stringContaining('The MCP server "web" failed'),
    expect.stringContaining("ECONNREFUSED"),
  ]);
});

test("pages are followed, names made safe, output and time bounded, and a dead server started again", async () => {
  const odd = (name, args = {}) => call(`mcp__odd_one__${name}`, args);
  const nth = (index) => (request) => call(offeredIn(request)[index].name, {});
  const w = await world({
    files: FILES,
    script: acting([
      ...[
        nth(0),
        nth(1),
        nth(5),
        odd("refuse"),
        odd("flood", { bytes: 1e6 }),
        call("mcp__slow__hang", {}),
        odd("die"),
      ],
      ...[odd("flood", { bytes: 17e6 }), odd("note")],
    ]),
  });
  const server = { command: "node", args: ["odd.mjs"], sandbox: false };
  usersServers(w, { "odd one": server, slow: { ...server, timeout_s: 0.2 } });
  const { stderr } = await w.cli("exec", "go");

  const offered = offeredIn(w.server.requests[0]);
  expect(new Set(offered.map(({ name }) => /^[\w-]{1,64}$/.exec(name)[0])).size).toBe(16);
  expect(offered[0].parameters).toEqual({
    type: "object",
    properties: { list: { type: "array", items: {} } },
  });
  expect(resultsOf(w)).toEqual([
    "dotted",
    "slashed",
    "long",
    "Failure: No.",
    expect.stringMatching(/^[\s\S]{0,24000}$/),
    expect.stringContaining("no answer in 0.2s"),
    expect.stringMatching(/exit code 7.*a line of log.*was not sent again/s),
    expect.stringContaining("over the limit of 16 MB"),
    '{"noted":true}',
  ]);
  expect(stderr).toMatch(/1 malformed tool.*was lost/s);
  expect(w.read("starts.log").trim().split("\n").map(Number).map(isAlive)).toEqual(Array(6).fill(false));
});

test("a kill ends the servers, and the resumed run has the same tools without asking for them again", async () => {
  const w = await world({ files: FILES, script: acting([call("mcp__odd__note", {}), { hang: true }, FIX]) });
  usersServers(w, { odd: { command: "node", args: ["odd.mjs"], sandbox: false } });
  const running = w.cli(...RUN_TINY);
  await until(() => w.server.requests.length === 3);
  running.kill("SIGKILL");
  const starts = w.read("starts.log");
  await until(() => !starts.trim().split("\n").map(Number).some(isAlive));

  expect((await w.cli("resume")).exitCode).toBe(0);
  expect(w.server.requests.at(-1).body.tools).toEqual(w.server.requests[0].body.tools);
  expect(w.read("starts.log")).toBe(starts);
});

test("each broken server is a warning that says why, and the run goes on", async () => {
  const seen = [];
  const locked = createServer(({ headers }, response) => {
    seen.push(headers.authorization);
    response.writeHead(401).end(headers.authorization);
  });
  await once(locked.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void locked.close());
  const url = `http://127.0.0.1:${locked.address().port}/`;
  const w = await world({
    env: { OPENAI_API_KEY: `${TOKEN}-key` },
    script: acting([FIX]),
  });
  usersServers(w, {
    absent: { command: "no-such-program" },
    keyed: { url, headers: { Authorization: `\${OPENAI_API_KEY}` } },
    locked: { url, headers: { Authorization: `Bearer ${TOKEN}` } },
    off: { command: "no-such-program", disabled: true },
    old: { type: "sse", url },
    unset: { command: `\${NOT_SET}` },
  });
  const { exitCode, stdout } = await w.cli(...RUN_TINY);

  const warnings = [...stdout.matchAll(/server "(\w+)" .* is left out: (.*)/g)];
  expect(Object.fromEntries(warnings.map(([, name, why]) => [name, why]))).toEqual({
    absent: expect.stringMatching(/exit code 127.*not found/),
    keyed: expect.stringContaining("provider's key"),
    locked: expect.stringContaining("401"),
    old: expect.stringContaining("streamable HTTP"),
    unset: "the variable NOT_SET is not set.",
  });
  expect([exitCode, seen]).toEqual([0, [`Bearer ${TOKEN}`]]);

  usersServers(w, { mute: { command: "sleep", args: [600] } });
  w.env.MCP_TIMEOUT = "200";
  expect((await w.cli("exec", "hello")).stderr).toContain("is left out: it gave no answer in 0.2s.");
});
