import { expect, test } from "vitest";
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
  tabTo,
} from "../../support/page.ts";
import { needs } from "../../support/programs.ts";
import { acting, bash, call } from "../../support/script.ts";
import { RUN_TINY, world } from "../../support/world.ts";

test.for(BROWSERS)(
  "approvals are answered on purpose, with their notes, and can be taken back, in %s",
  async (browser, context) => {
    needs(context, browser);
    const stop = call("report_blocked", { reason: "I may not." });
    const here = await world({
      script: acting(
        [bash("touch one.txt"), bash("touch two.txt"), stop, bash("touch one.txt"), bash("touch two.txt")],
        stop,
      ),
    });
    await here.cli(...RUN_TINY, "--mode", "ask", "--sandbox", "off");
    const page = await openPage(here, { browser, run: (await here.status()).run });
    await sees(page, "#refused-calls", "To allow it");

    await tabTo(page, "Note for the model", null);
    await page.keyboard.type("Only this file.");
    await page.keyboard.press("Enter");
    await tabTo(page, "For the whole run");
    expect(await read(page, ".approval [name=always]", "checked")).toEqual([true, false]);
    await tabTo(page, "Deny");
    await sees(page, "#standing-answers", /Denied for the whole run\s*run: touch one.txt/);
    await sees(page, "#transcript", "you denied it for the run: run: touch one.txt");
    expect(await read(page, ":focus", "id")).toEqual(["approvals"]);

    // A note outlasts a reload, and goes with a yes as well.
    await page.type(".approval [name=reason]", "Keep it empty.");
    await page.reload();
    await sees(page, ".approval", "touch two.txt");
    expect(await read(page, ".approval [name=reason]", "value")).toEqual(["Keep it empty."]);
    await resize(page, PHONE);
    expect(await overflowOf(page)).toBe(0);
    await page.focus("#approvals");
    await picture(page, `approvals-${browser}`);
    await tabTo(page, "Approve");
    await sees(page, "#transcript", "you approved it once: run: touch two.txt");
    await sees(page, "#refused-calls", /You have denied it since.*You have approved it since/s);
    expect(await read(page, "#refused-calls")).not.toContainEqual(expect.stringContaining("To allow it"));

    await tabTo(page, "Withdraw");
    await gone(page, "#standing-answers");
    await sees(page, ".approval", "touch one.txt");
    await tabTo(page, "Approve");
    await gone(page, ".approval");
    await here.cli("resume");
    expect([here.has("one.txt"), here.has("two.txt")]).toEqual([true, true]);
    expect(here.server.requests.at(-1).text).toContain("Keep it empty.");
    const answers = (await here.events()).filter(({ type }) => type === "approval.answered");
    expect(answers.map(({ answer, scope }) => `${answer} ${scope}`)).toEqual([
      "denied run",
      "approved once",
      "approved once",
    ]);
  },
);
