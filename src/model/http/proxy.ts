import type { Agent } from "node:http";

const agents = new Map<string, Agent>();

/** The agent that reaches `url` as `HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY` and `NO_PROXY` say, if they say to. */
export async function proxyFor(url: URL): Promise<Agent | undefined> {
  if (isLoopback(url)) return undefined;
  const proxy = (await import("proxy-from-env")).getProxyForUrl(url.href);
  if (proxy === "") return undefined;
  if (!/^https?:/.test(proxy)) throw new Error("the proxy variables name a proxy that is not http or https");

  const route = `${url.protocol}${proxy}`;
  const agent =
    agents.get(route) ??
    (url.protocol === "https:"
      ? new (await import("https-proxy-agent")).default.HttpsProxyAgent(proxy, { keepAlive: true })
      : new (await import("http-proxy-agent")).default.HttpProxyAgent(proxy, { keepAlive: true }));
  agents.set(route, agent);
  return agent;
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])$/.test(hostname);
}
