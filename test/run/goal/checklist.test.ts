import { expect, test } from "vitest";
import { checklistItems } from "../../../src/schema/goal/checklist.ts";

test.for([
  ["any bullet, and numbers", "- [ ] a\n* [] b\n1. [ ] c", ["a", "b", "c"]],
  ["not what is ticked, nor its details", "- [x] a\n  - [ ] part\n- [X] b\n- [ ] c", ["c"]],
  [
    "indented lines belong to their item",
    "- [ ] a\n  more\n\n  - [ ] part\n## Next\n- [ ] b",
    ["a\n  more\n\n  - [ ] part", "b"],
  ],
  ["plain bullets and links are prose", "- keep the API\n- [x](http://example.com) docs", []],
  ["code is not a list", "```\n- [ ] sample\n```\n- [ ] real", ["real"]],
])("%s", ([, markdown, items]) => {
  expect(checklistItems(markdown)).toEqual(items);
});
