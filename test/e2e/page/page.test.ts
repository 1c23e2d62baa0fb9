import { expect, test } from "vitest";
import { parseEvents } from "../../support/command.ts";
import {
  BROWSERS,
  gone,
  openPage,
  overflowOf,
  PHONE,
  picture,
  read,
  resize,
  sees,
  serve,
  tabTo,
  tunnelTo,
} from "../../support/page.ts";
import { needs } from "../../support/programs.ts";
import { acting, bash, call, say, write } from "../../support/script.ts";
import { RUN_SQUARES, reach, squares } from "../../support/squares.ts";
import { FIX, RUN_TINY, until, world } from "../../support/world.ts";

const MARKUP = '<img src="/x" onerror="document.title=1"></pre></div><script>document.title=1</script>';

test.for(BROWSERS)(
  "a run is found, watched and steered to done with the keyboard alone, in %s",
  async (browser, context) => {
    needs(context, browser);
    const plan = call("update_plan", { steps: [{ text: "Mend the squares", status: "doing" }] });
    const here = await world({
      files: squares({ count: 4 }),
      script: acting([
        plan,
        reach(2),
        say("Two are **right**."),
        { hang: true },
        // Only a page that is already listening is asked.
        () => sees(page, ".user", "use\ntabs").then(() => bash("touch no.txt")),
        bash("touch yes.txt"),
        reach(4),
      ]),
    });
    const page = await openPage(here, { browser });
    await sees(page, "#list", "None yet");
    await here.cli(...RUN_SQUARES, "--mode", "auto-edit", "--sandbox", "off", "--detach");
    await sees(page, "#at-work .row", "make all tests pass");
    await tabTo(page, "running");

    await sees(page, "#figures", "2 of 4");
    await sees(page, "#machine [aria-current]", "act");
    await sees(page, "#plan .doing", "Mend the squares");
    await sees(page, "#transcript strong", "right");
    await sees(page, "#checks", "squares 3");
    expect(await read(page, "svg.progress", "ariaLabel")).toEqual(["Tests passing: from 0 to 2"]);
    await tabTo(page, "Round 1");
    await sees(page, "#round-1 .added", "n <= 2");
    await until(() => here.server.requests.filter(({ phase }) => phase === "act").length === 4);

    await page.focus("#home");
    await tabTo(page, "Pause");
    await sees(page, "#status", "paused");
    await sees(page, "button:focus", "Resume");
    await page.keyboard.press("Enter");
    await sees(page, "#status", "running");
    await page.focus("#home");
    await tabTo(page, "To the transcript");
    await page.keyboard.type("use");
    await page.keyboard.down("Shift");
    await page.keyboard.press("Enter");
    await page.keyboard.up("Shift");
    await page.keyboard.type("tabs");
    await page.keyboard.press("Enter");
    await sees(page, ".user", "use\ntabs");
    await until(async () => (await read(page, "#text", "value"))[0] === "");
    await page.keyboard.type("half a thought");

    await sees(page, ".approval", "touch no.txt");
    expect(await page.title()).toMatch(/^needs approval/);
    await page.type(".approval [name=reason]", "Not that one.");
    await here.cli("say", "Take your time.");
    await sees(page, ".user", "Take your time.");
    expect(await read(page, ":focus", "name")).toEqual(["reason"]);
    await tabTo(page, "Deny");
    await sees(page, ".approval", "touch yes.txt");
    expect(await read(page, ":focus", "id")).toEqual(["approvals"]);
    await tabTo(page, "Approve");

    await sees(page, "#status", "done");
    await sees(page, "#machine [aria-current]", "done");
    await sees(page, "#checks", "4 tests fixed");
    await sees(page, "#round-1 .added", "n <= 2");
    await page.click("#round-2 > summary");
    await sees(page, "#round-2 .removed", "n <= 2");
    await sees(page, "#what-changed", "yes.txt");
    await sees(page, "#whole-diff .removed", "n <= 0");
    expect(await read(page, "#text", "value")).toEqual(["half a thought"]);
    expect([here.has("no.txt"), here.has("yes.txt")]).toEqual([false, true]);
    expect(here.server.requests.at(-1).text).toMatch(/use\ntabs.*Not that one\./s);
  },
);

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
  await resize(page, PHONE);
  const [notice, status] = await read(page, ".offline, #status", "getBoundingClientRect().toJSON()");
  expect(notice.bottom).toBeLessThanOrEqual(status.top);
  await picture(page, "offline");
  await page.fill("#text", "kept");
  await page.keyboard.press("Enter");
  await sees(page, "#say .problem", "connection was lost");
  stage = 1;
  await until(() => here.server.requests.some(({ text }) => text.includes("While you were away.")));
  tunnel.restore();
  await sees(page, "#transcript", "While you were away.");
  await gone(page, ".problem");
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
  const name = `<b>${"long".repeat(40)}.txt`;
  const reads = Array.from({ length: 30 }, (_, at) => ({
    name: "read_file",
    args: { path: "answer.txt", limit: at + 1 },
  }));
  const here = await world({
    env: { SHOP_API_KEY: secret },
    script: acting([
      { text: "The very first reply.", calls: reads },
      ...Array(10).fill({ calls: reads }),
      bash(`touch "${name}"`),
      call("read_file", { path: name }),
      write(name, `${MARKUP}\n${secret}\n`),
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
  expect(await read(page, ":focus", "id")).toEqual(["entries"]);
  expect(await page.textContent("#app")).not.toMatch(/private-words|sk-live/);
  await page.getByRole("button", { name: "Back to the newest" }).click();

  await page.getByLabel("Max rounds").fill("lots");
  await page.keyboard.press("Enter");
  await sees(page, "#header .problem", /^Max rounds: expected a whole number/);
  await page.getByLabel("Max rounds").fill("1");
  await page.keyboard.press("Enter");
  await sees(page, "#header .problem", "which has used 1. Give more than that.");
  expect(await page.innerText("#header .byline")).not.toContain("resumed");
  await page.getByLabel("Max rounds").fill("5");
  await page.keyboard.press("Enter");
  await sees(page, "#status", "done");
  await sees(page, "#budget", "2 of 5");

  await page.evaluate('location.hash = "#/run/nothing"');
  await sees(page, ".problem", 'There is no run "nothing"');
});

test("a wrong token gets a page that a phone can read, and a wait is told in local time", async (context) => {
  needs(context, "chromium");
  const here = await world({ script: () => ({ status: 429, headers: { "retry-after": "3000" } }) });
  void here.cli(...RUN_TINY);
  const [{ url }] = await Promise.all([serve(here), until(() => here.server.requests.length > 0)]);
  const phone = { viewport: PHONE, isMobile: true, locale: "en-GB", timezoneId: "Asia/Tokyo" };

  const refused = await openPage(here, { url: url.slice(0, -1), ...phone });
  await sees(refused, "p", "Open the whole address");
  expect([await refused.evaluate("innerWidth"), await read(refused, "script")]).toEqual([PHONE.width, []]);
  await picture(refused, "wrong-token");

  const page = await openPage(here, { url, run: (await here.status()).run, ...phone });
  await sees(page, ".reason", /waiting until \d+ \w+ \d{4}, [\d:]+ GMT\+9/);
});
