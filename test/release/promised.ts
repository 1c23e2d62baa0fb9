// What programs may rely on. Nothing here is ever removed or changed, and what is added is supported for good.
// A list is words parted by space. After a flag, `=` says that it takes a value; after a key, which values.

const under = (key: string, list: string): string => list.replace(/\S+/g, `${key}.$&`);

export const PACKAGE = {
  bin: "untildone",
  exports: ". ./schemas/* ./package.json",
  schemas: "app-server batch event goal settings status",
  functions: "defineTool resumeRun runGoal",
  types: "CheckOption GoalOptions ResumeOptions RunEvent RunHandle RunResult ToolDefinition",
};

const MODEL = `--model= --agent= --base-url= --wire= --effort= --context-window= --idle-timeout=
  --fallback-model= --fallback-agent= --agent-billing=`;
const PERMISSION = "--mode= --allow= --deny= --memory --no-memory";
const SANDBOX = "--sandbox= --network= --sandbox-write= --sandbox-read= --sandbox-socket= --pass-env=";
const TASK = `${MODEL} ${PERMISSION} ${SANDBOX} --max-time= --max-cost= --max-tokens= --max-steps=`;
const ROUNDS = `${TASK} --max-rounds= --escalate-model= --review-model= --attempts= --attempt-with=`;
const CHECKS =
  "--verify= --check-timeout= --known-failing= --allow-edit= --protect= --yes --review --no-review";
const TEMPORAL = `--temporal= --namespace= --task-queue= --tls --no-tls --tls-ca-path= --tls-cert-path=
  --tls-key-path= --tls-server-name=`;

export const GLOBAL_FLAGS = "-C= -V --version";

export const COMMANDS = {
  terminal: `--continue ${ROUNDS} ${CHECKS}`,
  run: `[ARG]... --goal= --issue= --pr --no-pr --progress= --detach --json --commit --no-commit --worktree --no-worktree ${ROUNDS} ${CHECKS}`,
  resume: `[ARG] --say= --pr --no-pr --all --detach --json ${ROUNDS} ${CHECKS}`,
  exec: `ARG... --continue --run= --json ${TASK}`,
  status: "[ARG] --json",
  list: "--all --json",
  log: "[ARG] -f --follow --json",
  diff: "[ARG] --stat --json",
  commit: "[ARG] --branch= -m= --message= --json",
  pr: "[ARG] --draft --json",
  report: "[ARG] --html= --json",
  recheck: "[ARG] --json",
  restore: "[ARG] --to= --json",
  attach: "[ARG] --run= --json",
  "pause|stop": "[ARG] --run= --json",
  say: "ARG... --run= --json",
  approve: "[ARG] --run= --always --json",
  deny: "[ARG] --run= --always --reason= --json",
  trust: "--dry-run --revoke --json",
  batch: `ARG --jobs= --merge= --fresh --json --state-remote= --heartbeat-timeout= ${ROUNDS} ${TEMPORAL}`,
  worker: `--jobs= ${TEMPORAL}`,
  serve: "--port= --json",
  "app-server": "",
  acp: ROUNDS,
  init: "[ARG] --json",
  doctor: `--json --escalate-model= --review-model= ${MODEL}`,
  memory: "--json",
  "memory remember": "ARG...",
  "memory forget": "[ARG]... --lessons --all",
  gc: "--older-than= --dry-run --json",
  service: "",
  "service install": "--json",
  "service uninstall": "--json",
};

export const EXIT_CODES = {
  done: 0,
  replied: 0,
  failed: 1,
  "no run starts": 2,
  exhausted: 3,
  blocked: 4,
  stalled: 4,
  paused: 130,
};

const BUDGET = under("budget", "time cost tokens steps rounds");
const CHECK = "run name timeout report hidden metric.at_most metric.at_least";
const WIRE = "wire=chat|responses|anthropic";

/** Each is also an option of the library. */
export const RUN_SETTINGS = `model agent base_url ${WIRE} effort=none|minimal|low|medium|high|xhigh|max
  context_window working_size idle_timeout fallback_model escalate_model fallback_agent agent_billing=subscription|key
  mode=read-only|ask|auto-edit|auto allow deny yes memory
  sandbox=auto|on|off network=on|off sandbox_write sandbox_read sandbox_socket pass_env
  commit worktree pr progress review review_model attempts attempt_with`;

export const OTHER_OPTIONS =
  "objective goalFile issue cwd checks tools setup services protect allowEdit knownFlaky knownFailing budget";

const SERVICES = under("services", "name run ready timeout");

const JOB = `name repo ref goal needs matrix.repo matrix.goal model review review_model attempts attempt_with setup protect allow_edit known_flaky known_failing ${BUDGET}
  ${SERVICES} ${under("verify", CHECK)}`;

/** The keys of the files that people write. */
export const FILES = {
  settings: `${RUN_SETTINGS} ${BUDGET} notify
    ${under("providers.*", `base_url ${WIRE} key_variable headers.* body.* context_window`)}
    ${under("prices.*", "input output cached cache_write")}
    ${under("hooks.*", `matcher * ${under("hooks", "type command args if timeout async sandbox *")}`)}
    ${under("mcp_servers.*", "type command args env.* cwd url headers.* timeout_s sandbox disabled *")}`,
  goal: `${under("checks", CHECK)} ${SERVICES} setup protect allow_edit known_flaky known_failing ${BUDGET}`,
  batch: `${BUDGET} ${under("jobs", JOB)} ${JOB.replace(BUDGET, "")}`,
};

