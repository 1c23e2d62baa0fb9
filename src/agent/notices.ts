import { someOf } from "../util/format.ts";

const WAY_OUT =
  "If the goal cannot be met without that change, call report_blocked, name the paths and say why.";

/** For attempts that have the same model, so that they do not all make the same mistake. */
const APPROACHES = [
  "Take the most direct approach.",
  "Read the code around the goal before you change any, and work from the underlying cause or design.",
  "Think of two approaches, and take the less obvious one.",
  "Work in small steps, and run the relevant checks after each.",
  "Start with the hardest case that the goal must handle, and build the rest around it.",
];

/** What the model is told of things that happened around it. */
export const notices = {
  oneOfSeveral: (count: number, approach: number | undefined): string =>
    [
      `${count} attempts work on this goal at once, each in its own copy of the project, and the first to be proven is kept.`,
      approach === undefined ? "" : APPROACHES[approach % APPROACHES.length],
    ]
      .join(" ")
      .trim(),

  merged: (workspace: string, conflicts: readonly string[]): string =>
    `Your work has been brought into the user's own folder, ${workspace}, and goes on there. What git ignores was not brought, so install again whatever you installed.${conflicts.length > 0 ? ` The user had changed the same lines, and theirs were kept, in: ${someOf(conflicts, 10)}` : ""}`,

  sharedFindings: (found: readonly { name: string; reason?: string }[]): string =>
    `A review of another attempt at this goal added checks, which your work must pass too: ${someOf(
      found.map(({ name, reason }) => `"${name}"${reason ? ` (${reason})` : ""}`),
      10,
    )}`,

  refused: (why: string): string => `${why} ${WAY_OUT}`,

  putBack: (changes: readonly { path: string; what: string }[], reason: string): string =>
    `These files judge your work, and your changes to them were undone: ${someOf(
      changes.map(({ path, what }) => `${path} (${what})`),
      10,
    )}. ${reason}\nMake the code pass with them as they are now. ${WAY_OUT}`,

  reapplied: (paths: readonly string[]): string =>
    `The user has allowed your changes to these files, so they are in place again: ${someOf(paths, 10)}`,

  usersChanges: (paths: readonly string[]): string =>
    `The user changed these files. Their changes stay, so read them again before you edit: ${someOf(paths, 10)}`,

  moved: (workspace: string): string =>
    `The work goes on in a new checkout, ${workspace}. Your files are as you left them, but not what git ignores, and no process of yours is running.`,

  brokenEnvironment: (sign: string): string =>
    `The checks show what may be a broken environment: "${sign}". If that is the cause, do not mock it or work around it: call report_blocked and say what is needed.`,

  failsInCopy: (): string =>
    "The checks passed in the workspace, but failed when run again in a fresh copy of it. The copy has no ignored file that you made, and no change of yours inside installed dependencies. The results below are the copy's.",

  setupFails: (output: string): string =>
    `The checks passed in the workspace, but a fresh copy of it could not be set up:\n${output}`,

  keepsChanging: (paths: readonly string[]): string =>
    `The checks pass, but nothing can be proven while files keep changing: ${someOf(paths)}. Stop whatever writes them.`,

  findings: (findings: readonly { name: string; reason?: string }[]): string =>
    [
      "The checks passed, but a reviewer found that the goal is not met yet, and added checks that show it:",
      ...findings.map(({ name, reason }) => `- "${name}"${reason ? `: ${reason}` : ""}`),
      "Make them pass. If one is wrong, or asks for what the user did not, call report_blocked and say why: a reviewer will look again.",
    ].join("\n"),

  withdrawn: (names: readonly string[]): string =>
    `These findings were withdrawn, and need not pass: ${someOf(names, 10)}`,

  upheld: (names: readonly string[], why: string | undefined): string =>
    `A reviewer read your objection, and upheld these findings: ${someOf(names, 10)}${why ? `\nIt says: ${why}` : ""}\nMake them pass. If you still cannot agree, call report_blocked again, and the user will decide.`,

  cutShort: (): string =>
    "Your last round was paused to run the checks. They pass, but may not cover all of the goal. Do whatever remains, and when nothing does, reply without calling a tool.",

  newCopy: (): string =>
    "The review was interrupted, and your copy was made afresh. What you wrote or started in the old one is gone.",

  looping: (how: string): string => `${how} That will not get further. Do something different.`,

  emptyReply: (): string => "Your last reply was empty. Go on by calling a tool.",

  stuck: (changed: boolean): string =>
    `${changed ? "Your recent rounds have not improved the checks." : "You stopped without changing any file, and the checks do not pass."} Read the failure again, and look for its cause somewhere else.`,

  replan: (): string => "What you have been doing is not working. Plan a different approach.",

  rolledBack: (round: number, reason: string): string =>
    `The files were put back as they were ${round === 0 ? "at the start" : `after round ${round}`}, the best so far. ${reason} Read them again before you edit, and try another way.`,
};
