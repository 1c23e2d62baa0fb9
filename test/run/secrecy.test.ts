import { afterEach, expect, test, vi } from "vitest";
import { learnRunSecrets, maskedText } from "../../src/run/worker/secrets.ts";
import { learnSecrets, maskSecrets } from "../../src/util/masking.ts";
import { scratch } from "../support/scratch.ts";

afterEach(() => vi.unstubAllEnvs());

test("the keys and headers of the user's own providers are secrets, whatever they are called", async () => {
  const headers = { Authorization: "Bearer Hh4made9Up", "x-title": "Shown4All9x" };
  const settings = JSON.stringify({ providers: { own: { key_variable: "OWN_GATE", headers } } });
  vi.stubEnv("XDG_CONFIG_HOME", scratch({ "untildone/settings.json": settings }));
  vi.stubEnv("OWN_GATE", "Gg3made8Up");
  await learnRunSecrets(scratch());
  expect(maskSecrets("Gg3made8Up Hh4made9Up Shown4All9x")).toBe(
    "[masked secret OWN_GATE] [masked secret Authorization] Shown4All9x",
  );
});

test("streamed text is masked across its pieces, and one reply's end never leads the next", () => {
  learnSecrets({ STREAM_TOKEN: "Ss5made7Up" });
  const [shown, listeners] = [[], []];
  const journal = { subscribe: (listener) => listeners.push(listener) };
  const onText = maskedText({ journal, supplied: { onText: (text) => shown.push(text) } });
  for (const piece of ["a Ss5", "made", "7Up b Ss"]) onText(piece);
  for (const listener of listeners) listener({ type: "request.started" });
  onText("c.");
  expect(shown.join("")).toBe("a [masked secret STREAM_TOKEN] b c.");
});
