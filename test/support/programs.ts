import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { execaSync } from "execa";
import { onTestFinished } from "vitest";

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

/** Puts what .ci/install took from conda-forge on PATH for one test: Node 22 first, or the other programs last. */
export function useInstalled(name = "programs") {
  const bin = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "untildone-tests", name, "bin");
  const { PATH } = process.env;
  process.env.PATH = (name === "node22" ? [bin, PATH] : [PATH, bin]).join(delimiter);
  onTestFinished(() => {
    process.env.PATH = PATH;
  });
}
