import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

/** What drives outside programs or whole processes: runners, agents, browsers, fleets, installs and kills. */
const SLOW = [
  "test/{e2e,faults}/**/*.test.ts",
  "test/checks/{reports,runners}/**/*.test.ts",
  "test/**/*.slow.test.ts",
];

/** Whole runs, inside the test's process. */
const RULES = "test/rules/**/*.test.ts";

/** Vitest starts the largest files first, but these small ones take minutes, and would end the suite on one core. */
const LONGEST = /\/(cheats|honest-fixes|faults|fleet|install|builds\.slow)\.test\.ts$/;

class LongestFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ moduleId }) => (LONGEST.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

const project = (test) => ({
  plugins: [
    {
      // The build imports prompts as text, and tests of the source must see the same.
      name: "prompts-as-text",
      transform: (text, id) => (id.endsWith(".md") ? `export default ${JSON.stringify(text)}` : undefined),
    },
  ],
  test: {
    // Tests that run in their own process must not pick up the hooks and skills of the developer's other agents.
    env: { CLAUDE_CONFIG_DIR: "/nonexistent", CODEX_HOME: "/nonexistent" },
    testTimeout: 120_000,
    hookTimeout: 300_000,
    experimental: { fsModuleCache: true },
    ...test,
  },
});

export default defineConfig({
  test: {
    projects: [
      project({ name: "unit", include: ["test/**/*.test.ts"], exclude: [RULES, ...SLOW] }),
      // These files share their processes, since loading the whole source costs as much as five runs.
      project({ name: "rules", include: [RULES], exclude: SLOW, isolate: false }),
      project({ name: "slow", include: SLOW }),
    ],
    sequence: { sequencer: LongestFirst },
    globalSetup: ["test/support/quick-starts.ts", "test/support/build-once.ts"],
    // One more than there are cores, since tests also wait: for a timeout, a download or the disk.
    maxWorkers: availableParallelism() + 1,
  },
});