const OUTCOMES = "done|replied|failed|exhausted|blocked|stalled|paused";
const PHASE = "phase=prepare|plan|act|verify|review|prove|compact|rollback";
const SPENT = under("spent", "steps rounds tokens seconds cost cached_share");
const CHARGE = `${under("usage", "input cached output estimated")} cost`;
const STORED_CHECKS = under("checks", "name run by=user|project|model hidden");
const GOAL = under("goal", `objective items ${STORED_CHECKS}`);
const RESULT = `name passed exit_code seconds summary diagnostics metric.value
  ${under("tests", "passed failed skipped missing")}`;
const VERDICT = `tree passed ${under("results", RESULT)}`;
const STEP = "text status=todo|doing|done|blocked question";

export const ENVELOPE = "v seq time run elapsed attempt type";

export const EVENTS = {
  "run.started": `kind=goal|conversation workspace pid ${GOAL} ${BUDGET}`,
  "run.resumed": `after=${OUTCOMES}|crashed pid ${GOAL} ${BUDGET}`,
  "run.waiting": "until reason",
  "run.warned": "message",
  "run.ended": `outcome=${OUTCOMES} reason checks_by next hidden_output ${SPENT}`,
  "goal.edited": GOAL,
  "goal.extended": "text",
  "goal.cleared": "",
  "checkout.adopted": "conflicts",
  "phase.started": PHASE,
  "baseline.finished": `renewed ${VERDICT}`,
  "plan.updated": `notes ${under("steps", STEP)}`,
  "round.started": "round",
  "message.added": "thread from=user|untildone text",
  "reply.received": `thread text calls.id calls.name calls.arguments ${CHARGE}`,
  "tool.started": "thread call name summary",
  "tool.finished": "thread call name ok text",
  "done.held": "event reason",
  "agent.stopped": CHARGE,
  "approval.requested": "id subject detail until",
  "approval.answered": "id answer=approved|denied scope=once|run",
  "checks.drafted": `files reason ${STORED_CHECKS}`,
  "protection.enforced": "breaches.path breaches.what=changed|deleted|added saved",
  "findings.added": `files reason ${STORED_CHECKS}`,
  "finding.withdrawn": "name by=review|user reason",
  "review.finished": "found upheld note",
  "flaky.found": "check tests",
  "verify.finished": `round ${VERDICT}`,
  "proof.finished": `receipt caveats ${VERDICT}`,
  "rollback.finished": "to from tree reason",
  "item.started": "item",
  "item.finished": "item status=todo|doing|proven|unverified|parked question model_said",
  "guidance.loaded": "files skills",
  "lessons.saved": "lessons",
  "commit.finished": "commit subject",
};

export const STATUS = `run kind=goal|conversation workspace objective started updated
  status=${OUTCOMES}|running|waiting|crashed pid ${PHASE} waiting.until waiting.reason reason next cleared
  ${under("checks", RESULT)} ${under("plan", STEP)} ${BUDGET} ${SPENT}`;

const TERMS = `${FILES.goal} ${under("settings", RUN_SETTINGS)}`;

/** The parameters of `app-server`'s methods, and then of its notifications. */
export const METHODS = {
  start: `workspace objective goal_file ${TERMS}`,
  resume: `run ${TERMS}`,
  list: "workspace",
  status: "run",
  subscribe: "run after answers",
  unsubscribe: "run",
  say: "run text",
  pause: "run",
  approve: "run id always reason",
  deny: "run id always reason",
  text: "run text",
  idle: `${STATUS} seq approvals.id approvals.subject approvals.detail`,
  lost: "run reason",
};

/** The fields of what these commands print with `--json`, typed in this order after a run that is done. */
export const PRINTED = {
  report: `run kind status reason next objective started updated models resumes edits spent budget phases spend
    checks tests flaky drafts proof stale objection rounds series rollbacks items questions
    files commits users_files protected refusals refused_calls warnings model_said review
    workers price_notes attempts undone test_changes removed_tests tests_put_back`,
  diff: "run from to files patch",
  recheck: "run tree passed reason results",
  "restore --to start": "run tree from files blocked ignored",
  trust: "workspace trusted file keys commands changed",
  init: "file checks",
  doctor: "ok findings",
  "memory remember this": "file added",
  memory: "file entries",
  "memory forget --all": "forgotten",
  "gc --dry-run": "removed kept folders dry_run",
};

export const RECEIPT = `v run time workspace tree goal checks_by results protected proof weaknesses
  allowed_changes worth_a_look review test_changes removed_tests put_back`;

export const HEADERS = "x-untildone-run x-untildone-phase";

/** Rules and hooks name the model's tools, and read their arguments. */
export const TOOLS = {
  read_file: "path offset limit",
  glob: "pattern path",
  grep: "pattern path glob",
  edit: "path old_string new_string replace_all",
  write: "path content",
  bash: "command timeout_s background",
  update_plan: "steps notes milestones",
  report_blocked: "reason",
  propose_checks: "checks files reason",
  task: "prompt write",
};
