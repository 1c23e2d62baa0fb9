import type { Settings } from "../../schema/settings/schema.ts";
import { messageOf, UsageError } from "../../util/errors.ts";

/** One line of `doctor`. A run works in spite of a `warning`, and not in spite of a `problem`. */
export interface Finding {
  name: string;
  status: "ok" | "warning" | "problem";
  /** What was found and, unless all is well, what to type. */
  detail: string;
}

/** What a run started here and now would get. */
export interface SetUp {
  workspace: string;
  settings: Settings;
}

/** Looks at one part of the set-up. It finds nothing where it does not apply. */
export type Probe = (setUp: SetUp) => Promise<Finding[]>;

/** A mistake that would keep a run from starting is a finding. */
export async function orProblem(name: string, look: () => Promise<Finding[]>): Promise<Finding[]> {
  try {
    return await look();
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return [{ name, status: "problem", detail: messageOf(error) }];
  }
}
