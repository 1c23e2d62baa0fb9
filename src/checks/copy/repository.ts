import { existsSync } from "node:fs";
import { join } from "node:path";
import { type CopySite, quote, runIn } from "./site.ts";

/**
 * For checks that ask git something. The copy gets a repository of its own with the same commits, tags and index,
 * which borrows the user's objects and cannot write to them. A failure shows when the copy is tried on the start.
 */
export async function giveRepository(site: CopySite): Promise<void> {
  if (!existsSync(join(site.workspace, ".git"))) return;
  const from = quote(site.workspace);
  const steps = [
    `git clone --quiet --shared --no-checkout --template= ${from} ../.clone`,
    "mv ../.clone/.git .git",
    "git remote remove origin",
    `git -C ${from} for-each-ref --format='update %(refname) %(objectname)' | git update-ref --no-deref --stdin`,
    `git -C ${from} ls-files --stage -z | git update-index -z --index-info`,
    "git update-index -q --refresh",
  ];
  await runIn(site, steps.join(" && "));
}
