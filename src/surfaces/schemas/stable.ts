// The part of events and statuses that programs may rely on for good, as docs/reference/events.md lists it. It is written
// apart from the journal's own schemas, so that nothing becomes a promise by being added there.

import * as z from "zod";

const text = z.string();
const texts = z.array(text);
const number = z.number();
const flag = z.boolean();
const cost = number.nullable().describe("in US dollars, or null while the price is unknown");

/** A later version may add values, so the JSON Schema takes any text, and has these as examples. */
function oneOf<const Values extends readonly string[]>(
  values: Values,
): z.ZodEnum<z.util.ToEnum<Values[number]>> {
  return z.enum(values).meta({ enum: undefined, examples: [...values] });
}

export const Outcome = oneOf(["done", "replied", "failed", "exhausted", "blocked", "stalled", "paused"]);
const Kind = oneOf(["goal", "conversation"]);
const Phase = oneOf(["prepare", "plan", "act", "verify", "review", "prove", "compact", "rollback"]);

const Budget = z
  .object({
    time: number.describe("in seconds"),
    cost: number,
    tokens: number,
    steps: number,
    rounds: number,
  })
  .partial();

export const Spent = z.object({
  steps: number,
  rounds: number,
  tokens: number,
  seconds: number,
  cost,
  cached_share: number.describe("of the input tokens"),
});

const Usage = z.object({
  input: number.describe("tokens, with the cached ones"),
  cached: number,
  output: number,
  estimated: flag.describe("the provider did not count"),
});

const Check = z.object({
  name: text,
  run: text.nullable().describe("null for a function"),
  by: oneOf(["user", "project", "model"]),
  hidden: flag.optional(),
});

const Goal = z.object({ objective: text, items: texts, checks: z.array(Check) });

const Result = z.object({
  name: text,
  passed: flag,
  exit_code: number.nullable(),
  seconds: number,
  summary: text,
  tests: z.object({ passed: number, failed: number, skipped: number, missing: number }).optional(),
  diagnostics: number.optional(),
  metric: z.object({ value: number }).optional(),
});

const Step = z.object({
  text,
  status: oneOf(["todo", "doing", "done", "blocked"]),
  question: text.optional(),
});

const terms = { pid: number, goal: Goal.nullable(), budget: Budget };
const verdict = { tree: text, passed: flag, results: z.array(Result) };
const call = { thread: text, call: text, name: text };
const question = { id: text, subject: text, detail: text };
const wait = { until: text, reason: text };

export const Envelope = z.object({
  v: number,
  seq: number,
  time: text,
  run: text,
  elapsed: number,
  attempt: number.optional(),
});

/** The fields of each stable type of event. */
export const EVENTS = {
  "run.started": { kind: Kind, workspace: text, ...terms },
  "run.resumed": { after: oneOf([...Outcome.options, "crashed"]), ...terms },
  "run.waiting": wait,
  "run.warned": { message: text },
  "run.ended": {
    outcome: Outcome,
    reason: text,
    spent: Spent,
    checks_by: texts,
    next: text,
    hidden_output: text.optional(),
  },
  "goal.edited": { goal: Goal },
  "goal.extended": { text },
  "goal.cleared": {},
  "checkout.adopted": { conflicts: texts },
  "phase.started": { phase: Phase },
  "baseline.finished": { ...verdict, renewed: flag },
  "plan.updated": { steps: z.array(Step), notes: text.optional() },
  "round.started": { round: number },
  "message.added": { thread: text, from: oneOf(["user", "untildone"]), text },
  "reply.received": {
    thread: text,
    text,
    calls: z.array(z.object({ id: text, name: text, arguments: text.describe("as the model sent them") })),
    usage: Usage,
    cost,
  },
  "tool.started": { ...call, summary: text },
  "tool.finished": { ...call, ok: flag, text },
  "done.held": { event: text, reason: text },
  "agent.stopped": { usage: Usage, cost },
  "approval.requested": { ...question, until: text },
  "approval.answered": { id: text, answer: oneOf(["approved", "denied"]), scope: oneOf(["once", "run"]) },
  "checks.drafted": { checks: z.array(Check), files: texts, reason: text.optional() },
  "protection.enforced": {
    breaches: z.array(z.object({ path: text, what: oneOf(["changed", "deleted", "added"]) })),
    saved: text,
  },
  "findings.added": { checks: z.array(Check), files: texts, reason: text.optional() },
  "finding.withdrawn": { name: text, by: oneOf(["review", "user"]), reason: text },
  "review.finished": { found: texts, upheld: texts, note: text.optional() },
  "flaky.found": { check: text, tests: texts },
  "verify.finished": { round: number, ...verdict },
  "proof.finished": { ...verdict, receipt: text.optional(), caveats: texts },
  "rollback.finished": { to: number, from: text, tree: text, reason: text },
  "item.started": { item: number },
  "item.finished": {
    item: number,
    status: oneOf(["todo", "doing", "proven", "unverified", "parked"]),
    question: text.optional(),
    model_said: text.optional(),
  },
  "guidance.loaded": { files: texts, skills: texts },
  "lessons.saved": { lessons: texts },
  "commit.finished": { commit: text, subject: text },
};

type Events = typeof EVENTS;

export type StableEvent = {
  [Type in keyof Events]: z.infer<typeof Envelope> & { type: Type } & Fields<Events[Type]>;
}[keyof Events];

type Fields<Shape> =
  Shape extends Record<string, never>
    ? unknown
    : Shape extends z.ZodRawShape
      ? z.infer<z.ZodObject<Shape>>
      : never;

/** What `status --json` prints. */
export const Status = z.object({
  run: text,
  kind: Kind,
  workspace: text,
  objective: text.optional(),
  started: text,
  updated: text,
  status: oneOf([...Outcome.options, "running", "waiting", "crashed"]),
  pid: number.optional(),
  phase: Phase.optional(),
  waiting: z.object(wait).nullish(),
  reason: text.optional(),
  next: text.optional(),
  cleared: flag.optional(),
  checks: z.array(Result),
  plan: z.array(Step),
  budget: Budget,
  spent: Spent,
});

/** What the methods of `app-server` answer with. */
export const ServedStatus = Status.extend({ seq: number, approvals: z.array(z.object(question)) });
