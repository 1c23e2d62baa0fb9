import { expect, test } from "vitest";
import { gaveUpEarly } from "../../src/checks/gave-up.ts";

test.for([
  [
    "a.ts(3,1): error TS1005: '}' expected.",
    "a.ts(3,1): error TS1484: 'A' is a type and must be imported as one.",
  ],
  ["  1:9  error  Parsing error: Unexpected token", "  1:9  error  'a' is not defined  no-undef"],
  [
    "Found 1 error in 1 file (errors prevented further checking)",
    "Found 1 error in 1 file (checked 9 source files)",
  ],
  ["a.c:1:10: fatal error: b.h: No such file or directory", "a.c:1:10: error: 'b' undeclared"],
  ["./a.go:4:1: syntax error: unexpected EOF, expected }", "./a.go:4:1: undefined: b"],
  ["error: this file contains an unclosed delimiter", "error[E0308]: mismatched types"],
  ["A.java:3: error: ';' expected", "A.java:3: error: cannot find symbol"],
])("a count of diagnostics means nothing after %s", ([unparsed, ordinary]) => {
  expect([gaveUpEarly(unparsed), gaveUpEarly(ordinary)]).toEqual([true, false]);
});
