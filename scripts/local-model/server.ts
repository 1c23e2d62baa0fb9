import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";

export const WINDOW = 8192;

export interface LlamaServer {
  url: string;
  /** How many prompt tokens the server has had to compute, by its own count. The rest came from its cache. */
  computedTokens(): Promise<number>;
  stop(): Promise<void>;
}

/** Starts llama.cpp's server on loopback, and waits until the model is loaded. */
export async function startServer(model: string, log: string, flags: string[]): Promise<LlamaServer> {
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const settings = {
    host: "127.0.0.1",
    port,
    model,
    "ctx-size": WINDOW,
    parallel: 1,
  };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const server = execa("llama-server", [...args, "--jinja", "--metrics", ...flags], {
    stdin: "ignore",
    stdout: "ignore",
    stderr: { file: log },
    buffer: false,
    reject: false,
  });
  let hasEnded = false;
  void server.then(() => {
    hasEnded = true;
  });

  while (!(await fetch(`${origin}/health`).catch(() => undefined))?.ok) {
    if (hasEnded) throw new Error(`llama-server ended before it was ready. See ${log}`);
    await sleep(200);
  }
  return {
    url: `${origin}/v1`,
    async computedTokens() {
      const metrics = await (await fetch(`${origin}/metrics`)).text();
      return Number(/^llamacpp:prompt_tokens_total (\S+)/m.exec(metrics)?.[1]);
    },
    async stop() {
      server.kill();
      await server;
    },
  };
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}
