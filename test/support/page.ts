import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { execaSync } from "execa";
import { afterAll, expect, onTestFinished } from "vitest";
import { launchChromium, startServe } from "./chromium.ts";
import { until } from "./world.ts";

/** By their commands. A test that runs in both keeps to this file's helpers, and to what both drivers spell alike. */
export const BROWSERS = ["chromium", "firefox-esr"];
export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 360, height: 740 };

/** The tests of a file share one process of each browser. */
const launched = new Map();
afterAll(() => Promise.all([...launched.values()].map(async (browser) => (await browser).close())));

/** Playwright needs its own build of Firefox. Puppeteer drives Debian's, over WebDriver BiDi. */
async function launchFirefox() {
  const { launch } = await import("puppeteer-core");
  const executablePath = execaSync("sh", ["-c", "command -v firefox-esr"]).stdout;
  return launch({ browser: "firefox", executablePath, timeout: 120_000 });
}

/** `serve` in a world, until the test ends. */
export async function serve({ dir, env }, ...flags) {
  const served = await startServe({ cwd: dir, env }, ...flags);
  onTestFinished(async () => {
    served.child.kill("SIGKILL");
    await served.child;
  });
  return served;
}

/**
 * A tab that shows the list, or else `run`. Call `needs(context, browser)` first. The test fails if the page
 * throws, breaks its Content Security Policy, or asks for anything but its own address.
 */
export async function openPage(
  world,
  { run, url, browser = "chromium", viewport = DESKTOP, ...options } = {},
) {
  const isChromium = browser === "chromium";
  if (!launched.has(browser)) launched.set(browser, isChromium ? launchChromium() : launchFirefox());
  const [address, program] = await Promise.all([
    url ?? serve(world).then(({ url }) => url),
    launched.get(browser),
  ]);
  const page = await program.newPage(isChromium ? options : undefined);
  const faults = [];
  onTestFinished(async () => {
    await page.close();
    expect(faults).toEqual([]);
  });
  await resize(page, viewport);
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on(
    "console",
    (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()),
  );
  page.on("request", (request) => {
    const [asked] = request.url().split("#");
    // Firefox counts the WebSocket's handshake as a request.
    if (asked.replace("/rpc?", "/?") !== address && !asked.startsWith("data:")) faults.push(asked);
  });
  await page.goto(run ? `${address}#/run/${run}` : address);
  return page;
}

export function resize(page, viewport) {
  return page.setViewportSize ? page.setViewportSize(viewport) : page.setViewport(viewport);
}

/** A property of each element that matches. */
export function read(page, selector, property = "textContent") {
  return page.evaluate(
    `[...document.querySelectorAll(${JSON.stringify(selector)})].map((one) => one.${property})`,
  );
}

/** Waits until an element that matches is displayed, and has this text or pattern. */
export async function sees(page, selector, text = "") {
  const texts = `[...document.querySelectorAll(${JSON.stringify(selector)})]
    .filter((one) => one.checkVisibility()).map((one) => one.textContent)`;
  await expect
    .poll(() => page.evaluate(texts), {
      timeout: 60_000,
      interval: 100,
    })
    .toContainEqual(typeof text === "string" ? expect.stringContaining(text) : expect.stringMatching(text));
}

export async function gone(page, selector) {
  await until(async () => (await read(page, selector)).length === 0);
}

/** Presses Tab until the focus is on something with this text or label, and then `key`. */
export async function tabTo(page, text, key = "Enter") {
  const words = `(({ ariaLabel, labels, textContent }) => ariaLabel ?? labels?.[0]?.textContent ?? textContent)(document.activeElement).trim()`;
  const isThere = () =>
    page.evaluate(`document.activeElement !== document.body && ${words}.startsWith(${JSON.stringify(text)})`);
  for (let presses = 0; !(await isThere()); presses++) {
    if (presses > 100) throw new Error(`The keyboard does not reach "${text}".`);
    await page.keyboard.press("Tab");
  }
  if (key) await page.keyboard.press(key);
}

export const overflowOf = (page) =>
  page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth");

/** With SCREENSHOTS set to a folder, saves how the page looks. */
export async function picture(page, name) {
  const folder = process.env.SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`) });
}

/** Stands between the browser and the server, as a tunnel does, and can be cut. */
export async function tunnelTo(address) {
  const url = new URL(address);
  const [port, sockets] = [url.port, new Set()];
  let isCut = false;
  const server = createServer((near) => {
    if (isCut) return near.destroy();
    const far = connect(port, "127.0.0.1");
    for (const socket of [near, far]) sockets.add(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  url.port = server.address().port;
  return {
    url: url.href,
    cut() {
      isCut = true;
      for (const socket of sockets) socket.destroy();
    },
    restore() {
      isCut = false;
    },
  };
}
