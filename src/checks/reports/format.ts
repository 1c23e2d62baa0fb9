import type { Findings } from "./findings.ts";

/** One way in which results reach us. It is called before the command starts. */
export type Format = (site: Site) => Reader | Promise<Reader>;

export interface Site {
  command: string;
  cwd: string;
  /** The folder in which the probes leave what they saw. */
  results: string;
}

export interface Reader {
  /** Gets each line of the command's standard output. */
  onLine?(line: string): void;
  /** Gets each line of its standard error. */
  onErrorLine?(line: string): void;
  /** Called once the command has ended. */
  read(findings: Findings): Promise<void> | void;
}
