import { basename } from "node:path";

/** A program that runs another: its options that take a value, and how many operands precede the command. */
interface Wrapper {
  valued?: string;
  operands?: number;
}

const SHELLS = /^(ba|da|z|k|a)?sh$/;
const NPX: Wrapper = { valued: "-p --package -w --workspace --prefix" };
const UV: Wrapper = { valued: "--with --from -p --python --project --directory --group --extra --spec" };

const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    builtin: {},
    busybox: {},
    command: {},
    nohup: {},
    setsid: {},
    unbuffer: {},
    caffeinate: { valued: "-t -w" },
    doas: { valued: "-u -C" },
    env: { valued: "-u --unset -C --chdir" },
    exec: { valued: "-a" },
    flock: { valued: "-w --timeout -E", operands: 1 },
    ionice: { valued: "-c -n" },
    nice: { valued: "-n --adjustment" },
    parallel: { valued: "-j --jobs -n" },
    stdbuf: { valued: "-i -o -e" },
    sudo: { valued: "-u --user -g --group -C -D -h -p" },
    time: { valued: "-f --format -o --output" },
    timeout: { valued: "-k --kill-after -s --signal", operands: 1 },
    xargs: { valued: "-I -L -n -P -s -d -E -a --max-args --max-procs --delimiter --arg-file" },
    "cross-env": {},
    corepack: {},
    c8: { valued: "-r --reporter --lines --branches --functions --statements --config" },
    nyc: { valued: "-r --reporter --lines --branches --functions --statements --require" },
    dotenv: { valued: "-e -f" },
    "xvfb-run": { valued: "-s -n" },
    npx: NPX,
    pnpx: NPX,
    bunx: NPX,
    "npm exec": NPX,
    "pnpm exec": NPX,
    "pnpm dlx": NPX,
    "yarn exec": NPX,
    "yarn dlx": NPX,
    uvx: UV,
    "uv run": UV,
    "pipx run": UV,
    "poetry run": {},
    "pipenv run": {},
    "pdm run": {},
    "hatch run": {},
    "bundle exec": {},
    "python -m": {},
  }),
);

/** The name that a program goes by, wherever it lies and whichever version it is. */
export function programOf([first = ""]: readonly string[]): string {
  return basename(first)
    .replace(/(?<=.)@.*$/, "")
    .replace(/^python[\d.]+$/, "python");
}

/** The commands that this one starts: as words, or as a script for a shell. */
export function innerCommands(words: readonly string[]): (string[] | string)[] {
  const program = programOf(words);
  const args = words.slice(1);
  if (SHELLS.test(program)) return shellArguments(args).script;
  switch (program) {
    case "eval":
      return [args.join(" ")];
    case "trap":
      return afterOptions(args).slice(0, 1);
    case "watch":
      return [afterOptions(args, "-n --interval").join(" ")];
    case "find":
      return executedByFind(args);
    case "git":
      return executedByGit(args);
    case "command":
      if (/^-\w*v/i.test(args[0] ?? "")) return [];
  }
  const twoWords = WRAPPERS.get(`${program} ${args[0]}`);
  const wrapper = twoWords ?? WRAPPERS.get(program);
  if (!wrapper) return [];
  const own = args.slice(twoWords ? 1 : 0);
  const rest = afterOptions(own, wrapper.valued).slice(wrapper.operands);
  // `env -S`, `npx -c` and `flock FILE -c` take the command as one string.
  const asString = own.slice(0, own.length - rest.length + 1).find((arg) => /^(-S|-c|--call)$/.test(arg));
  if (asString && program !== "ionice") return [own.slice(own.indexOf(asString) + 1).join(" ")];
  const start = rest.findIndex((word) => !/^\w+=/.test(word));
  return start < 0 ? [] : [rest.slice(start)];
}

export function readsScriptFromInput(words: readonly string[]): boolean {
  return SHELLS.test(programOf(words)) && shellArguments(words.slice(1)).readsInput;
}

/** The arguments from the first that is no option. `valued` lists the options that take the next word. */
export function afterOptions(args: readonly string[], valued = ""): string[] {
  const takesValue = valued.split(" ");
  let index = 0;
  for (let arg = args[0]; arg?.startsWith("-"); arg = args[index]) {
    index += takesValue.includes(arg) ? 2 : 1;
    if (arg === "--") break;
  }
  return args.slice(index);
}

/** Git's subcommand and its arguments. */
export function afterGitOptions(args: readonly string[]): string[] {
  return afterOptions(args, "-C -c --git-dir --work-tree --namespace --config-env");
}

function shellArguments(args: readonly string[]): { script: string[]; readsInput: boolean } {
  const valued = args.filter((arg) => /^-\w*[oO]$|^--(rcfile|init-file)$/.test(arg));
  const operands = afterOptions(args, valued.join(" "));
  const has = (letter: string): boolean =>
    args.slice(0, args.length - operands.length).some((arg) => /^-\w+$/.test(arg) && arg.includes(letter));
  return has("c")
    ? { script: operands.slice(0, 1), readsInput: false }
    : { script: [], readsInput: operands.length === 0 || has("s") };
}

function executedByFind(args: readonly string[]): string[][] {
  const commands: string[][] = [];
  let current: string[] | undefined;
  for (const arg of args) {
    if (arg === ";" || arg === "+") current = undefined;
    else if (current) current.push(arg);
    else if (/^-(exec|ok)(dir)?$/.test(arg)) {
      current = [];
      commands.push(current);
    }
  }
  return commands;
}

function executedByGit(args: readonly string[]): (string[] | string)[] {
  const [subcommand, ...rest] = afterGitOptions(args);
  const [verb, ...command] = afterOptions(rest);
  if (subcommand === "submodule" && verb === "foreach") return [afterOptions(command).join(" ")];
  if (subcommand === "bisect" && verb === "run") return [command];
  const prefix = `alias.${subcommand}=`;
  const alias = args.find((arg) => arg.startsWith(prefix))?.slice(prefix.length);
  if (alias === undefined) return [];
  return [alias.startsWith("!") ? alias.slice(1) : ["git", ...alias.split(/\s+/), ...rest]];
}
