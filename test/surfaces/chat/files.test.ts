import { expect, test } from "vitest";
import { chatWorld } from "../../support/chat.ts";
import { git } from "../../support/files.ts";
import { acting, bash, edit, say } from "../../support/script.ts";
import { until } from "../../support/world.ts";

const LIST = "one\ntwo\nthree\nfour\nfive\n";
const TWO_TURNS = [edit("list.txt", "one", "ONE"), say("Done."), bash("echo new > new.txt"), say("Done.")];

test("/undo takes back one turn at a time, keeps the user's edits, and tells the model", async () => {
  const w = await chatWorld({ files: { "list.txt": LIST }, script: acting(TWO_TURNS) });
  const c = await w.open();
  expect(await c.type("/undo")).toBe("There is nothing to undo.");
  for (const text of ["shout the first", "add a file", "any questions?"]) await c.finish(text);
  w.write({ "list.txt": w.read("list.txt").replace("five", "mine") });

  expect(await c.type("/undo")).toContain('Undid the turn "add a file", in 1 file: new.txt');
  expect([w.has("new.txt"), w.read("list.txt")]).toEqual([false, "ONE\ntwo\nthree\nfour\nmine\n"]);
  await c.type("/undo");
  expect(w.read("list.txt")).toBe(LIST.replace("five", "mine"));
  expect(await c.type("/undo")).toBe("There is nothing to undo.");
  await c.finish("and now?");
  expect(w.server.requests.at(-1).text).toMatch(
    /has undone.*new\.txt[\s\S]*has undone.*list\.txt[\s\S]*and now\?/,
  );
});

test("/commit commits what the model has changed since the last one, under the words that asked for it", async () => {
  const w = await chatWorld({ files: { "list.txt": LIST }, script: acting(TWO_TURNS) });
  const c = await w.open();
  await c.finish("shout the first");
  w.write({ "mine.txt": "mine\n" });
  expect(await c.type("/commit")).toContain("1 file: list.txt");
  expect(c.events("commit.finished")).toMatchObject([{ subject: "Shout the first" }]);
  await c.finish("add a file");
  await c.type("/commit");
  expect(git(w.dir, "show", "--format=%s", "--name-only")).toBe("Add a file\n\nnew.txt");
  expect(git(w.dir, "status", "--short")).toBe("?? mine.txt");
  expect(await c.type("/commit")).toMatch(/^Nothing to commit/);
});

test("!COMMAND starts no turn, can be interrupted, and the model sees its masked output with the next message", async () => {
  const secret = "Zq81xKw0PlmN44tt";
  const w = await chatWorld({ env: { SHOP_PASSWORD: secret } });
  const c = await w.open({ hasShell: true });
  expect(await c.type("!cat answer.txt; echo $SHOP_PASSWORD; exit 3")).toMatch(/^41\n.*\nExit code 3\.$/);
  const sleeping = c.type("!touch started; sleep 600");
  await until(() => w.has("started"));
  await c.chat.interrupt();
  expect(await sleeping).toBe("It was interrupted.");
  expect(w.server.requests).toEqual([]);

  await c.finish("why did that fail?");
  expect(w.server.requests[0].text).toMatch(
    /Exit code 3\.\n\$ cat answer\.txt.*\n41\n[\s\S]*why did that fail\?/,
  );
  expect(w.server.requests[0].text).not.toContain(secret);
  expect(c.chat.newest.said).toEqual(["why did that fail?"]);
});
