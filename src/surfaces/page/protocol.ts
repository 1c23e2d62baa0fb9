// What the page and its server say to each other. These are types apart from the methods, so that checking the
// page's script against the browser's library does not draw in the whole runtime.

import type { BatchView, Membership } from "../../fleet/view.ts";
import type { RunEvent } from "../../schema/events/event.ts";
import type { Patch } from "../report/patch.ts";
import type { Stored } from "../report/report.ts";
import type { RunStatus } from "../rpc/status.ts";
import type { TranscriptEntry } from "../view/transcript.ts";
import type { View } from "../view/view.ts";

type OnRun<More = object> = { run: string } & More;
type Answering = { id?: string; always?: boolean; reason?: string };

export interface Calls {
  list: [params: Record<string, never>, result: { runs: RunStatus[]; unreadable: string[] }];
  subscribe: [OnRun<{ after: number; answers: boolean }>, RunStatus];
  unsubscribe: [OnRun, object];
  pause: [OnRun, RunStatus];
  resume: [OnRun<{ budget: Record<string, string | undefined> }>, RunStatus];
  say: [OnRun<{ text: string }>, RunStatus];
  approve: [OnRun<Answering>, RunStatus];
  deny: [OnRun<Answering>, RunStatus];
  withdraw: [OnRun<{ id: string }>, RunStatus];
  extend: [OnRun<{ text: string }>, RunStatus];
  job: [OnRun, Membership | null];
  view: [OnRun, View];
  earlier: [OnRun<{ before: number }>, TranscriptEntry[]];
  stored: [OnRun, Stored];
  patch: [OnRun<{ round?: number; attempt?: number }>, Patch];
  batches: [Record<string, never>, BatchView[]];
}

export type Notification =
  | { method: "event"; params: RunEvent }
  | { method: "text"; params: OnRun<{ text: string }> }
  | { method: "idle"; params: RunStatus }
  | { method: "lost"; params: OnRun<{ reason: string }> };
