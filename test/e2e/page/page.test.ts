import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { batchWorld, job } from "../../support/batch.ts";
import { parseEvents } from "../../support/command.ts";
import { openPage, serve } from "../../support/page.ts";
import { needs } from "../../support/programs.ts";
import { acting, bash, call, say, write } from "../../support/script.ts";
import { RUN_SQUARES, reach, squares } from "../../support/squares.ts";
import { FIX, RUN_TINY, until, world } from "../../support/world.ts";

const MARKUP = '<img src="/x" onerror="document.title=1"></pre></div><script>document.title=1</script>';

const sees = (page, where, hasText) => page.locator(where, { hasText }).first().waitFor();
const overflowOf = (page) => page.evaluate("document.documentElement.scrollWidth - innerWidth");

/** Presses Tab until the focus is on something with this text, and then Enter. */
async function tabTo(page, text) {
  const focused = 'document.querySelector(":focus")?.textContent ?? ""';
  for (let presses = 0; !(await page.evaluate(focused)).startsWith(text); presses++) {
    if (presses > 100) throw new Error(`The keyboard does not reach "${text}".`);
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Enter");
}

/** Stands between the browser and the server, as a tunnel does, and can be cut. */
async function tunnelTo(address) {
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
    mend() {
      isCut = false;
    },
  };
}

test("a run is found, watched and steered to done with the keyboard alone", async (context) => {
  needs(context, "chromium");
  const plan = call("update_plan", { steps: [{ text: "Mend the squares", status: "doing" }] });
  const here = await world({
    files: squares({ count: 4 }),
    script: acting([
      plan,
      reach(2),
      say("Two are **right**."),
      { hang: true },
      // Only a page that is already listening is asked.
      () => sees(page, ".user", "use tabs").then(() => bash("touch no.txt")),
      bash("touch yes.txt"),
      reach(4),
    ]),
  });
  const page = await openPage(here);
  await sees(page, "#list", "None yet");
  await here.cli(...RUN_SQUARES, "--mode", "auto-edit", "--sandbox", "off", "--detach");
  await sees(page, "#at-work .row", "make all tests pass");
  await tabTo(page, "running");

  await sees(page, "#figures", "2 of 4");
  await sees(page, "#machine [aria-current]", "act");
  await sees(page, "#plan .doing", "Mend the squares");
  await sees(page, "#transcript strong", "right");
  await sees(page, "#checks", "squares 3");
  expect(await page.locator("svg.progress").getAttribute("aria-label")).toBe("Tests passing: from 0 to 2");
  await tabTo(page, "Round 1");
  await sees(page, "#round-1 .added", "n <= 2");
  await until(() => here.server.requests.filter(({ phase }) => phase === "act").length === 4);

  await tabTo(page, "Pause");
  await sees(page, "#status", "paused");
  await sees(page, "button:focus", "Resume");
  await page.keyboard.press("Enter");
  await sees(page, "#status", "running");
  await tabTo(page, "To the transcript");
  await page.keyboard.type("use");
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("tabs\n");
  await sees(page, ".user", "use tabs");
  await until(async () => (await page.inputValue("#text")) === "");
  await page.keyboard.type("half a thought");

  await sees(page, ".approval", "touch no.txt");
  expect(await page.title()).toMatch(/^needs approval/);
  await page.getByLabel("Why not").fill("Not that one.");
  await page.keyboard.press("Enter");
  await sees(page, ".approval", "touch yes.txt");
  expect(await page.inputValue("#text")).toBe("half a thought");
  await tabTo(page, "Approve");

  await sees(page, "#status", "done");
  await sees(page, "#machine [aria-current]", "done");
  await sees(page, "#checks", "4 tests fixed");
  await sees(page, "#round-1 .added", "n <= 2");
  await page.locator("#round-2 > summary").click();
  await sees(page, "#round-2 .removed", "n <= 2");
  await sees(page, "#what-changed", "yes.txt");
  await page.getByText("The whole diff").click();
  await sees(page, "#whole-diff .removed", "n <= 0");
  expect([here.has("no.txt"), here.has("yes.txt")]).toEqual([false, true]);
  expect(here.server.requests.at(-1).text).toMatch(/use\ntabs.*Not that one\./s);
});

