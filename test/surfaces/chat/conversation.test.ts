import { expect, test } from "vitest";
import { chatWorld } from "../../support/chat.ts";
import { writeFiles } from "../../support/files.ts";
import { acting, bash, say } from "../../support/script.ts";
import { FIX, until } from "../../support/world.ts";

test("turns stream, build on each other, hold no lock between them, and are found again", async () => {
  const w = await chatWorld({ script: acting([say("It holds 41."), FIX, say("Mended."), say("Aside.")]) });
  const c = await w.open();
  expect(await c.type("/runs")).toBe("No runs here yet.");
  await c.finish("what is in /etc/hosts?");
  const streamed = c.outputs.filter(({ type }) => type === "text").map(({ text }) => text);
  expect(streamed.join("")).toMatch(/^It holds/);
  expect(await c.type("/diff")).toBe("No file has changed.");

  await c.finish("/etc/hosts is no command. Mend the answer");
  expect(w.server.requests.at(-1).text).toMatch(/what is in[\s\S]*It holds 41[\s\S]*no command/);
  expect(await c.type("/diff")).toContain("-41\n+42");
  expect(await c.type("/runs")).toContain(c.chat.conversation.id);
  expect(await c.type("/plan")).toBe("There is no plan yet.");

  expect((await w.cli("exec", "--continue", "from another terminal")).stdout).toBe("Aside.");
  await c.type("/mode read-only");
  await c.finish("and now?");
  const said = c.events("message.added").map(({ text }) => text);
  expect(said.slice(2)).toEqual(["from another terminal", "and now?"]);

  const again = await w.open({ conversation: c.chat.conversation.id });
  expect(again.events("reply.received")).toEqual(c.events("reply.received"));
  expect(again.outputs.every(({ type, past }) => type !== "event" || past)).toBe(true);
  expect(await again.type("/mode")).toMatch(/read-only$/);

  await again.type("/clear");
  await again.finish("who are you?");
  expect(w.server.requests.at(-1).messages).toHaveLength(1);
});

test("a question waits for its answer, and an interrupt ends a command, a question or a stream", async () => {
  const answers = [FIX, bash("touch denied"), bash("touch held; sleep 600"), bash("touch unasked")];
  const w = await chatWorld({ script: acting([...answers, { text: "On and on and on", stall: true }]) });
  w.settings({ notify: "cat >> ../notified" });
  const c = await w.open({ settings: { mode: "ask" } });
  const answer = async (nth, answer, note) => {
    const { id } = await c.event("approval.requested", nth);
    await c.chat.answer({ id, answer, scope: "once", note });
  };
  await c.type("mend it");
  await answer(0, "approved");
  await answer(1, "denied", "not that file");
  await answer(2, "approved");
  await until(() => w.has("held"));
  await c.chat.interrupt();
  expect([w.read("answer.txt"), w.has("denied"), c.chat.isWorking]).toEqual(["42\n", false, false]);
  expect(w.server.requests.at(-1).text).toContain("not that file");

  await c.type("go on");
  await c.event("approval.requested", 3);
  await c.chat.interrupt();
  await c.type("once more");
  await until(() => c.outputs.some(({ text }) => text?.startsWith("On")));
  await c.chat.interrupt();
  await c.finish("last");
  expect(c.events("run.ended").map(({ outcome }) => outcome)).toEqual([
    ...Array(3).fill("paused"),
    "replied",
  ]);
  expect(w.has("unasked")).toBe(false);
  // Whoever interrupts is there to see it.
  expect(w.read("../notified").match(/"type":"[\w.]+"/g)).toEqual(
    Array(4).fill('"type":"approval.requested"'),
  );
});

test("what is typed during a reply is answered too", async () => {
  const late = async () => {
    await c.type("and one more thing");
    return say("First.");
  };
  const w = await chatWorld({ script: acting([late, say("Second.")]) });
  const c = await w.open();
  await c.finish("hello");
  expect(c.events("reply.received").map(({ text }) => text)).toEqual(["First.", "Second."]);
  expect(w.server.requests.at(-1).last).toContain("one more thing");
});

test("/model, /compact and /goal budget change the turns that follow", async () => {
  const w = await chatWorld({ script: acting([say("Ancient words."), FIX, say("Mended.")]) });
  const c = await w.open();
  await c.finish("hello");
  expect(await c.type("/model other")).toContain("other at http://127.0.0.1");
  await c.finish("/compact");
  expect(w.server.requests.map(({ phase }) => phase)).toEqual(["act", "compact"]);

  await c.type("/goal budget steps 2");
  await c.finish("mend it");
  expect(c.events("run.ended").at(-1).outcome).toBe("exhausted");
  await c.type("/goal budget steps 50");
  await c.finish("go on");
  const { text, body } = w.server.requests.at(-1);
  expect([body.model, c.events("run.ended").at(-1).outcome]).toEqual(["other", "replied"]);
  expect(text).toContain("I was mending the code.");
  expect(text).not.toContain("Ancient words.");
});

test("a mistake is told with what to type, starts nothing, and leaves the chat usable", async () => {
  const w = await chatWorld();
  const c = await w.open();
  const mistakes = {
    "/gaol fix it": /no command \/gaol.*\/goal/,
    "/goal": /no goal. Set one/,
    "/goal pause": /no goal. Set one/,
    "/goal pasue": /more than one word.*pause/,
    "/goal --max-steps 3": /Say what you want/,
    "/goal fix it --max-time 8": /--max-time: expected a time/,
    "/goal fix it --max-tme 8h": /Type it as --max-time/,
    "/goal fix it --verify npm test": /in quotes/,
    '/goal fix it --verify "npm test': /never closed/,
    "/goal budget lots": /Name each limit/,
    "/mode wild": /expected one of read-only/,
    "/compact": /no conversation/,
    "/report": /Nothing has run/,
    "/diff zz": /no run "zz"/,
  };
  for (const [typed, told] of Object.entries(mistakes)) expect(await c.type(typed), typed).toMatch(told);
  expect(await c.type("/runs")).toBe("No runs here yet.");

  const help = await c.type("/help");
  for (const name of "goal plan diff report runs model mode compact clear help quit".split(" "))
    expect(help).toMatch(new RegExp(`^/${name} `, "m"));
  await c.type("/exit");
  expect(c.outputs.at(-1)).toEqual({ type: "quit" });
});

test("a damaged goal keeps nobody from talking", async () => {
  const w = await chatWorld();
  const start = { v: 99, time: "2030", kind: "goal", workspace: w.dir };
  writeFiles(w.runFolder("0123456789"), { "journal.jsonl": `${JSON.stringify(start)}\n` });
  const c = await w.open();
  await c.finish("hello");
  expect(c.events("run.ended")).toMatchObject([{ outcome: "replied" }]);
  expect(await c.type("/runs")).toContain("0123456789");
});

test("a message or a /compact that found the folder busy is not served behind the next one", async () => {
  const w = await chatWorld({ script: acting([say("Hi."), bash("touch held; sleep 600")]) });
  const [busy, c] = [await w.open(), await w.open()];
  await c.finish("hi");
  await busy.type("take your time");
  await until(() => w.has("held"));
  await c.finish("delete everything");
  await c.finish("/compact");
  expect(c.told()).toMatch(/is working in/);
  await busy.chat.interrupt();
  await c.finish("hello");
  expect(w.server.requests.at(-1).text).not.toContain("delete everything");
  expect(c.events("compaction.requested")).toEqual([]);
});
