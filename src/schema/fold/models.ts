import type { EventOf, RunEvent } from "../events/event.ts";

/** What a run has learned of one model by asking it. */
export interface Standing {
  /** Whether its server has ever answered this run, if only with an error. */
  answered: boolean;
  /** The window that an overflow taught us. */
  window?: number;
  /** The failures since its last reply that waiting may mend. */
  outage?: { failures: number; since: string; latest: string; retryAt: string };
  /** It refused in a way that only a person can mend. */
  refused?: true;
}

export interface ModelsState {
  /** The model that requests now go to. */
  model: { name: string; window: number } | null;
  standings: { name: string; standing: Standing }[];
}

export const NO_MODELS: ModelsState = { model: null, standings: [] };

export function standingOf({ standings, model }: ModelsState, name = model?.name): Standing {
  return standings.find((known) => known.name === name)?.standing ?? { answered: false };
}

export function foldModels(state: ModelsState, event: RunEvent): Partial<ModelsState> | undefined {
  const change = (standing: Standing, name = state.model?.name ?? ""): Partial<ModelsState> => ({
    standings: [...state.standings.filter((known) => known.name !== name), { name, standing }],
  });

  switch (event.type) {
    case "model.chosen":
      return { model: { name: event.name, window: event.window } };
    case "reply.received":
    case "summary.received":
      return change({ answered: true, window: standingOf(state).window });
    case "request.failed":
      return change(afterFailure(standingOf(state), event));
    case "run.resumed":
      if (event.after === "crashed") return undefined;
      // A person who resumes may have mended anything.
      return {
        standings: state.standings.map(({ name, standing: { answered } }) => ({
          name,
          standing: { answered },
        })),
      };
    default:
      return undefined;
  }
}

function afterFailure(
  standing: Standing,
  { kind, time, retry_at, window }: EventOf<"request.failed">,
): Standing {
  if (kind === "interrupted") return standing;
  const { failures = 0, since = time } = standing.outage ?? {};
  return {
    answered: standing.answered || kind !== "unreachable",
    window: window ?? standing.window,
    ...(retry_at && { outage: { failures: failures + 1, since, latest: time, retryAt: retry_at } }),
    ...(kind === "fatal" && { refused: true }),
  };
}
