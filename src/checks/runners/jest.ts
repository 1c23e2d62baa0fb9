import type { Runner } from "./runner.ts";

export const jest: Runner = {
  name: "jest",
  language: "JavaScript",
  detect: { tests: (project) => project.installed("jest", "jest") },
  supportFiles: /^jest[.-]setup\./,
  configuration: [{ files: /jest\.config\.\w+$/, keys: { "package.json": ["jest"] } }],
  probe: { module: /\/jest-config\/build\/index\.js$/, newest: 30 },
};
