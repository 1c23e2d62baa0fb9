import { expect, test } from "vitest";
import { batchWorld, endOf, job } from "../../support/batch.ts";
import { commitAll } from "../../support/files.ts";
import { openPage, overflowOf, PHONE, picture, read, sees } from "../../support/page.ts";
import { needs } from "../../support/programs.ts";
import { call } from "../../support/script.ts";

test("a batch is shown live, and its jobs can be opened, answered and resumed", async (context) => {
  needs(context, "chromium");
  const here = await batchWorld({
    jobs: [
      job("core"),
      job("types", { needs: ["core"] }),
      job("broken", { setup: "sh setup.sh" }),
      job("later", { needs: ["broken"] }),
      job("long", { rounds: 2, budget: { rounds: 1 } }),
    ],
    budget: { steps: 200 },
    interfere: async ({ name, request }) => {
      if (name === "core") await sees(page, "#batches .row", /waiting\s*types\s*needs core/);
      if (name === "types" && !request.text.includes("Use tsc."))
        return call("report_blocked", { reason: "Which compiler?" });
    },
  });
  here.write({ "setup.sh": "seq 30; echo the last line; exit 1\n" });
  commitAll(here.dir);
  const page = await openPage(here, { viewport: { ...PHONE, height: 400 } });
  const { job: jobs } = endOf(await here.batch("--json"));
  const row = (name) => `#job-${jobs[name].run}`;
  await sees(page, "#batches summary", /failed.*budget 200 steps.*1 of 5 jobs/s);
  await sees(page, row("core"), "untildone/core");

  // Back finds the list as it was left.
  await page.focus(row("broken"));
  const top = await page.evaluate("scrollY");
  expect(top).toBeGreaterThan(0);
  await picture(page, "batch");
  await page.keyboard.press("Enter");
  await sees(page, ".reason", /setup.*\n30\nthe last line/s);
  expect(await overflowOf(page)).toBe(0);
  expect((await here.status(jobs.broken.run)).status).toBe("failed");
  await page.goBack();
  await sees(page, `${row("broken")}:focus`);
  expect(await page.evaluate("scrollY")).toBe(top);

  await page.click(row("later"));
  await sees(page, ".reason", "It needs broken");
  await page.goBack();

  await page.click(row("types"));
  await sees(page, "#open-questions", "Which compiler?");
  await page.fill("#text", "Use tsc.");
  await page.keyboard.press("Enter");
  await sees(page, "#status", "done");
  await page.click("#job a");
  await sees(page, "#batches summary:focus", "2 of 5 jobs");

  const [before] = await read(page, `${row("long")} .spent`);
  await page.click(row("long"));
  await page.getByRole("button", { name: "Resume" }).click();
  await sees(page, "#status", "done");
  await page.goBack();
  await sees(page, row("long"), /^done.*To make its branch/s);
  expect(await read(page, `${row("long")} .spent`)).not.toEqual([before]);

  // The job that could not start begins anew, at the commit that fixes it.
  here.write({ "setup.sh": "true\n" });
  commitAll(here.dir);
  expect(endOf(await here.batch("--json")).status).toBe("done");
}, 240_000);
