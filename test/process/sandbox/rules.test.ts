import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { ruleFor } from "../../../src/process/sandbox/rules.ts";
import { commitAll, writeFiles } from "../../support/files.ts";
import { needs } from "../../support/programs.ts";
import { scratch } from "../../support/scratch.ts";
import { shellIn } from "../harness.ts";

afterEach(() => vi.unstubAllEnvs());

test("the rule with the longest path decides, in any order", () => {
  const rules = [
    { path: "/", access: "read" },
    { path: "/a", access: "write" },
    { path: "/a/b", access: "none" },
    { path: "/a/bc", access: "read" },
  ];
  const holds = (shuffled) =>
    ruleFor(shuffled, "/a/b/c").access === "none" && ruleFor(shuffled, "/a/x").access === "write";
  fc.assert(fc.property(fc.shuffledSubarray(rules, { minLength: 4 }), holds), { seed: 1 });
});

test.for([
  [
    "ssh",
    "ssh-keygen",
    ".ssh",
    "ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/key",
    "-c gpg.format=ssh -c user.signingkey=$HOME/.ssh/key",
  ],
  [
    "gpg",
    "gpg-agent",
    ".gnupg",
    "gpg --batch --passphrase '' --quick-gen-key t@example.com ed25519 && gpgconf --kill gpg-agent",
    "-c user.signingkey=t@example.com",
  ],
])(
  "a commit signed by %s names the flag that allows it, and works with that flag",
  async ([kind, program, folder, makeKey, config], context) => {
    needs(context, "bwrap", program);
    const home = scratch();
    const workspace = join(home, "project");
    writeFiles(workspace, { a: "" });
    commitAll(workspace);
    mkdirSync(join(home, folder), { mode: 0o700 });
    vi.stubEnv("HOME", home);
    vi.stubEnv("GNUPGHOME", undefined);
    execaSync("bash", ["-c", makeKey], { stdio: "ignore" });
    const line = `git -c user.name=t -c user.email=t@example.com ${config} commit -qS --allow-empty -m signed`;
    const commit = (settings) => shellIn(workspace, { sandboxed: true, settings }).sh(line);

    const access = kind === "ssh" ? "read" : "write";
    expect((await commit({})).blocked).toMatch(new RegExp(`set to sign.*--sandbox-${access} \\S*${folder}`));
    expect(await commit({ [`sandbox_${access}`]: [`~/${folder}`] })).toMatchObject({ exitCode: 0 });
  },
);
