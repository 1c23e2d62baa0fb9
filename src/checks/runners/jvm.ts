import { existsSync } from "node:fs";
import { join } from "node:path";

/** The file of a test class, in the layout that Maven and Gradle share. */
export function sourceOfClass(className: string, module: string): string | undefined {
  const stem = className.replace(/\$.*/, "").replaceAll(".", "/");
  const candidates = [`java/${stem}.java`, `kotlin/${stem}.kt`, `groovy/${stem}.groovy`];
  return candidates.map((candidate) => join(module, "src/test", candidate)).find(existsSync);
}
