import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { acting, bash, call, edit, say, write } from "../support/script.ts";
import { FIX, RUN_TINY, TINY, world } from "../support/world.ts";

const KEY = "Kq81made0up7Key4Tests";
const TOKEN = "Zt55made0up7Token9x";
const DOT_ENV = `PORT=1\nSHOP_TOKEN=${TOKEN}\nDB_PASSWORD=postgres\n`;
const FILES = { ...TINY, ".gitignore": ".env\n", ".env": DOT_ENV };

function textUnder(folder) {
  const paths = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  return paths
    .filter((path) => statSync(path).isFile())
    .map((path) => readFileSync(path, "utf8"))
    .join("\n");
}

test("no secret reaches the model, the terminal or a file of ours, however it is printed", async () => {
  const w = await world({
    files: { ...FILES, "check.sh": `cat .env 2>/dev/null\n${TINY["check.sh"]}` },
    env: { OPENAI_API_KEY: KEY },
    script: acting([
      call("read_file", { path: ".env" }),
      bash("grep TOKEN .env | head -c 20; sleep 0.2; grep TOKEN .env | tail -c +21"),
      bash("yes $(grep TOKEN .env) | head -n 20000"),
      {
        text: `The key is ${KEY}.`,
        ...call("update_plan", { steps: [{ text: KEY, status: "todo" }], notes: TOKEN }),
      },
      FIX,
    ]),
  });
  const { exitCode, all } = await w.cli(...RUN_TINY);
  expect(exitCode).toBe(0);
  const sent = JSON.stringify(w.server.requests.map(({ body }) => body));
  const everything = [
    all,
    sent,
    textUnder(w.env.UNTILDONE_HOME),
    textUnder(join(w.dir, ".untildone")),
  ].join();
  for (const part of [KEY.slice(0, 6), TOKEN.slice(0, 6), TOKEN.slice(-6)])
    expect(everything.includes(part)).toBe(false);
  expect(sent).toContain("SHOP_TOKEN=[masked secret SHOP_TOKEN]");
  expect(sent).toContain("DB_PASSWORD=postgres");
});

test("an error that repeats the key is masked", async () => {
  const w = await world({
    env: { OPENAI_API_KEY: KEY },
    script: () => ({ status: 401, body: { error: { message: `Bad key ${KEY}` } } }),
  });
  const { exitCode, all } = await w.cli("exec", "hello");
  expect([exitCode, all.includes("Bad key")]).toEqual([1, true]);
  expect(all + textUnder(w.env.UNTILDONE_HOME)).not.toContain(KEY);
});

test("a mask is never written over the secret, and the lines around it can be edited", async () => {
  const asSeen = "PORT=2\nSHOP_TOKEN=[masked secret SHOP_TOKEN]\n";
  const w = await world({
    files: FILES,
    script: acting([
      write(".env", asSeen),
      bash(`cat > .env <<END\n${asSeen}END`),
      edit(".env", "PORT=1", "PORT=3"),
    ]),
  });
  await w.cli("exec", "change the port");
  expect(w.read(".env")).toBe(DOT_ENV.replace("PORT=1", "PORT=3"));
  expect(w.server.requests[1].last).toContain("stands for a secret");
});

test("a check with a secret typed into it still works after a resume, and is shown masked", async () => {
  const w = await world({
    files: { ...TINY, "token.txt": TOKEN },
    env: { SHOP_TOKEN: TOKEN },
    script: acting([say("Not yet."), FIX]),
  });
  const first = await w.cli(
    "run",
    "mend it",
    "--verify",
    `grep -q ${TOKEN} token.txt && sh check.sh`,
    "--max-rounds",
    "1",
  );
  const second = await w.cli("resume", "--max-rounds", "5");
  expect([first.exitCode, second.exitCode]).toEqual([3, 0]);
  expect(first.all + second.all + w.read(".untildone/PROGRESS.md")).not.toContain(TOKEN);
});
