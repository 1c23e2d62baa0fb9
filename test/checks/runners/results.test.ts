import { describe, expect, test } from "vitest";
import { scratch } from "../../support/scratch.ts";
import { watched } from "../reports/watched.ts";
import { needsProgramsOf, PROJECTS } from "./projects.ts";

describe.each(Object.entries(PROJECTS))("%s", (_, project) => {
  const run = async (context, more, options) => {
    needsProgramsOf(context, project);
    const cwd = scratch({ ...project.files, ...more });
    await project.prepare?.(cwd);
    return watched(cwd, project.command, options);
  };

  test("reports every test past the first failure, with its message", async (context) => {
    const ran = await run(context);
    expect(ran.statuses, ran.output).toEqual(project.statuses);
    expect(ran.report.tests.map(({ message }) => message).join()).toContain(project.says);
    if (project.prints) expect(ran.output).toContain(project.prints);
    expect(ran.exitCode).toBeGreaterThan(0);
  });

  if (project.selects)
    test("runs a selected test alone", async (context) => {
      const id = Object.keys(project.statuses).find((each) => project.statuses[each] === "failed");
      const [title, file] = id.split(/(?<=\.\w+)::/).reverse();
      const ran = await run(context, {}, { only: [{ id, title, file }] });
      expect(ran.statuses, ran.output).toEqual({ [id]: "failed" });
    });

  if (project.hang)
    test("names a test that never ends", async (context) => {
      const ran = await run(context, project.hang, { stopWhen: (running) => running.has(project.hanging) });
      expect(ran.report.unfinished, ran.output).toContain(project.hanging);
      expect(ran.statuses[project.hanging]).toBe("failed");
    });

  if (project.broken)
    test("takes a file that does not load for no test", async (context) => {
      const ran = await run(context, project.broken);
      expect(ran.broken, ran.output).toEqual(expect.arrayContaining(Object.keys(project.broken)));
    });
});
