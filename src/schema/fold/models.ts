import type { EventOf, RunEvent } from "../events/event.ts";

/** What a run has learned of one model by asking it. */
export interface ModelHealth {
  /** Whether its server has ever answered this run, if only with an error. */
  answered: boolean;
  /** The window that an overflow taught us. */
  window?: number;
  /** The failures since its last reply that waiting may fix. */
  outage?: { failures: number; since: string; latest: string; retryAt: string };
  /** It refused in a way that only a person can fix. */
  refused?: true;
}

export interface ModelsState {
  /** The model that requests now go to. */
  model: { name: string; window: number } | null;
  healths: { name: string; health: ModelHealth }[];
}

export const NO_MODELS: ModelsState = { model: null, healths: [] };

export function healthOf({ healths, model }: ModelsState, name = model?.name): ModelHealth {
  return healths.find((known) => known.name === name)?.health ?? { answered: false };
}

export function foldModels(state: ModelsState, event: RunEvent): Partial<ModelsState> | undefined {
  const change = (health: ModelHealth, name = state.model?.name ?? ""): Partial<ModelsState> => ({
    healths: [...state.healths.filter((known) => known.name !== name), { name, health }],
  });

  switch (event.type) {
    case "model.chosen":
      return { model: { name: event.name, window: event.window } };
    case "reply.received":
    case "summary.received":
      return change({ answered: true, window: healthOf(state).window });
    case "request.failed":
      return change(afterFailure(healthOf(state), event));
    case "run.resumed":
      if (event.after === "crashed") return undefined;
      // A person who resumes may have fixed anything.
      return {
        healths: state.healths.map(({ name, health: { answered } }) => ({
          name,
          health: { answered },
        })),
      };
    default:
      return undefined;
  }
}

function afterFailure(
  health: ModelHealth,
  { kind, time, retry_at, window }: EventOf<"request.failed">,
): ModelHealth {
  if (kind === "interrupted") return health;
  const { failures = 0, since = time } = health.outage ?? {};
  return {
    answered: health.answered || kind !== "unreachable",
    window: window ?? health.window,
    ...(retry_at && { outage: { failures: failures + 1, since, latest: time, retryAt: retry_at } }),
    ...(kind === "fatal" && { refused: true }),
  };
}
