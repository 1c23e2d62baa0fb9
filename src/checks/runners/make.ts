import type { Runner } from "./runner.ts";
import { STEP_ASIDE } from "./shims.ts";

/** Make, and the shell scripts and C programs that it usually runs. Their results are TAP, or an exit code. */
export const make: Runner = {
  name: "make",
  language: "any",
  detect: {
    guess: (project) => project.target("test", "check"),
    types: (project) => project.target("typecheck"),
    lint: (project) => project.target("lint"),
  },
  testFiles: /^test_.*\.(sh|c|cc|cpp|rb)$|_test\.\w+$|^tests?\.sh$|\.bats$/,
  cannotStart: [/^make: \*\*\* No (rule to make target '[^']*'\.|targets specified).*/m],
  watch: () => ({ shims: { cmake: STEP_ASIDE, meson: STEP_ASIDE } }),
};
