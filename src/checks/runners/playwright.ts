import type { Runner } from "./runner.ts";

const SETTINGS = /playwright\.config\.\w+$/;

export const playwright: Runner = {
  name: "playwright",
  language: "JavaScript",
  detect: {
    tests: (project) =>
      project.hasFileLike(".", SETTINGS) && project.installed("@playwright/test", "playwright test"),
  },
  configuration: [{ files: SETTINGS }],
  probe: { script: /\/(\.bin\/playwright|(@playwright\/test|playwright)\/cli\.js)$/, newest: 1 },
};
