// Shell text for the shims that runners put on PATH. It follows reports/probes/shims/prelude.sh.
import { readFile, realpath } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { shellWord } from "../../util/format.ts";
import { filesLeft } from "../reports/lines.ts";

/** The build puts the probes next to the bundle. Tests that import this file unbundled need the built ones too. */
export const PROBES = fileURLToPath(
  new URL(import.meta.url.endsWith(".ts") ? "../../../dist/probes" : "./probes", import.meta.url),
);

/** For a build system, which remembers where it found each program: the shims will be gone by the next build. */
export const STEP_ASIDE = "";

/** In a flag, stands for the path of a new file for this run's results. */
export const RESULTS_FILE = "<results>";

interface Flags {
  /** Shell patterns for the arguments of a run of tests, with a space before and after each. By default, any. */
  when?: string[];
  /** Arguments with which it runs no tests, or cannot take our flags. */
  unless?: string[];
  /** Arguments that are left out, as shell patterns. */
  drop?: string[];
  /** Shell text that runs first. */
  prepare?: string;
  add: string[];
}

/** Changes a runner's flags, and notes each run of it for `runsOf`. */
export function withFlags(
  name: string,
  { when = ["*"], unless = [], drop = [], prepare = "", add }: Flags,
): string {
  const flags = add.map((flag) => flag.split(RESULTS_FILE).map(shellWord).join('"$watch_run.out"')).join(" ");
  const excluded = ["--help", "--version", ...unless].map((word) => `*" "${word}" "*`);
  return `
case " $* " in
  ${excluded.join(" | ")}) ;;
  ${when.join(" | ")})
    begin_run ${name} || exec "$watch_program" "$@"
    ${prepare}
    watch_added=
    for watch_word; do
      shift
      case $watch_added$watch_word in
        ${drop.length > 0 ? `${drop.join(" | ")}) continue ;;` : ""}
        --) set -- "$@" ${flags} && watch_added=/ ;;
      esac
      set -- "$@" "$watch_word"
    done
    [ -n "$watch_added" ] || set -- "$@" ${flags}
    ;;
esac`;
}

/** The runs that a shim of `withFlags` saw: the folder in which each started, and its RESULTS_FILE. */
export async function runsOf(results: string, name: string): Promise<{ folder: string; file: string }[]> {
  const runs = (await filesLeft(results, `.${name}`)).map(async (path) => {
    const given = (await readFile(path, "utf8")).trimEnd();
    return { folder: await realpath(given).catch(() => given), file: `${path}.out` };
  });
  return Promise.all(runs);
}

/** Has a probe of reports/probes/node run the program, which it finds on PATH. */
export function handOver(probe: string): string {
  return `
    begin_run ${probe}
    case $watch_program in */*) PATH=\${watch_program%/*}:$PATH ;; esac
    exec "$watch_node" "$watch_bin/../node/${probe}.cjs" "$@"`;
}

/** A flag that selects tests by a pattern for their names, or nothing if all are to run. */
export function selecting(flag: string, names: readonly string[] = []): string[] {
  const patterns = names.map((name) => name.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  return patterns.length > 0 ? [flag, `(${patterns.join("|")})`] : [];
}

export function shimFile(name: string): Promise<string> {
  return readFile(`${PROBES}/shims/${name}.sh`, "utf8");
}
