import { Lines } from "./lines.ts";

interface Tool {
  /** A line that is one diagnostic. */
  each?: RegExp;
  /** A line whose numbers add up to the diagnostics of one run of the tool. It is believed over `each`. */
  total?: RegExp;
}

const TOOLS: Record<string, Tool> = {
  tsc: { each: /^(?:\S.*?(?:\(\d+,\d+\):|:\d+:\d+ -) )?error TS\d+: / },
  eslint: { each: /^\s+\d+:\d+\s+(?:error|warning)\s\s/, total: /^✖ (\d+) problems? \(/ },
  // Biome shows only the first twenty. Its last lines count them all, and so do ruff's and mypy's.
  biome: { total: /^Found (\d+) warnings?\.$/ },
  biomeAndRuff: {
    total: /^Found (\d+) errors?\.$|^Found \d+ errors? \(\d+ fixed, (\d+) remaining\)|^All checks passed!$/,
  },
  formatters: { each: /^(?:Would reformat:|would reformat) \S/ },
  mypy: {
    each: /^\S[^:]*\.pyi?(?::\d+){0,4}: error: /,
    total: /^Found (\d+) errors? in \d+ files? \(|^Success: no issues found in /,
  },
  // javac stops showing them at a hundred.
  javac: { each: /^\S[^:]*\.java:\d+: (?:error|warning): /, total: /^(\d+) (?:error|warning)s?$/ },
  javacBeyondLimit: { total: /^only showing the first (?<shown>\d+) (?:error|warning)s, of (\d+) total/ },
  gccAndClang: {
    each: /^\S[^:]*\.(?:[chm]|cc|mm|[ch](?:pp|xx|\+\+)|hh):\d+(?::\d+)?: (?:fatal error|error|warning): |: undefined reference to /,
  },
  go: { each: /^(?:vet: )?\S[^:]*\.go:\d+:\d+: (?!too many errors)/ },
  rustcShort: { each: /^\S[^:]*\.rs:\d+:\d+: (?:error|warning)\b/ },
};

/** Maven prints each of javac's errors twice. */
const MAVEN = /^\[(?:ERROR|WARNING)\] \S.*\.java:\[\d+,\d+\] /;
const RUSTC_HEADLINE = /^(?:error|warning)(?:\[\w+\])?: /;
const RUSTC_PLACE = /^\s*--> .*\.rs:\d+:\d+$/;
const MAX_REMEMBERED = 100_000;
/** Diagnostics are told by how their line starts. */
const HEAD = 1000;

/** Counts the errors and warnings in the output of compilers, type checkers and linters. */
export class DiagnosticCounter {
  readonly #tally = new Tally();
  readonly #lines = new Lines((line) => this.#tally.add(line));

  write(chunk: Buffer): void {
    this.#lines.write(chunk);
  }

  /** Undefined if no tool was recognised. */
  get count(): number | undefined {
    const tally = this.#tally.copy();
    tally.add(this.#lines.unfinished);
    return tally.sum;
  }
}

class Tally {
  #each = new Map<string, number>();
  #totals = new Map<string, number>();
  #fromMaven = new Set<string>();
  #afterHeadline = false;

  add(whole: string): void {
    const line = whole.slice(0, HEAD);
    if (this.#afterHeadline && RUSTC_PLACE.test(line)) raise(this.#each, "rustc", 1);
    this.#afterHeadline = RUSTC_HEADLINE.test(line);
    if (MAVEN.test(line) && this.#fromMaven.size < MAX_REMEMBERED) this.#fromMaven.add(line);
    for (const [name, { each, total }] of ENTRIES) {
      const summary = total?.exec(line);
      if (summary) raise(this.#totals, name, amountIn(summary));
      else if (each?.test(line)) raise(this.#each, name, 1);
    }
  }

  get sum(): number | undefined {
    const counts = [...new Map([...this.#each, ...this.#totals]).values()];
    if (counts.length + this.#fromMaven.size === 0) return undefined;
    return counts.reduce((sum, count) => sum + count, this.#fromMaven.size);
  }

  copy(): Tally {
    const copy = new Tally();
    copy.#each = new Map(this.#each);
    copy.#totals = new Map(this.#totals);
    copy.#fromMaven = new Set(this.#fromMaven);
    copy.#afterHeadline = this.#afterHeadline;
    return copy;
  }
}

const ENTRIES = Object.entries(TOOLS);

function amountIn(summary: RegExpExecArray): number {
  return Number(summary.slice(1).findLast(Boolean) ?? 0) - Number(summary.groups?.shown ?? 0);
}

function raise(counts: Map<string, number>, name: string, by: number): void {
  counts.set(name, (counts.get(name) ?? 0) + by);
}