test("after a lost connection it catches up, misses and repeats nothing, and shows a crash", async (context) => {
  needs(context, "chromium");
  let stage = 0;
  const at = (wanted, answer) => () => until(() => stage >= wanted).then(() => answer);
  const here = await world({
    script: acting([
      at(1, { ...write("a.txt", "a\n"), text: "While you were away." }),
      at(2, { text: "Streamed before it is whole", stall: true }),
      FIX,
    ]),
  });
  const pursuit = here.cli(...RUN_TINY);
  await until(() => here.server.requests.some(({ phase }) => phase === "act"));
  const [{ run }, tunnel] = await Promise.all([here.status(), serve(here).then(({ url }) => tunnelTo(url))]);
  const page = await openPage(here, { run, url: tunnel.url });
  await sees(page, "#transcript", "Round 1");

  tunnel.cut();
  await sees(page, ".offline", "Not connected");
  await page.fill("#text", "kept");
  await page.keyboard.press("Enter");
  await sees(page, "#say .problem", "connection was lost");
  stage = 1;
  await until(() => here.server.requests.some(({ text }) => text.includes("While you were away.")));
  tunnel.mend();
  await sees(page, "#transcript", "While you were away.");
  expect([await page.innerText("#connection"), await page.inputValue("#text")]).toEqual(["", "kept"]);
  stage = 2;
  await sees(page, "#streamed", "Streamed");

  pursuit.kill("SIGKILL");
  await sees(page, "#status", "crashed");
  await page.getByRole("button", { name: "Resume" }).click();
  await sees(page, "#status", "done");
  const entries = () => page.locator(".entries > *").allTextContents();
  const live = await entries();
  await page.reload();
  await sees(page, "#status", "done");
  expect(await entries()).toEqual(live);

  await here.cli("exec", "Is it right?");
  await page.locator("#home").click();
  await page.locator("#ended .row", { hasText: "Is it right?" }).click();
  await sees(page, "#status", "replied");
  expect(await page.locator(".user, .reply").allTextContents()).toEqual(["Is it right?", "I am done."]);
  expect(await page.locator("#machine, #control").count()).toBe(0);
});

test("on a phone a long run fits, pages back, keeps markup as text, and takes a new budget", async (context) => {
  needs(context, "chromium");
  const secret = "sk-live-0123456789abcdefghij";
  const reads = Array.from({ length: 30 }, (_, at) => ({
    name: "read_file",
    args: { path: "answer.txt", limit: at + 1 },
  }));
  const here = await world({
    env: { SHOP_API_KEY: secret },
    script: acting([
      { text: "The very first reply.", calls: reads },
      ...Array(10).fill({ calls: reads }),
      write(`<b>${"long".repeat(40)}.txt`, `${MARKUP}\n${secret}\n`),
      say(`${MARKUP}\n\n![x](http://127.0.0.1:9/x.png) [y](javascript:alert(1)) \u202e ${"wide".repeat(99)}`),
      FIX,
    ]),
  });
  here.write({
    "GOAL.md": `---\nchecks: [sh check.sh, { name: judge, run: test -n private-words, hidden: true }]\n---\n${MARKUP}\n`,
  });
  const [{ run }] = parseEvents((await here.cli("run", "GOAL.md", "--max-rounds", "1", "--json")).stdout);
  const page = await openPage(here, { viewport: { width: 360, height: 740 }, colorScheme: "dark" });
  await sees(page, "#ended .row", "exhausted");
  expect(await overflowOf(page)).toBe(0);
  await page.locator(`#row-${run}`).click();

  await page.locator("#round-1 > summary").click();
  await sees(page, "#round-1 .added", MARKUP);
  await sees(page, "#round-1 .added", "[masked secret SHOP_API_KEY]");
  await page.locator(".call", { hasText: "write" }).locator("summary").click();
  await sees(page, ".call .added", MARKUP);
  await sees(page, ".reply", "y (javascript:alert(1)) \\u202e");
  expect(await page.innerText("h1")).toBe(MARKUP);
  expect(await page.locator("#app img, #app script, #transcript a").count()).toBe(0);
  expect(await overflowOf(page)).toBe(0);
  expect(await page.evaluate("getComputedStyle(document.body).backgroundColor")).toBe("rgb(20, 22, 26)");

  expect(await page.innerText("#transcript")).not.toContain("The very first reply.");
  await page.getByRole("button", { name: "Earlier" }).click();
  await sees(page, "#transcript", "The very first reply.");
  expect(await page.textContent("#app")).not.toMatch(/private-words|sk-live/);
  await page.getByRole("button", { name: "Back to the newest" }).click();

  await page.getByLabel("Max rounds").fill("lots");
  await page.keyboard.press("Enter");
  await sees(page, "#header .problem", "expected a whole number");
  await page.getByLabel("Max rounds").fill("5");
  await page.keyboard.press("Enter");
  await sees(page, "#status", "done");
  await sees(page, "#budget", "2 of 5");

  await page.evaluate('location.hash = "#/run/nothing"');
  await sees(page, ".problem", 'There is no run "nothing"');
});

test("a batch is shown live, job by job, and a job opens as a run", async (context) => {
  needs(context, "chromium");
  const here = await batchWorld({
    jobs: [job("core"), job("types", { needs: ["core"] })],
    budget: { steps: 100 },
    interfere: ({ name }) =>
      name === "core"
        ? sees(page, "#batches .row", /waiting\s*types\s*needs core/)
        : call("report_blocked", { reason: "Which compiler?" }),
  });
  const page = await openPage(here);
  await here.batch();
  await sees(page, "#batches summary", /blocked.*budget 100 steps.*1 of 2 jobs/s);
  await sees(page, "#batches .row", "untildone/core");
  await page.locator("#batches a", { hasText: "Which compiler?" }).click();
  await sees(page, "#open-questions", "Which compiler?");
});
