import type { Recorder } from "../schema/fold/state.ts";

export type Warn = (message: string) => void;

export function warnOf(recorder: Recorder): Warn {
  return (message) => recorder.record({ type: "run.warned", message });
}

/** Leaves out a message that it has given before. */
export function warnOnce(recorder: Recorder): Warn {
  const said = new Set<string>();
  return (message) => {
    if (!said.has(message)) warnOf(recorder)(message);
    said.add(message);
  };
}

/** For what is wrong with the user's files, which a conversation need not repeat at each turn. */
export function warnAtStart(recorder: Recorder): Warn {
  const { kind, after } = recorder.state;
  return kind === "conversation" && after !== null ? () => {} : warnOf(recorder);
}
