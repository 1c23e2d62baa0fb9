import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { scratch } from "../support/scratch.ts";
import { shellIn, sleeper } from "./harness.ts";

// These take the paths that a Mac would take, on whatever system runs the tests.
const platform = Object.getOwnPropertyDescriptor(process, "platform");
beforeEach(() => void Object.defineProperty(process, "platform", { value: "darwin" }));
afterEach(() => {
  Object.defineProperty(process, "platform", platform);
  vi.unstubAllEnvs();
});

test("output goes through no FIFO, and its end is still noticed", async () => {
  const { sh } = shellIn(scratch());
  expect(await sh("test -p /dev/stdout || echo socket; echo err >&2; exit 3")).toMatchObject({
    exitCode: 3,
    output: expect.stringMatching(/^(socket\nerr|err\nsocket)\n$/),
  });
  expect((await sh("(sleep 0.3; echo late) &", { background: true })).output).toBe("late\n");
  expect((await sh(`${sleeper().line} & cat`, { input: "left" })).output).toBe("left");
});

test("the temporary folder leaves at least half of a socket's 104 bytes", () => {
  const { shell } = shellIn(scratch());
  vi.stubEnv("TMPDIR", "/var/folders/zz/zyxvpxvq6csfxvn_n0000000000000/T/");
  expect(Buffer.byteLength(`/private${shell.temp.replace(/^\/private/, "")}`)).toBeLessThanOrEqual(52);
});
