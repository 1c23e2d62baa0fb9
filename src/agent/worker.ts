import type { TurnEnd } from "../schema/events/pursuit.ts";

export interface Turn {
  /** Ends a request or command in flight. */
  signal: AbortSignal;
  /** Asked before every request: the reason to hand control back, if there is one. */
  mustStop(): TurnEnd | undefined;
}

/**
 * What plans and acts. Its brief is the newest message of the main thread, and all that it does goes
 * into the journal, so each method can be called again after a kill or an `Outage`, and goes on.
 */
export interface Worker {
  plan(turn: Turn): Promise<TurnEnd>;
  act(turn: Turn): Promise<TurnEnd>;
  /** Makes room in the context. */
  compact(turn: Turn): Promise<void>;
}

/** The worker cannot go on before the time in the state's `waiting`. */
export class Outage extends Error {
  constructor(
    reason: string,
    /** It is a usage limit, or has lasted a while or is sure to, so another worker had better take over. */
    readonly isLong = false,
  ) {
    super(reason);
  }
}

/** Only a person can get this worker going again. The message says how. */
export class NeedsPerson extends Error {}
