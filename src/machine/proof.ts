import { assign, setup } from "xstate";
import { type PhaseEvent, placeholders, rethrow } from "./phase.ts";

/** How often the checks run on one tree while tests fail, and how many trees are tried while the files move. */
const TRIES = { usual: 2, knownFlaky: 4, trees: 2 };

/** The inside of an attempt's `prove`. It stores nothing until `record`, so after a kill it starts again. */
export const proofMachine = setup({
  types: {} as { context: { trees: number; tries: number }; events: PhaseEvent },
  actors: placeholders(
    "hooks",
    "snapshot",
    "verify",
    "check",
    "tryCopy",
    "checkInPlace",
    "compare",
    "record",
  ),
  actions: {
    countTree: assign({ trees: ({ context }) => context.trees + 1, tries: 0 }),
    countTry: assign({ tries: ({ context }) => context.tries + 1 }),
  },
  guards: {
    "first try": ({ context }) => context.tries < TRIES.usual,
    "tries left": ({ context }) => context.tries < TRIES.knownFlaky,
    "first tree": ({ context }) => context.trees < TRIES.trees,
  },
}).createMachine({
  id: "proof",
  context: { trees: 0, tries: 0 },
  initial: "hooks",
  states: {
    hooks: {
      invoke: { src: "hooks" },
      on: { accepted: "snapshot", objected: "over" },
    },
    snapshot: {
      entry: "countTree",
      invoke: { src: "snapshot" },
      on: { taken: "check", changed: "verify" },
    },
    // The checks have not yet passed in the workspace on these files, or without the worker's processes.
    verify: {
      invoke: { src: "verify" },
      on: { passed: "check", failed: "over" },
    },
    // A test that fails here after passing in place is flaky, or needed something stray. Another try tells which.
    check: {
      entry: "countTry",
      invoke: { src: "check" },
      on: {
        settled: "compare",
        copyInDoubt: "tryCopy",
        testsFailed: [{ guard: "first try", target: "check", reenter: true }, { target: "checkInPlace" }],
        knownFlakyFailed: [
          { guard: "tries left", target: "check", reenter: true },
          { target: "checkInPlace" },
        ],
      },
    },
    // Learns, once a run, whether the starting files fail in a copy too. If so, the proof is made in place.
    tryCopy: {
      invoke: { src: "tryCopy" },
      on: { tried: "check" },
    },
    checkInPlace: {
      invoke: { src: "checkInPlace" },
      on: { checked: "compare" },
    },
    compare: {
      invoke: { src: "compare" },
      on: { stands: "record", moved: [{ guard: "first tree", target: "snapshot" }, { target: "record" }] },
    },
    record: {
      invoke: { src: "record" },
      on: { recorded: "over" },
    },
    over: { type: "final" },
  },
  on: { "*": { actions: rethrow } },
});
