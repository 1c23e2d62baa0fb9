import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { referenceFiles } from "../../scripts/reference.ts";
import { JobList } from "../../src/fleet/file/spec.ts";
import { goalSettings } from "../../src/schema/goal/spec.ts";
import { declaredIn } from "../../src/schema/setting.ts";
import { Settings } from "../../src/schema/settings/schema.ts";
import { unstoredSettings } from "../../src/schema/settings/unstored.ts";
import { keysAt } from "../../src/util/schema-parts.ts";

test.for(Object.entries(referenceFiles()))("%s is as `npm run reference` writes it", ([path, text]) => {
  expect(readFileSync(new URL(`../../${path}`, import.meta.url), "utf8")).toBe(text);
});

test("every key is declared with `setting`, so that none lacks its reference", () => {
  const shape = { ...goalSettings, ...Settings.shape, ...unstoredSettings };
  expect(declaredIn(shape).map(({ key }) => key)).toEqual(Object.keys(shape));
});

test("a job takes every goal setting, and only the run settings that say so", () => {
  const keys = keysAt(JobList, [0]);
  expect(keys).toEqual(expect.arrayContaining([...Object.keys(goalSettings), "model"]));
  expect(keys).not.toContain("sandbox");
});
