import { type AnyActorLogic, type AnyStateMachine, createActor, fromCallback, toPromise } from "xstate";
import { Outage } from "../agent/worker.ts";
import { OutOfTime, Paused } from "../util/interruptions.ts";

/** The work of one state. It records what it does in the journal, and gives the name of its result. */
export type Phase = () => Promise<string>;

/** Why a phase ended with no result. It is sent once the phase has stopped, so that none outlives its state. */
export interface Interruption {
  type: "PAUSE" | "OUT_OF_TIME" | "OUTAGE" | "FAILURE";
  error: unknown;
}

/** What a machine is sent: a phase's result, in lower case, or an interruption. */
export type PhaseEvent = { type: string; error?: unknown };

/** Makes each phase an actor, which sends its result or its interruption to the machine. */
export function actorsOf<Name extends string>(phases: Record<Name, Phase>): Record<Name, AnyActorLogic> {
  const actors = Object.entries<Phase>(phases).map(([name, phase]) => [
    name,
    fromCallback(({ sendBack }) => {
      phase().then(
        (type) => sendBack({ type }),
        (error) => sendBack(interruptionBy(error)),
      );
    }),
  ]);
  return Object.fromEntries(actors);
}

/** The actors of a machine as it is declared. Whoever runs it provides the real ones. */
export function placeholders<const Name extends string>(...names: Name[]): Record<Name, AnyActorLogic> {
  const missing = (name: Name): Phase => {
    return () => Promise.reject(new Error(`The phase "${name}" was not provided.`));
  };
  return actorsOf(Object.fromEntries(names.map((name) => [name, missing(name)])) as Record<Name, Phase>);
}

/** For the wildcard at a machine's root: an event that no state takes ends the machine, and never hangs it. */
export function rethrow({ event }: { event: PhaseEvent }): never {
  throw errorOf(event);
}

export function errorOf(event: PhaseEvent): unknown {
  return event.error ?? new Error(`No state takes the result "${event.type}".`);
}

/** Runs a machine, and gives the name of the final state that it reaches. Throws what it has no state for. */
export async function runToEnd<Final extends string>(
  machine: AnyStateMachine,
  input?: unknown,
): Promise<Final> {
  const actor = createActor(machine, { input });
  const ended = toPromise(actor);
  actor.start();
  await ended;
  return actor.getSnapshot().value;
}

function interruptionBy(error: unknown): Interruption {
  if (error instanceof Paused) return { type: "PAUSE", error };
  if (error instanceof OutOfTime) return { type: "OUT_OF_TIME", error };
  return { type: error instanceof Outage ? "OUTAGE" : "FAILURE", error };
}
