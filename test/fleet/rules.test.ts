import fc from "fast-check";
import { expect, test } from "vitest";
import { drive } from "../../src/fleet/rules/drive.ts";
import { stateOf } from "../../src/fleet/rules/states.ts";
import { limitsIn, NOTHING_SPENT, sumOf, used } from "../../src/schema/batch/spend.ts";

const STEP = { steps: 1, rounds: 0, tokens: 700, cost: 0.03, seconds: 2 };
const ROUNDING = 1e-6;

const budgets = (most: number) =>
  fc.record(
    {
      steps: fc.integer({ min: 1, max: most }),
      tokens: fc.integer({ min: 1, max: most * STEP.tokens }),
      cost: fc.integer({ min: 1, max: most * 3 }).map((cents) => cents / 100),
      time: fc.integer({ min: 1, max: most * STEP.seconds }),
    },
    { requiredKeys: [] },
  );

const batches = fc.record({
  budget: budgets(150),
  parallel: fc.integer({ min: 1, max: 6 }),
  retired: fc.nat(3).map((steps) => sumOf(Array(steps).fill(STEP))),
  jobs: fc
    .array(
      fc.record({
        takes: fc.integer({ min: 1, max: 30 }),
        ends: fc.constantFrom("done", "done", "done", "failed"),
        budget: fc.oneof(fc.constant({}), budgets(40)),
        after: fc.array(fc.nat(), { maxLength: 2 }),
      }),
      { minLength: 1, maxLength: 12 },
    )
    .map((jobs) =>
      jobs.map(({ after, ...job }, index) => ({
        ...job,
        name: `job${index}`,
        needs: index === 0 ? [] : after.map((n) => `job${n % index}`),
      })),
    ),
});

/** Plays a batch whose runs take steps in any order, and stop as real ones do: once they have reached a limit. */
async function play(terms, scheduler, { states = new Map(), stopAfter = Number.POSITIVE_INFINITY, onStart }) {
  let steps = 0;
  const isStopping = () => steps >= stopAfter;
  await scheduler.waitFor(
    drive(terms, states, {
      isStopping,
      record(name, standing) {
        states.set(name, standing);
        if (standing.status === "running") onStart(states, name);
      },
      async attempt(job, { share, spent }) {
        for (; spent.steps < job.takes; steps++) {
          await scheduler.schedule(Promise.resolve());
          if (isStopping()) return { status: "paused", spent };
          const limits = limitsIn({ ...job.budget, ...share });
          if (limits.some(([limit, most]) => used(spent, limit) >= most))
            return { status: "exhausted", spent };
          spent = sumOf([spent, STEP]);
          states.set(job.name, { status: "running", share, spent });
        }
        return { status: job.ends, spent };
      },
    }),
  );
  return states;
}

test("reserved shares never pass the batch's budget, in any order of events and over a restart", async () => {
  const holds = fc.asyncProperty(batches, fc.scheduler(), fc.nat(60), async (terms, scheduler, stopAfter) => {
    const onStart = (states, name) => {
      const standings = [...states.values()];
      const { share, spent } = states.get(name);
      for (const [limit, total] of limitsIn(terms.budget)) {
        const held = standings.map((one) =>
          Math.max(used(one.spent, limit), one.status === "running" ? one.share[limit] : 0),
        );
        const isGranted = share[limit] > used(spent, limit);
        const sum = held.reduce((sum, amount) => sum + amount, used(terms.retired, limit));
        if (isGranted) expect(sum).toBeLessThanOrEqual(total + ROUNDING);
      }
      expect(standings.filter(({ status }) => status === "running").length).toBeLessThanOrEqual(
        terms.parallel,
      );
      for (const need of terms.jobs.find((job) => job.name === name).needs)
        expect(states.get(need).status).toBe("done");
    };
    const states = await play(terms, scheduler, { stopAfter, onStart });
    for (const [name, { status, spent }] of states)
      if (status !== "done") states.set(name, { status: "waiting", spent });
    await play(terms, scheduler, { states, onStart });

    const standings = terms.jobs.map(({ name }) => stateOf(states, name));
    expect(standings.filter(({ status }) => /waiting|running|paused/.test(status))).toEqual([]);
    const spent = sumOf([terms.retired, ...standings.map(({ spent }) => spent)]);
    for (const [limit, total] of limitsIn(terms.budget)) {
      // A reply's size is known only once it has come. Steps are counted before they are taken.
      const inFlight = limit === "steps" ? 0 : terms.parallel * used(STEP, limit);
      expect(used(spent, limit)).toBeLessThanOrEqual(
        Math.max(total, used(terms.retired, limit)) + inFlight + ROUNDING,
      );
    }
  });
  await fc.assert(holds, { seed: 10, numRuns: 300 });
});

test("a budget that is just enough is enough, however unevenly the jobs need it", async () => {
  const holds = fc.asyncProperty(batches, fc.scheduler(), async ({ jobs, parallel }, scheduler) => {
    const terms = {
      jobs: jobs.map((job) => ({ ...job, ends: "done", budget: {} })),
      budget: { steps: jobs.reduce((sum, { takes }) => sum + takes, 0) },
      parallel,
      retired: NOTHING_SPENT,
    };
    const states = await play(terms, scheduler, { onStart: () => {} });
    expect([...states.values()].map(({ status }) => status)).toEqual(jobs.map(() => "done"));
  });
  await fc.assert(holds, { seed: 10, numRuns: 100 });
});

test("merges take turns in their order, pass over a job that failed, and start even when the budget is spent", async () => {
  const jobs = ["a", "b", "c"].map((name) => ({ name, needs: [], budget: {} }));
  const merges = jobs.map(({ name }) => ({
    name: `merge:${name}`,
    needs: [name],
    budget: {},
    queue: "repo",
  }));
  const states = new Map();
  const log = [];
  await drive(
    { jobs: [...jobs, ...merges], budget: { steps: 3 }, parallel: 9, retired: NOTHING_SPENT },
    states,
    {
      async attempt({ name, queue }) {
        if (queue) log.push(`start ${name}`);
        await new Promise((resolve) => setTimeout(resolve, name === "a" ? 10 : 0));
        if (queue) log.push(`end ${name}`);
        return { status: name === "b" ? "failed" : "done", spent: queue ? NOTHING_SPENT : STEP };
      },
      record: (name, state) => states.set(name, state),
      isStopping: () => false,
    },
  );
  expect(log).toEqual(["start merge:a", "end merge:a", "start merge:c", "end merge:c"]);
});
