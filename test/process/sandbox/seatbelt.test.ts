import { expect, test } from "vitest";
import { profileOf } from "../../../src/process/sandbox/seatbelt.ts";

const rules = [
  { path: "/work", access: "write" },
  { path: "/Users/me/.ssh", access: "none" },
  { path: "/work/.git/hooks", access: "read" },
];
const linesOf = (policy, files = []) =>
  profileOf(
    { rules, protectedFiles: new Set(files) },
    { network: true, sockets: [], ...policy },
  ).profile.split("\n");

test("each exception follows what it is an exception to, since the last match decides", () => {
  const expected = [
    "(deny file-write*)",
    '(allow file-write* (subpath "/work"))',
    '(deny file-read-data (subpath "/Users/me/.ssh"))',
    '(deny file-write* (subpath "/work/.git/hooks"))',
    '(deny file-write* (literal "/work/a.test.js"))',
  ];
  expect(linesOf({}, ["/work/a.test.js"]).filter((line) => expected.includes(line))).toEqual(expected);
});

test("with the network off, only the loopback and the named sockets are allowed", () => {
  const lines = linesOf({ network: false, sockets: ["/private/tmp/db.sock"] });
  expect(lines.filter((line) => line.startsWith("(allow network"))).toEqual([
    '(allow network-outbound (remote ip "localhost:*"))',
    '(allow network-inbound (local ip "localhost:*"))',
    '(allow network* (subpath "/work"))',
    '(allow network* (subpath "/private/tmp/db.sock"))',
  ]);
  expect(linesOf({})).toContain('(allow network-outbound (remote ip "*:*"))');
});

test("a file's name stays text", () => {
  expect(linesOf({}, ['/work/a"))\n(allow default)\\'])).toContain(
    String.raw`(deny file-write* (literal "/work/a\"))\n(allow default)\\"))`,
  );
});

test("the system's temporary folders are writable, but for the folders of runs, and the rules come after", () => {
  const lines = linesOf({}).filter(
    (line) => /regex|subpath "\/work"\)\)$/.test(line) && line.includes("file-write*"),
  );
  expect(lines).toEqual([
    '(allow file-write* (regex #"^/private/tmp/"))',
    '(deny file-write* (regex #"^/private/tmp/untildone-"))',
    '(allow file-write* (regex #"^/private/var/folders/[^/]+/[^/]+/T/"))',
    '(deny file-write* (regex #"^/private/var/folders/[^/]+/[^/]+/T/untildone-"))',
    '(allow file-write* (subpath "/work"))',
  ]);
});

test("a large project's profile stays within the system's limit, and says how many files it left out", () => {
  const files = [...Array.from({ length: 5000 }, (_, n) => `/work/test/é/${n}.test.js`), "/work/check.sh"];
  const { profile, leftOut } = profileOf(
    { rules, protectedFiles: new Set(files) },
    { network: true, sockets: [] },
  );
  expect(Buffer.byteLength(profile)).toBeLessThan(65_535);
  expect(profile).toContain('(literal "/work/check.sh")');
  expect(files.filter((file) => !profile.includes(`"${file}"`))).toHaveLength(leftOut);
});
