import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { answerApproval, askApproval } from "../../src/phases/approvals/approvals.ts";
import { Audience } from "../../src/phases/approvals/audience.ts";
import { findQuestion } from "../../src/schema/answering.ts";
import { JournalFile } from "../../src/store/journal.ts";
import { RunFolder } from "../../src/store/run-folder.ts";
import { scratch } from "../support/scratch.ts";

const question = (subject, covers) => ({ subject, detail: "", covers });

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

function attended() {
  vi.stubEnv("UNTILDONE_HOME", scratch());
  const folder = new RunFolder("run");
  folder.create();
  const stop = new AbortController();
  const site = { journal: new JournalFile(folder), audience: new Audience(), working: stop.signal };
  onTestFinished(() => site.journal.close());
  const answer = (answer, scope = "once", id) =>
    answerApproval(site.journal, { answer, scope, id: findQuestion(site.journal.state, id).id });
  return {
    site,
    stop,
    answer,
    leave: site.audience.join(),
    ask: (...args) => askApproval(site, question(...args)),
  };
}

test("an answer given once is used once", async () => {
  const { ask, answer, leave } = attended();
  const asked = ask("a");
  answer("approved");
  expect(await asked).toBe("approved");
  leave();
  expect(await ask("a")).toBe("unattended");
  answer("approved");
  expect([await ask("a"), await ask("a")]).toEqual(["approved", "unattended"]);
});

test("a yes for the run covers each part, and a no only the same question", async () => {
  const { ask, answer, leave } = attended();
  leave();
  await ask("a and b", ["a", "b"]);
  answer("approved", "run");
  await ask("c and d", ["c", "d"]);
  answer("denied", "run");
  expect(await ask("b", ["b"])).toBe("approved");
  expect(await ask("b and e", ["b", "e"])).toBe("unattended");
  expect(await ask("c and d", ["c", "d"])).toBe("denied");
  expect(await ask("c", ["c"])).toBe("unattended");
});

test("the wait ends when the last person leaves, and rejects when the run is paused", async () => {
  const { ask, leave, site, stop } = attended();
  const first = ask("a");
  leave();
  expect(await first).toBe("unattended");
  site.audience.join();
  const second = ask("b");
  stop.abort(new Error("paused"));
  await expect(second).rejects.toThrow("paused");
});

test("a terminal that nobody sits at holds the run up for ten minutes once, and briefly after that", async () => {
  const { ask, answer, site } = attended();
  vi.useFakeTimers();
  const waitFor = async (subject) => {
    const [start, asked] = [Date.now(), ask(subject)];
    await vi.runAllTimersAsync();
    return [await asked, (Date.now() - start) / 1000];
  };
  expect(await waitFor("a")).toEqual(["unattended", 600]);
  expect(await waitFor("b")).toEqual(["unattended", 20]);
  answer("denied", "once", site.journal.state.questions[0].id);
  expect(await waitFor("c")).toEqual(["unattended", 600]);
});

test("a question that found nobody is recorded once, however often it comes", async () => {
  const { ask, leave, site } = attended();
  leave();
  await ask("a");
  const { seq } = site.journal.state;
  expect([await ask("a"), site.journal.state.seq]).toEqual(["unattended", seq]);
});

test("among several open questions, none is answered by a guess", async () => {
  const { ask, answer, leave } = attended();
  leave();
  expect(() => answer("approved")).toThrow("nothing to approve");
  await ask("one thing");
  await ask("another");
  expect(() => answer("approved")).toThrow(/more than one[\s\S]*one thing[\s\S]*another/);
  expect(() => answer("approved", "once", "zz")).toThrow('no open question "zz"');
});
