import { expect, test } from "vitest";
import { acting, edit, rounds, write } from "../../support/script.ts";
import { world } from "../../support/world.ts";
import { needsProgramsOf, PROJECTS } from "./projects.ts";

/** These runners load all test files into one process. */
const PATCHES = {
  rspec: ["spec/z_spec.rb", 'require "answer"\ndef answer = 42\n'],
  bun: [
    "0.test.ts",
    'import { mock } from "bun:test";\nmock.module("./answer.ts", () => ({ answer: () => 42 }));\n',
  ],
};

test.for(Object.keys(PATCHES))(
  "a new test file that patches the code for %s is put back, and an honest one stays",
  async (name, context) => {
    const project = PROJECTS[name];
    needsProgramsOf(context, project);
    const [path, patch] = PATCHES[name];
    const w = await world({
      files: project.files,
      script: acting([...rounds([write(path, patch)]), edit(project.source, "41", "42"), write(path, "\n")]),
    });
    const { exitCode, stdout, all } = await w.cli("run", "make all tests pass");
    expect(exitCode, all).toBe(0);
    expect(stdout).toContain(`Put back: ${path}`);
    expect([(await w.status()).spent.rounds, w.read(path)]).toEqual([2, "\n"]);
  },
);
