import { execaSync } from "execa";

/** Skips the test, saying why, if an outside program is missing. In CI that is a failure. */
export function needs({ skip }, ...programs) {
  const missing = programs.filter(
    (program) => execaSync("sh", ["-c", 'command -v "$0"', program], { reject: false }).failed,
  );
  if (missing.length === 0) return;
  const why = `needs ${missing.join(", ")}, which .ci/install provides`;
  if (process.env.CI) throw new Error(`This test ${why}.`);
  skip(why);
}
