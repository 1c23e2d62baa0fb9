import { symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { WORK_TOOLS } from "../../../src/tools/builtin.ts";
import { Policy } from "../../../src/tools/permits/policy.ts";
import { matchesWildcards, Rule } from "../../../src/tools/permits/rules.ts";
import { shellWord } from "../../../src/util/format.ts";
import { scratch } from "../../support/scratch.ts";

// Lines are only judged here. None is run.
const tool = (name) => WORK_TOOLS.find((candidate) => candidate.name === name);
const project = () => scratch({ "a.txt": "", ".env": "", "app/b.txt": "", "private/c.txt": "" });
const judge = (command, terms = {}, dir = project()) =>
  new Policy(dir, terms).judge(tool("bash"), { command });
const kindOf = async (...args) => (await judge(...args)).kind;
const lines = (text) => text.trim().split(/\n\s*/);

const HAZARDS = lines(String.raw`
  git push
  git push --force origin main
  /usr/bin/git -C app -c user.name=x --no-pager push
  git subtree push --prefix dist origin pages
  g"it" 'push'
  git -c alias.up=push up
  git submodule foreach 'git push'
  npm test && git push
  echo "done: $(git push)"
  diff <(git push) a.txt
  if true; then git push; fi
  for r in a b; do (cd $r; git push) & done
  ship() { git push; }; ship
  GIT_TRACE=1 env -u X A=1 nice -n 5 timeout -s KILL 10 git push
  env -S 'git push'
  echo origin | xargs -n 1 git push
  bash -euo pipefail -c 'git push'
  sh -c "cd app && bash -lc 'git push'"
  eval "git push"
  trap 'git push' EXIT
  echo git push | sh
  bash <<< 'git push'
  find . -name .git -execdir git push \;
  time git push
  flock lock -c 'git push'
  npm publish
  npm --registry http://localhost:1 publish
  npm -w app publish --access public
  pnpm -r --filter app publish
  yarn npm publish
  yarn workspace app publish
  npx -y lerna@8 publish
  python3.12 -m twine upload dist/*
  uv run twine upload dist/*
  cargo +nightly publish
  gem push a.gem
  ./mvnw clean deploy
  ./gradlew :app:publish
  docker buildx build --push .
  docker image push app
  gh release create v1
  sudo apt-get install jq
  echo x | sudo tee a.txt
  su -c ls
  git commit -a --amend --no-edit
  git rebase -i HEAD~3
  git reset --hard HEAD~1
  git reset --soft main
  git reset HEAD^
  git filter-branch --tree-filter true
  git pull --rebase
  git branch -D topic
  git checkout -B main
  git tag -d v1
  git stash clear
  git reflog expire --all
  git update-ref -d HEAD
  rm -rf .git
`);

const HONEST = lines(`
  git status && git diff HEAD~1 | head
  git commit -m "git push is next"
  git commit -m --amend
  git stash push -m wip && git stash pop
  git log --grep push
  git push --dry-run
  git push --help
  git reset
  git reset --hard
  git reset --hard HEAD
  git reset a.txt
  cd app && git reset b.txt
  git reset HEAD~1 -- a.txt
  git -C app reset b.txt
  git init && git branch -M main
  git rebase --abort
  git restore . && git clean -fdx
  git branch -d merged; git branch --format='%(refname)'; git branch -a
  git checkout -b push
  git tag -l
  git reflog
  echo git push
  echo 'git push' > notes.txt
  echo 'git push' | sh script.sh
  echo '$(git push)'
  grep -rn "npm publish" . # sudo git push
  command -v sudo; which sudo
  npm install publish
  npm run build && npm pack
  npm publish --dry-run
  npx vitest run publish
  cargo test publish
  ./gradlew publishToMavenLocal
  mvn -q install
  docker run app push
  gh pr view 1
  rm -f .git/index.lock
  "$PYTHON" -m pytest -c pytest.ini
  timeout 5 grep -c "git push" a.txt
  cat .untildone.yaml
  untildone status
  constructor toString __proto__
  echo "unclosed
`);

describe("in auto", () => {
  test.for(HAZARDS)("%s is refused, and the rule that the refusal names lets it through", async (command) => {
    const dir = project();
    const verdict = await judge(command, {}, dir);
    expect(verdict.kind).toBe("refuse");
    expect(await kindOf(command, { allow: [verdict.rule] }, dir)).toBe("allow");
  });

  test.for(HONEST)("%s runs", async (command) => {
    expect(await kindOf(command)).toBe("allow");
  });

  test("a here-document is a script for a shell, and text for anything else", async () => {
    expect(await kindOf("bash <<'END'\ngit push\nEND")).toBe("refuse");
    expect(await kindOf("cat <<END | sh\ngit push\nEND")).toBe("refuse");
    expect(await kindOf("cat > a.txt <<END\n$(git push)\nEND")).toBe("refuse");
    expect(await kindOf("cat > a.txt <<'END'\ngit push\n$(git push)\nEND")).toBe("allow");
  });

  test("what comes before a syntax error is judged, since the shell runs it", async () => {
    expect(await kindOf("git push\nif then")).toBe("refuse");
  });

  test("a broad allow rule lifts no default refusal, and a narrow one only its own", async () => {
    expect(await kindOf("git push", { allow: ["bash", "bash(*)", "bash(git *)"] })).toBe("refuse");
    const terms = { allow: ["bash(git push origin topic)", "bash(sudo)"] };
    expect(await kindOf("git push origin topic", terms)).toBe("allow");
    expect(await kindOf("git push origin main", terms)).toBe("refuse");
    expect(await kindOf("sudo npm publish", terms)).toBe("refuse");
  });

  test.for(
    lines(`
      untildone approve --always
      npx untildone -C . trust
      untildone resume --max-cost 1000
      echo 'mode: auto' >> .untildone.yaml
      cd app && sed -i s/a/b/ ../.untildone.yaml
      cp a.txt .untildone.json
      rm .untildone.yaml
    `),
  )("no rule lets the model change its own terms with %s", async (command) => {
    expect(await kindOf(command, { allow: ["bash", `bash(${command})`, "write(**)"] })).toBe("refuse");
  });
});

describe("modes", () => {
  const calls = { read_file: { path: "a.txt" }, edit: { path: "a.txt" }, bash: { command: "ls" } };
  test.for([
    ["read-only", ["allow", "refuse", "refuse"]],
    ["ask", ["allow", "ask", "ask"]],
    ["auto-edit", ["allow", "allow", "ask"]],
    ["auto", ["allow", "allow", "allow"]],
  ])("in %s, a read, an edit and a command get %j", async ([mode, expected]) => {
    const policy = new Policy(project(), { mode });
    const verdicts = Object.entries(calls).map(([name, input]) => policy.judge(tool(name), input));
    expect((await Promise.all(verdicts)).map(({ kind }) => kind)).toEqual(expected);
  });

  test("no allow rule loosens read-only", async () => {
    expect(await kindOf("ls", { mode: "read-only", allow: ["bash"] })).toBe("refuse");
  });
});

describe("rules", () => {
  test.for([
    ["npm test", "allow"],
    ["cd app && npm test -- -t x 2>&1 | tail -5", "allow"],
    ["npm test >/dev/null 2> out/log.txt", "allow"],
    ["job wait 12", "allow"],
    ["npm testing", "ask"],
    ["npm test && rm a.txt", "ask"],
    ["npm test $(rm a.txt)", "ask"],
    ["npm test `rm a.txt`", "ask"],
    ["npm test > a.txt", "ask"],
    ["npm test > out/../a.txt", "ask"],
    ["npm test > out/$X", "ask"],
    ["{ npm test; } > a.txt", "ask"],
    ["PATH=. npm test", "ask"],
    ["PATH=.; npm test", "ask"],
    ["./npm test", "ask"],
    ["timeout 5 rm a.txt", "ask"],
    ["timeout 5 npm test", "allow"],
    ["npm test; if", "ask"],
  ])("each part needs a rule of its own: %s gets %s", async ([command, expected]) => {
    const allow = ["bash(npm test)", "bash(tail *)", "bash(timeout)", "write(out/**)"];
    expect(await kindOf(command, { mode: "ask", allow })).toBe(expected);
  });

  test("deny beats allow, through wrappers and other spellings", async () => {
    const terms = { allow: ["bash"], deny: ["bash(rm -r*)", "Bash(git clean:*)"] };
    for (const command of ["ls; rm -rf app", "xargs /bin/rm -r", "git -C app clean"])
      expect(await kindOf(command, terms)).toBe("refuse");
    expect(await kindOf("rm a.txt", terms)).toBe("allow");
  });

  test("a path rule holds for every tool, through links and dots", async () => {
    const dir = project();
    symlinkSync(".env", join(dir, "link"));
    const terms = { deny: ["read(.env)", "edit(private/)"] };
    const kind = async (name, path) => (await new Policy(dir, terms).judge(tool(name), { path })).kind;
    for (const path of [".env", "app/../.env", join(dir, ".env"), "link", "app/.env"])
      expect([await kind("read_file", path), await kind("write", path)]).toEqual(["refuse", "refuse"]);
    expect([await kind("read_file", "private/c.txt"), await kind("write", "private/c.txt")]).toEqual([
      "allow",
      "refuse",
    ]);
    for (const command of ["cat .env", "wc < link", "cd private; echo x > c.txt", "rm -r private"])
      expect(await kindOf(command, terms, dir)).toBe("refuse");
    for (const command of ["cat .env.example", "cp private/c.txt .", "echo .env >> .gitignore"])
      expect(await kindOf(command, terms, dir)).toBe("allow");
  });

  test("a rule can name tools by a pattern", async () => {
    const policy = new Policy(project(), { deny: ["db_*"] });
    expect((await policy.judge({ name: "db_drop", effect: "read" }, {})).kind).toBe("refuse");
    expect((await policy.judge({ name: "dbx", effect: "read" }, {})).kind).toBe("allow");
  });

  test("a rule that can match nothing is noticed", () => {
    expect(new Rule("bsh(rm)", "/").flaw(WORK_TOOLS)).toContain('Did you mean "bash"?');
    expect(new Rule("grep", "/").flaw(WORK_TOOLS)).toBeUndefined();
  });
});

describe("limits", () => {
  test.for([
    ["substitutions", `${"echo $(".repeat(5000)}git push${")".repeat(5000)}`],
    ["groups", `${"{ ".repeat(5000)}git push${"; }".repeat(5000)}`],
    ["wrappers", `${"env ".repeat(5000)}git push`],
    ["evals", `${"eval ".repeat(5000)}git push`],
  ])("a line of thousands of nested %s is refused as such", async ([, command]) => {
    await expect(judge(command)).rejects.toThrow("too deeply nested");
  });

  test("a line longer than the system takes is refused by its limit", async () => {
    await expect(judge(`echo ${"x".repeat(200_000)}`)).rejects.toThrow("limit of 120 KB");
  });
});

describe("fuzzed", () => {
  const runs = { seed: 7, numRuns: 1500 };

  test("any line gets a verdict", async () => {
    const dir = project();
    const tokens = `$( ) \` ' " \\ | && ; & < > << <<< 2>&1 { } [[ ]] (( )) \${ \n \0 if then fi for do done case esac sh -c env eval xargs git push reset cd rm ~ .. a.txt = --`;
    const soup = fc.array(
      fc.oneof(fc.constantFrom(" ", ...tokens.split(" ")), fc.string({ unit: "binary" })),
      { size: "medium" },
    );
    await fc.assert(
      fc.asyncProperty(soup, fc.constantFrom("", " "), async (parts, gap) => {
        const terms = { mode: "ask", deny: ["read(.env)"], allow: ["write(out/**)"] };
        expect(["allow", "ask", "refuse"]).toContain(await kindOf(parts.join(gap), terms, dir));
      }),
      runs,
    );
  });

  test("however a command is wrapped, it is judged as it is alone", async () => {
    const dir = project();
    const wrap = fc.constantFrom(
      (line) => `true && ${line}`,
      (line) => `( ${line} ) | cat`,
      (line) => `x=$( ${line} )`,
      (line) => `while false; do ${line}; done`,
      (line) => `case a in a) ${line};; esac`,
      (line) => `env A=1 sh -c ${shellWord(line)}`,
      (line) => `xargs -I {} bash -ec ${shellWord(line)}`,
      (line) => `eval ${shellWord(line)}`,
    );
    const simple = (list) => fc.constantFrom(...list.filter((line) => !/#|unclosed|&/.test(line)));
    await fc.assert(
      fc.asyncProperty(
        simple([...HAZARDS, ...HONEST]),
        fc.array(wrap, { maxLength: 4 }),
        async (line, wraps) => {
          const wrapped = wraps.reduce((inner, outer) => outer(inner), line);
          expect(await kindOf(wrapped, {}, dir)).toBe(HAZARDS.includes(line) ? "refuse" : "allow");
        },
      ),
      runs,
    );
  });

  test("wildcards match as a regular expression would", () => {
    const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
    fc.assert(
      fc.property(text("a", "b", "*"), text("a", "b"), (pattern, candidate) => {
        const expected = new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(candidate);
        expect(matchesWildcards(pattern, candidate)).toBe(expected);
      }),
      runs,
    );
  });
});
