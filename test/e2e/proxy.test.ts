import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { inOrder, say } from "../support/script.ts";
import { world } from "../support/world.ts";

const NO_PROXIES = Object.fromEntries(
  ["http_proxy", "https_proxy", "all_proxy", "no_proxy"].flatMap((name) => [
    [name, ""],
    [name.toUpperCase(), ""],
  ]),
);

/** A proxy that notes where it is asked to go, and goes nowhere. */
async function refusingProxy() {
  const asked = [];
  const server = createServer().on("connect", ({ url }, socket) => {
    asked.push(url);
    socket.end("HTTP/1.1 407 Proxy Authentication Required\r\ncontent-length: 0\r\n\r\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { asked, url: `http://127.0.0.1:${server.address().port}` };
}

test("HTTP_PROXY carries the request", async () => {
  const w = await world({ script: inOrder([say("Through.")]), env: NO_PROXIES });
  w.env.HTTP_PROXY = new URL(w.server.url).origin;
  const { stdout } = await w.cli("exec", "hello", "--base-url", "http://model.invalid/v1");
  expect([stdout, w.server.requests[0].url]).toEqual([
    "Through.",
    "http://model.invalid/v1/chat/completions",
  ]);
});

test("HTTPS_PROXY is asked for a tunnel, and its refusal names the proxy", async () => {
  const proxy = await refusingProxy();
  const w = await world({ env: { ...NO_PROXIES, HTTPS_PROXY: proxy.url } });
  const { exitCode, stderr } = await w.cli("exec", "hello", "--base-url", "https://model.invalid/v1");
  expect([exitCode, proxy.asked, stderr]).toEqual([
    1,
    ["model.invalid:443"],
    expect.stringContaining("HTTPS_PROXY"),
  ]);
});

test("a server on this machine is reached without the proxy", async () => {
  const w = await world({
    script: inOrder([]),
    env: { ...NO_PROXIES, HTTP_PROXY: (await refusingProxy()).url },
  });
  expect((await w.cli("exec", "hello", "--idle-timeout", "10s")).exitCode).toBe(0);
});
