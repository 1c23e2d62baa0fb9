import { test } from "vitest";
import { needsProgramsOf, PROJECTS } from "./projects.ts";
import { expectDone } from "./to-done.ts";

for (const [name, project] of Object.entries(PROJECTS))
  test(`a project on ${name} goes from a failing test to done`, { timeout: 600_000 }, async (context) => {
    needsProgramsOf(context, project);
    await expectDone({ ...project, commands: [project.command] });
  });
