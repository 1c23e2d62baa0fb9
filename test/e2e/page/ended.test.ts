import { expect, test } from "vitest";
import {
  BROWSERS,
  DESKTOP,
  openPage,
  overflowOf,
  PHONE,
  picture,
  read,
  resize,
  sees,
} from "../../support/page.ts";
import { needs } from "../../support/programs.ts";
import {
  acting,
  bash,
  byAttempt,
  call,
  edit,
  inOrder,
  phases,
  rounds,
  say,
  write,
} from "../../support/script.ts";
import { RUN_TINY, until, world } from "../../support/world.ts";

const PROJECT = {
  "src/zeta.txt": "41\n",
  "check.sh": 'test "$(cat src/zeta.txt)" = 42\n',
  "test/notes.test.js": "// one\n",
};

test.for(BROWSERS)(
  "an ended run opens with what matters, and says when it is undone, in %s",
  async (browser, context) => {
    needs(context, browser);
    const requirements = [{ text: "The answer is 42", check: "sh check.sh" }];
    const script = phases({
      act: inOrder([
        bash(
          "mkdir api; for n in $(seq 362); do seq 20 > api/model$n.txt; done; echo // two >> test/notes.test.js",
        ),
        edit("src/zeta.txt", "41", "42"),
      ]),
      review: inOrder([call("list_requirements", { requirements })], say("No concerns.")),
    });
    const here = await world({
      files: PROJECT,
      review: true,
      script: async (request) => ({ ...(await script(request)), usage: { cost: 0.004 } }),
    });
    expect((await here.cli(...RUN_TINY)).exitCode).toBe(0);
    const { run } = await here.status();
    const page = await openPage(here, { browser, run });

    await sees(page, "#whole-diff .added", "+42");
    expect((await read(page, "main > section", "id")).slice(0, 4)).toEqual([
      "requirements",
      "changes-to-tests",
      "what-changed",
      "time-and-cost",
    ]);
    expect((await read(page, "#whole-diff .file > summary")).slice(0, 2)).toEqual([
      "src/zeta.txt",
      "test/notes.test.js",
    ]);
    expect((await read(page, "#what-changed td code"))[0]).toBe("src/zeta.txt");
    await sees(page, "#requirements", "The answer is 42");
    await sees(page, "#changes-to-tests", "test/notes.test.js");
    await sees(page, "#figures", /364 files.*\$0\.02/s);
    const ticks = (await read(page, "svg.spend text")).filter((text) => text.startsWith("$"));
    expect(ticks.slice(0, 4)).toEqual(["$0", "$0.005", "$0.010", "$0.015"]);
    await picture(page, `ended-${browser}`);
    await resize(page, PHONE);
    expect(await overflowOf(page)).toBe(0);
    await picture(page, `ended-phone-${browser}`);
    await resize(page, DESKTOP);

    await page.type("#text", "also the docs");
    await here.cli("restore", "--to", "start");
    await sees(page, "#status", "undone");
    await sees(page, "#standing", /The work was undone.*--to last/s);
    await sees(page, "#figures", "0 of 1");
    await page.click("#home");
    await sees(page, "#ended .status", "undone");
    await page.evaluate("history.back()");
    await sees(page, "#status", "undone");
    expect(await read(page, "#text", "value")).toEqual(["also the docs"]);

    await here.cli("restore", "--to", "last");
    await sees(page, "#status", "done");
    await page.click("#say button");
    await sees(page, "#transcript", "You added to the goal");
    await until(async () => (await here.status()).status === "done");
  },
);

test("attempts are shown side by side, each with its own rounds and lines", async (context) => {
  needs(context, "chromium");
  let mayWin = false;
  const here = await world({
    files: { "answer.txt": "41\n", "check.sh": "exit $((42 - $(cat answer.txt)))\n" },
    script: byAttempt({
      1: acting(rounds([write("answer.txt", "40\n")]), { hang: true }),
      2: acting([() => until(() => mayWin).then(() => write("answer.txt", "42\n"))]),
    }),
  });
  const pursuit = here.cli(...RUN_TINY, "--attempts", "2");
  await until(() => here.server.requests.some(({ attempt }) => attempt === 1));
  const page = await openPage(here, { run: (await here.status()).run });
  await sees(page, "#attempts tr", /1scriptedworking.*exit code 2.*steps/);
  await sees(page, "#machine [aria-current]", "attempts");
  await sees(page, ".call", /^\[1\].*answer.txt/);
  await page.click("#attempt-1-round-1 > summary");
  await sees(page, "#attempt-1-round-1 .added", "+40");
  await picture(page, "attempts");

  mayWin = true;
  await pursuit;
  await sees(page, "#status", "done");
  await sees(page, "#attempts tr", /2scriptedproven, keptall pass/);
  await sees(page, ".call", /^\[2\].*answer.txt/);
  expect(await read(page, "#rounds summary b")).toEqual(["Round 1"]);
  await page.click("#round-1 > summary");
  await sees(page, "#round-1 .added", "+42");
  await resize(page, PHONE);
  expect(await overflowOf(page)).toBe(0);
  await page.evaluate('document.getElementById("attempts").scrollIntoView()');
  await picture(page, "attempts-phone");
});
