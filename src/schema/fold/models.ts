import type { EventOf, RunEvent } from "../events/event.ts";
import type { OptionalPart, Retry } from "../events/retry.ts";

/** What a run has learned of one model by asking it. */
export interface ModelHealth {
  /** Whether its server has ever answered this run, if only with an error. */
  answered: boolean;
  /** Our estimate of the largest prompt that it has replied to. 0 until its first reply. */
  accepted: number;
  /** The same of a larger one that it seems to have refused for its size. */
  tooLarge?: number;
  /** The window that an overflow taught us. */
  window?: number;
  /** What its server refuses, and so is left out. */
  without: OptionalPart[];
  /** The failures since its last reply that were waited out. */
  outage?: { failures: number; since: string; latest: string; retryAt: string };
  /** By thread: the request that it is refusing. */
  refusals: Record<string, Refusal>;
  /** Nothing is left to try with it. Unless it needs a person, it gets another chance after `until`. */
  givenUp?: { until?: string };
}

export interface Refusal {
  reason: string;
  /** The tries since the last wait, the newest of which is the next to make. */
  retries: Retry[];
  waits: number;
}

export interface ModelsState {
  /** The model that requests now go to. */
  model: { name: string; window: number } | null;
  health: { name: string; known: ModelHealth }[];
  /** For each model of the run whose price was assumed or unknown: that, and how to set the real one. */
  priceNotes: string[];
}

export const NO_MODELS: ModelsState = { model: null, health: [], priceNotes: [] };

/** How long a fallback works before the model that it replaced is tried again. Each change loses the cache. */
export const FALLBACK_MS = 10 * 60_000;

const UNTRIED: ModelHealth = { answered: false, accepted: 0, without: [], refusals: {} };
/** The server may have refused one image or one signature, which a compaction takes away. */
const UNTIL_COMPACTION: OptionalPart[] = ["reasoning", "images"];

export function healthOf({ health, model }: ModelsState, name = model?.name): ModelHealth {
  return health.find((one) => one.name === name)?.known ?? UNTRIED;
}

/** `estimate` is that of the prompt in the event's thread. */
export function foldModels(
  state: ModelsState,
  event: RunEvent,
  estimate: number,
): Partial<ModelsState> | undefined {
  const current = healthOf(state);
  const change = (known: ModelHealth, name = state.model?.name ?? ""): ModelsState["health"] => [
    ...state.health.filter((one) => one.name !== name),
    { name, known },
  ];

  switch (event.type) {
    case "model.chosen": {
      const { name, window, price_note } = event;
      return {
        model: { name, window },
        priceNotes: price_note ? [...new Set([...state.priceNotes, price_note])] : state.priceNotes,
      };
    }
    case "model.adapted": {
      const { too_large: tooLarge = current.tooLarge, window = current.window } = event;
      const without = [...new Set([...current.without, ...event.without])];
      return { health: change({ ...current, without, tooLarge, window }) };
    }
    case "reply.received":
      return {
        health: change(afterReply(current, event.thread, estimate)).map((one) =>
          withNewChance(one, event.time),
        ),
      };
    case "summary.received":
      return { health: change(afterReply(current, event.thread, 0)) };
    case "request.failed":
      return event.kind === "interrupted" ? undefined : { health: change(afterFailure(current, event)) };
    case "context.masked":
    case "context.replaced": {
      const without = current.without.filter((part) => !UNTIL_COMPACTION.includes(part));
      return { health: change({ ...current, without }) };
    }
    case "run.resumed":
      if (event.after === "crashed") return undefined;
      // A person who resumes may have fixed anything.
      return {
        health: state.health.map(({ name, known: { answered, accepted } }) => ({
          name,
          known: { ...UNTRIED, answered, accepted },
        })),
      };
    default:
      return undefined;
  }
}

function afterReply(health: ModelHealth, thread: string, estimate: number): ModelHealth {
  const { window, without, tooLarge = 0 } = health;
  const { [thread]: _, ...refusals } = health.refusals;
  const accepted = Math.max(health.accepted, estimate);
  return { answered: true, accepted, window, without, refusals, ...(tooLarge > accepted && { tooLarge }) };
}

/** Only while another model gets work done, so that two which both refuse cannot take turns for ever. */
function withNewChance(one: ModelsState["health"][number], time: string): ModelsState["health"][number] {
  const { givenUp, ...known } = one.known;
  return givenUp?.until && givenUp.until <= time ? { ...one, known: { ...known, refusals: {} } } : one;
}

function afterFailure(health: ModelHealth, event: EventOf<"request.failed">): ModelHealth {
  const { kind, thread, time, reason, retry, retry_at, gave_up, window = health.window } = event;
  const { failures = 0, since = time } = health.outage ?? {};
  const { retries = [], waits = 0 } = health.refusals[thread] ?? {};
  const isRefusal = kind === "refused" || kind === "fatal";
  const refusal = {
    reason,
    retries: retry ? [...retries, retry] : [],
    waits: waits + (isRefusal && retry_at ? 1 : 0),
  };
  const until = kind === "fatal" ? undefined : new Date(Date.parse(time) + FALLBACK_MS).toISOString();
  return {
    ...health,
    answered: health.answered || kind !== "unreachable",
    window,
    refusals: { ...health.refusals, [thread]: refusal },
    ...(retry_at && { outage: { failures: failures + 1, since, latest: time, retryAt: retry_at } }),
    givenUp: gave_up ? { until } : undefined,
  };
}
