import * as z from "zod";
import { agentEvents } from "./agent.ts";
import { attemptEvents } from "./attempts.ts";
import { conversationEvents } from "./conversation.ts";
import { deliveryEvents } from "./delivery.ts";
import type { Envelope } from "./envelope.ts";
import { guidanceEvents } from "./guidance.ts";
import { lifecycleEvents } from "./lifecycle.ts";
import { pursuitEvents } from "./pursuit.ts";
import { reviewEvents } from "./review.ts";
import { snapshotEvents } from "./snapshots.ts";
import { steeringEvents } from "./steering.ts";
import { testChangeEvents } from "./test-changes.ts";
import { toolEvents } from "./tool-use.ts";
import { verificationEvents } from "./verification.ts";

export const RunEvent = z.discriminatedUnion("type", [
  ...lifecycleEvents,
  ...conversationEvents,
  ...toolEvents,
  ...agentEvents,
  ...guidanceEvents,
  ...snapshotEvents,
  ...pursuitEvents,
  ...verificationEvents,
  ...reviewEvents,
  ...steeringEvents,
  ...attemptEvents,
  ...deliveryEvents,
  ...testChangeEvents,
]);
export type RunEvent = z.infer<typeof RunEvent>;

export type EventOf<Type extends RunEvent["type"]> = Extract<RunEvent, { type: Type }>;

/** An event before the journal has stamped it. */
export type NewEvent<Event = RunEvent> = Event extends RunEvent
  ? Omit<Event, Exclude<keyof Envelope, "attempt">>
  : never;
