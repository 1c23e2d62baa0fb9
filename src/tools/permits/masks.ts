import { masksIn } from "../../util/masking.ts";
import type { Permit } from "../pipeline.ts";
import type { WriteGuard } from "../tool.ts";
import { textAt } from "./policy.ts";

const STANDS_IN = "stands for a secret that is hidden from you, and is not its real text";
const EDIT_AROUND = "Leave the secret as it is: use edit on the text before or after it.";

/** A model that copies back what it has read would replace the user's secret with our mask. */
export const writesNoMask: WriteGuard = ({ path, before, after }) => {
  const masks = masksIn(after.toString("latin1"));
  if (masks.length === 0 || masks.length <= masksIn(before?.toString("latin1") ?? "").length)
    return undefined;
  return `${path} was not changed: ${masks[0]} ${STANDS_IN}. ${EDIT_AROUND}`;
};

/** The same mistake in a command or a call of another tool, or in the text that an edit looks for. */
export const usesNoMask: Permit = ({ effect }, input) => {
  const [mask] = masksIn((effect === "command" ? JSON.stringify(input) : textAt(input, "old_string")) ?? "");
  return mask && `Nothing was run: ${mask} ${STANDS_IN}. ${EDIT_AROUND}`;
};
