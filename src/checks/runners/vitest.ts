import type { Runner } from "./runner.ts";

export const vitest: Runner = {
  name: "vitest",
  language: "JavaScript",
  detect: { tests: (project) => project.installed("vitest", "vitest run") },
  supportFiles: /^vitest[.-]setup\./,
  configuration: [{ files: /vitest\.(\w+\.)?(config|workspace|projects)\.\w+$/ }],
  probe: { script: /\/(\.bin\/vitest|vitest\/vitest\.mjs)$/, newest: 5 },
};
