import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { shellWord } from "../../src/util/format.ts";
import { CLI, ROOT } from "../support/command.ts";
import { git, writeFiles } from "../support/files.ts";
import { github } from "../support/github.ts";
import { call, edit, inOrder, phases, say, write } from "../support/script.ts";
import { world } from "../support/world.ts";

const README_CHECK = "grep -qi shipping README.md";
const NEXT_STEP = "-- next step --";

const MODEL = {
  plan: () => say("1. Fix cart.js\n2. Describe shipping in the README"),
  act: inOrder([
    call("read_file", { path: "cart.js" }),
    edit("cart.js", "item.price", "item.price * item.quantity"),
    say("I have fixed the bug. All tests pass now."),
    edit("cart.js", "amount > 50", "amount >= 50"),
    say("An order of exactly 50 was charged for shipping. That is fixed too."),
    write("README.md", "# widgets\n\nShipping costs 5, and is free from 50.\n"),
    say("The README now describes shipping."),
  ]),
  review: inOrder([
    call("propose_checks", { checks: [{ run: README_CHECK }], reason: "The README was not changed." }),
    say("No concerns."),
    call("list_requirements", {
      requirements: [
        { text: "All tests pass", check: "npm test" },
        { text: "The README describes shipping", check: README_CHECK },
      ],
    }),
    say("No concerns."),
  ]),
};

/** An `sh` block is commands. A `console` block is one command, and what it prints. */
function stepsOf(page) {
  return Array.from(page.matchAll(/^```(sh|console)\n(.*?)^```$/gms), ([, kind, text]) => {
    if (kind === "sh") return { command: text };
    const [, command, output] = /^\$ (.*?)\n(.*)/s.exec(text);
    return { command, output };
  });
}

/** Hides what differs between two runs: folders, ports, ids, times and counts of tokens. */
function masked(output) {
  return output
    .replace(/(?<=\s)[~/]\S*\/(?=runs\/)/g, "STATE/")
    .replace(/127\.0\.0\.1:\d+/g, "SERVER")
    .replace(/\b[0-9a-f]{7,40}\b/g, "ID")
    .replace(/\b(\d+m ?)?\d[\d.]*m?s\b/g, "TIME")
    .replace(/[\d.,]+k? tokens/g, "TOKENS")
    .trim();
}

test("the tutorial's commands print what it shows, and lead to a pull request", async (context) => {
  const w = await world({ files: { "README.md": "# widgets\n" }, review: true, script: phases(MODEL) });
  const hub = await github(context, w);
  writeFiles(w.home, {
    gitconfig: `[url "${hub.origin}"]\ninsteadOf = https://github.com/acme/widgets.git\n[user]\nname = You\nemail = you@example.com\n`,
  });

  // What comes before is the install, which has its own test, and the choice of a model.
  const page = readFileSync(join(ROOT, "docs/tutorial.md"), "utf8");
  const steps = stepsOf(page.slice(page.indexOf("## Make a project")));
  const script = [
    `untildone() { ${shellWord(process.execPath)} ${shellWord(CLI)} "$@"; }`,
    "exec 2>&1",
    ...steps.map(({ command }) => `${command}\necho ${NEXT_STEP}`),
  ];
  const { stdout } = await execa("bash", ["-e", "-c", script.join("\n")], {
    cwd: w.home,
    env: { ...w.env, GIT_CONFIG_GLOBAL: join(w.home, "gitconfig") },
    extendEnv: false,
    stdin: "ignore",
  });

  const printed = stdout.split(NEXT_STEP);
  for (const [at, { command, output }] of steps.entries())
    if (output) expect(masked(printed[at]), command).toBe(masked(output));
  expect(hub.pulls).toMatchObject([{ baseRefName: "main", isDraft: false }]);
  expect(git(hub.origin, "diff", "--name-only", "main", hub.pulls[0].headRefName)).toBe("README.md\ncart.js");
});
