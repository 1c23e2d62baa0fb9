import type { Pushed } from "../events/delivery.ts";
import type { RunEvent } from "../events/event.ts";

export interface DeliveryState {
  pushed: Pushed | null;
  pullRequest: { url: string; draft: boolean } | null;
}

export const NO_DELIVERY: DeliveryState = { pushed: null, pullRequest: null };

export function foldDelivery(event: RunEvent): Partial<DeliveryState> | undefined {
  switch (event.type) {
    case "branch.pushed": {
      const { branch, commit, base_branch, base, work } = event;
      return { pushed: { branch, commit, base_branch, base, work } };
    }
    case "pull_request.saved":
      return { pullRequest: { url: event.url, draft: event.draft } };
    default:
      return undefined;
  }
}
