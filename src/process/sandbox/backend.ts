import type { Launch } from "../command.ts";
import type { Rule } from "./rules.ts";

/** `folder` is ours, and `temp`, inside it, is the commands'. */
export interface TempFolders {
  folder: string;
  temp: string;
}

/** The files as one command sees them. */
export interface View {
  rules: Rule[];
  /** Kept apart from the rules, because there may be thousands. */
  protectedFiles: ReadonlySet<string>;
}

/** How one system keeps commands in. */
export interface Backend {
  /** Whether any process is known to be inside. */
  readonly isOccupied: boolean;
  /** The folders of which commands see a private one in place of the machine's. */
  readonly privateFolders: readonly string[];
  readonly env: Record<string, string>;
  /** Throws, with the reason and the remedy, if it does not work on this machine. */
  probe(view: View): Promise<void>;
  /** Good for a spawn that follows at once. */
  enter(argv: Launch["argv"], cwd: string, view: View): Promise<Launch>;
  /** Ends what is known to be inside. A later `enter` starts anew. */
  close(): Promise<void>;
}
