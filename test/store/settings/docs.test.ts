import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FileSettings } from "../../../src/store/settings/file.ts";
import { ROOT } from "../../support/command.ts";

test("the manual's table has a row for every setting", () => {
  const page = readFileSync(join(ROOT, "docs/settings.md"), "utf8");
  const firstCells = page.match(/^\|[^|]+/gm).join();
  expect(Object.keys(FileSettings.shape).filter((key) => !firstCells.includes(`\`${key}\``))).toEqual([]);
});
