// Written by `npm run reference` from the declarations in src/schema/. Do not edit.

type List<Item> = Item | readonly Item[];

export interface SettingOptions {
  /** a command that prepares a fresh copy or a worktree */
  setup?: string;
  /** servers that the checks need, each with `name`, `run` and `ready` */
  services?: List<{ name: string; run: string; ready?: string; timeout?: string }>;
  /** globs of more files to protect */
  protect?: List<string>;
  /** globs of protected files that the model may change */
  allowEdit?: List<string>;
  /** flaky tests, by part of their name, that need to pass only once */
  knownFlaky?: List<string>;
  /** tests, by part of their name, that fail at the start and may keep failing */
  knownFailing?: List<string>;
  /** `PROVIDER/NAME`, or a server's own name with a base URL */
  model?: string;
  /** an OpenAI-compatible server, with no password or query */
  baseUrl?: string;
  /** the server's API: `chat`, `responses` or `anthropic` */
  wire?: "chat" | "responses" | "anthropic";
  /** how much the model reasons: `none`, `minimal`, `low`, `medium`, `high`, `xhigh` or `max` */
  effort?: "none" | "minimal" | "low" | "medium" | "high" | "xhigh" | "max";
  /** the context window, such as `128k` */
  contextWindow?: number | string;
  /** compact the prompt to keep it under this many tokens */
  workingSize?: number | string;
  /** retry a request that is silent for this long */
  idleTimeout?: string;
  /** a model that takes over during a long outage */
  fallbackModel?: string;
  /** a model that takes over while the run makes no progress */
  escalateModel?: string;
  /** hand the work to `codex`, `claude`, `pi`, `acp:COMMAND` or `cmd:COMMAND` */
  agent?: string;
  /** an agent that takes over during a usage limit or a long outage */
  fallbackAgent?: string;
  /** what pays when Claude Code has both a `subscription` and a `key` */
  agentBilling?: "subscription" | "key";
  /** `read-only`, `ask`, `auto-edit` (asks for commands) or `auto` */
  mode?: "read-only" | "ask" | "auto-edit" | "auto";
  /** let calls through, such as `'bash(npm test)'` */
  allow?: List<string>;
  /** refuse calls, such as `'read(.env)'` */
  deny?: List<string>;
  /** read the project's memory, and save lessons */
  memory?: boolean;
  /** `auto` uses the sandbox where it works, `on` requires it, `off` never uses it */
  sandbox?: "auto" | "on" | "off";
  /** `off` cuts commands off from the network */
  network?: "on" | "off";
  /** more paths that commands may write */
  sandboxWrite?: List<string>;
  /** hidden paths that commands may read */
  sandboxRead?: List<string>;
  /** sockets that commands may connect to */
  sandboxSocket?: List<string>;
  /** secret variables that the model's commands get */
  passEnv?: List<string>;
  /** accept the checks that the model drafts without asking */
  yes?: boolean;
  /** have a reviewer compare the work with the objective */
  review?: boolean;
  /** the model that reviews */
  reviewModel?: string;
  /** how many attempts work at once, under one budget */
  attempts?: number;
  /** a model or an agent, for one attempt each */
  attemptWith?: List<string>;
  /** commit each round that improves, with only the run's own changes */
  commit?: boolean;
  /** work and commit on a new branch, in a folder of its own */
  worktree?: boolean;
  /** open a pull request when the run ends `done` */
  pr?: boolean;
  /** where to keep the progress file */
  progress?: string;
}
