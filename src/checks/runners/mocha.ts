import type { Runner } from "./runner.ts";

export const mocha: Runner = {
  name: "mocha",
  language: "JavaScript",
  detect: { tests: (project) => project.installed("mocha", "mocha") },
  supportFiles: /^mocha[.-]setup\./,
  configuration: [{ files: /\.mocharc(\.\w+)?$/, keys: { "package.json": ["mocha"] } }],
  probe: { module: /\/mocha\/lib\/mocha\.c?js$/, newest: 12 },
};
