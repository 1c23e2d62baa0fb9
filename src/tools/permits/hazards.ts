import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { Part } from "../../process/syntax/command-line.ts";
import { afterGitOptions, afterOptions, programOf } from "../../process/syntax/wrappers.ts";

/** Something that a command does which no snapshot can undo. */
export interface Hazard {
  /** Completes "This command would …". */
  act: string;
  /** The words of an allow rule that lets it through. Nothing does, if there are none. */
  liftedBy?: string;
}

const AS_ANOTHER_USER = ["sudo", "doas", "su", "pkexec", "run0"];

const REGISTRY = "publish|unpublish|deprecate";
/** For each program, the subcommands that publish. */
const PUBLISHING = new Map(
  Object.entries({
    npm: REGISTRY,
    pnpm: REGISTRY,
    yarn: "publish|npm publish",
    bun: "publish",
    deno: "publish",
    jsr: "publish",
    lerna: "publish",
    changeset: "publish",
    vsce: "publish|unpublish",
    twine: "upload",
    uv: "publish",
    poetry: "publish",
    pdm: "publish",
    hatch: "publish",
    flit: "publish",
    maturin: "publish|upload",
    cargo: "publish|yank",
    gem: "push|yank",
    dotnet: "nuget push",
    nuget: "push",
    dart: "pub publish",
    flutter: "pub publish",
    mix: "hex\\.publish",
    helm: "push",
    docker: "((image|manifest|compose) )?push",
    podman: "((image|manifest) )?push",
    gh: "release (create|upload|delete)|pr (create|merge)|repo (create|delete)|gist create",
  }).map(([program, verbs]) => [program, new RegExp(`^(${verbs})(?= |$)`)]),
);

/** For these, one argument anywhere is enough. */
const PUBLISHING_ARGUMENTS: [program: RegExp, argument: RegExp][] = [
  [/^mvnw?$/, /^(deploy(:.+)?|release:perform)$/],
  [/^gradlew?$/, /^(.*:)?publish(?!.*Local$)\w*$/],
  [/^(docker|podman)$/, /^--push$/],
];

/** For each git subcommand, the arguments with which it drops or replaces commits, branches, tags or stashes. */
const REWRITING = new Map(
  Object.entries({
    commit: /^--amend$/,
    branch: /^(-[a-z]*[DCf][a-z]*|--force)$/,
    pull: /^(-r|--rebase)$/,
    checkout: /^-B/,
    switch: /^(-C|--force-create)/,
    tag: /^(-[df]|--delete|--force)$/,
    gc: /^--prune=(now|all)$/,
  }),
);
const ALWAYS_REWRITING =
  /^(filter-branch|filter-repo|update-ref|prune|stash (drop|clear)|reflog (expire|delete))(?= |$)/;

const STEERING =
  /^(approve|deny|trust|resume|say|pause|stop|attach|restore|commit|pr|gc|service|serve|app-server|acp)$/;

export function hazardOf({ words, folder }: Pick<Part, "words" | "folder">): Hazard | undefined {
  const program = programOf(words);
  const args = words.slice(1);
  if (AS_ANOTHER_USER.includes(program)) return { act: "act as another user", liftedBy: program };
  if (args.includes("--help")) return undefined;
  if (program === "untildone" && STEERING.test(afterOptions(args, "-C")[0] ?? ""))
    return { act: "steer a run, which is for the user to do" };
  if (program === "rm" && args.some((arg) => resolve(folder, arg) === resolve(folder, ".git")))
    return { act: "delete the git history", liftedBy: words.join(" ") };
  if (args.includes("--dry-run")) return undefined;
  if (program === "git") return gitHazard(args, folder);

  const verb = publishingVerb(program, args);
  return verb ? { act: "publish", liftedBy: `${program} ${verb}` } : undefined;
}

function gitHazard(words: string[], from: string): Hazard | undefined {
  const command = afterGitOptions(words);
  const options = words.slice(0, words.length - command.length);
  const folder = resolve(from, ...options.filter((_, index) => options[index - 1] === "-C"));
  const [subcommand = "", ...args] = command;
  const pushing = /^((subtree|lfs) )?push(?= |$)/.exec(command.join(" "))?.[0];
  if (pushing) return args.includes("-n") ? undefined : { act: "push", liftedBy: `git ${pushing}` };

  const flag = args.find((arg, index) => REWRITING.get(subcommand)?.test(arg) && args[index - 1] !== "-m");
  const rewriting =
    ALWAYS_REWRITING.exec(command.join(" "))?.[0] ??
    (flag && `${subcommand} ${flag}`) ??
    (movesBranch(subcommand, args, folder) && subcommand);
  return rewriting ? { act: "rewrite the git history", liftedBy: `git ${rewriting}` } : undefined;
}

function movesBranch(subcommand: string, args: string[], folder: string): boolean {
  if (subcommand === "rebase") return !args.some((arg) => /^--(abort|quit|show-current-patch)$/.test(arg));
  if (subcommand !== "reset") return false;
  const dashes = args.indexOf("--");
  if (dashes >= 0 && dashes < args.length - 1) return false;
  const [target, ...paths] = args.filter((arg) => !arg.startsWith("-"));
  if (target === undefined || target === "HEAD" || target === "@" || paths.length > 0) return false;
  // Without a mode, one operand is a file to unstage if there is such a file, as git itself decides.
  const hasMode = args.some((arg) => /^--(hard|soft|mixed|keep|merge)$/.test(arg));
  return hasMode || !(existsSync(resolve(folder, target)) || basename(target).includes("*"));
}

function publishingVerb(program: string, args: string[]): string | undefined {
  const anywhere = PUBLISHING_ARGUMENTS.find(([programs]) => programs.test(program))?.[1];
  const found = args.find((arg) => anywhere?.test(arg));
  if (found) return found;

  const verbs = PUBLISHING.get(program);
  if (!verbs) return undefined;
  const command = program === "yarn" && args[0] === "workspace" ? args.slice(2) : args;
  for (const [index, arg] of command.entries()) {
    if (/^[-+]/.test(arg)) continue;
    const verb = verbs.exec(command.slice(index, index + 2).join(" "))?.[0];
    // A word after an option may be its value, with the subcommand still to come.
    if (verb || !/^-[^=]+$/.test(command[index - 1] ?? "")) return verb;
  }
  return undefined;
}
