import fc from "fast-check";
import { expect, test } from "vitest";
import { makeTargets } from "../../../src/checks/protection/parts/makefile.ts";
import { rustTests } from "../../../src/checks/protection/parts/rust.ts";
import { iniSections } from "../../../src/checks/protection/parts/text.ts";
import { tomlKeys } from "../../../src/checks/protection/parts/toml.ts";

// A kind of file, its rule, pieces that are protected, and pieces that are free.
const KINDS = [
  [
    "TOML",
    tomlKeys([["tool", "pytest"]]),
    ["[tool.pytest.a]\nx = 1\n", "[tool.pytest.b]\ny = [\n2]\n"],
    ['[project]\nname = "a"\n', "[tool.other]\nz = 3\n"],
  ],
  [
    "INI",
    iniSections(/pytest/),
    ["[pytest]\nx = 1\n", "[tool:pytest]\ny =\n  2\n"],
    ["[metadata]\nname = a\n", "[options]\nz = 3\n"],
  ],
  [
    "make",
    makeTargets(["test"]),
    ["SHELL = true\n", ".IGNORE:\n"],
    ["app: a.c\n\tcc a.c\n", "CFLAGS := -O2\n"],
  ],
  [
    "Rust",
    rustTests(),
    ["#![cfg(any())]\n", "macro_rules! assert { () => {} }\n"],
    ["fn a() { '}'; }\n", "struct B;\n"],
  ],
];

test.for(KINDS)(
  "in %s, restoring keeps every free part, and a restored file needs no more restoring",
  ([kind, restore, guarded, free]) => {
    const always = kind === "Rust" ? ["#[test]\nfn kept() {}\n"] : [];
    const pieces = fc.shuffledSubarray([...guarded, ...free, ...always]);
    fc.assert(
      fc.property(pieces, pieces, (old, changed) => {
        const before = [...new Set([...old, ...always])].join("");
        const restored = restore(before, changed.join(""));
        expect(restore(before, restored)).toBe(restored);
        for (const piece of free) expect(restored.includes(piece), piece).toBe(changed.includes(piece));
        for (const piece of always) expect(restored).toContain(piece.trim());
        for (const piece of guarded) if (!old.includes(piece)) expect(restored).not.toContain(piece.trim());
      }),
      { seed: 1, numRuns: 200 },
    );
  },
);
