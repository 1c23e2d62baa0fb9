import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { git, writeFiles } from "./files.ts";
import { needs } from "./programs.ts";

const INSTALLED = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "untildone-tests/gh/bin");
const REPOSITORY = "https://github.com/acme/widgets";
export const TOKEN = `ghp_${"Zx81".repeat(9)}`;

/**
 * Gives a world a bare repository as its `origin`, and a GitHub for the real `gh` to talk to. That is a server on a
 * socket of the world's own, to which gh's `http_unix_socket` sends every request.
 */
export async function github(context, w, { issues = {} } = {}) {
  needs(context, existsSync(INSTALLED) ? join(INSTALLED, "gh") : "gh");
  const origin = join(w.home, "origin.git");
  git(w.home, "clone", "--bare", "--quiet", w.dir, origin);
  git(w.dir, "remote", "add", "origin", `${REPOSITORY}.git`);
  git(w.dir, "config", `url.${origin}.insteadOf`, `${REPOSITORY}.git`);

  const pulls = [];
  const unknown = [];
  const operations = operationsOn(origin, issues, pulls);
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const reply = (status, value) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
    if (!request.headers.authorization?.endsWith(` ${TOKEN}`))
      return reply(401, { message: "Bad credentials" });
    const { query = "", variables } = JSON.parse(body || "{}");
    const operation = operations[/\b(?:query|mutation) (\w+)/.exec(query)?.[1]];
    if (!operation) unknown.push(`${request.url} ${body}`);
    try {
      reply(200, { data: operation(variables, query) });
    } catch (error) {
      reply(200, { errors: [{ type: "NOT_FOUND", message: error.message }] });
    }
  });
  const socket = join(w.home, "github.sock");
  await once(server.listen(socket), "listening");
  onTestFinished(() => {
    server.close();
    expect(unknown).toEqual([]);
  });

  writeFiles(w.home, { "gh/config.yml": `version: "1"\nhttp_unix_socket: ${socket}\n` });
  for (const name of Object.keys(w.env)) if (/^(GH|GITHUB)_/.test(name)) delete w.env[name];
  Object.assign(w.env, {
    PATH: [INSTALLED, w.env.PATH].join(delimiter),
    GH_CONFIG_DIR: join(w.home, "gh"),
    GH_TOKEN: TOKEN,
    GH_TELEMETRY: "false",
    XDG_CACHE_HOME: join(w.home, "cache"),
    XDG_STATE_HOME: join(w.home, "gh-state"),
  });
  return {
    origin,
    pulls,
    branches: () => git(origin, "for-each-ref", "--format=%(refname:short)").split("\n"),
    /** A fresh clone of a branch. */
    clone(branch, name = "clone") {
      git(w.home, "clone", "--quiet", "--branch", branch, origin, name);
      return join(w.home, name);
    },
  };
}

/** The GraphQL operations that gh sends, by name. */
function operationsOn(origin, issues, pulls) {
  const repository = () => ({
    repository: {
      id: "R1",
      name: "widgets",
      nameWithOwner: "acme/widgets",
      url: REPOSITORY,
      owner: { login: "acme" },
      hasIssuesEnabled: true,
      viewerPermission: "WRITE",
      defaultBranchRef: {
        name: existsSync(origin) ? git(origin, "symbolic-ref", "--short", "HEAD") : "main",
      },
    },
  });
  const byId = (id) => pulls.find((pull) => pull.id === id);
  const listed = ({ headBranch, headRefName = headBranch }) => ({
    repository: {
      pullRequests: {
        nodes: pulls.filter((pull) => pull.state === "OPEN" && pull.headRefName === headRefName),
      },
    },
  });
  const setDraft =
    (field, isDraft) =>
    ({ input }) => {
      byId(input.pullRequestId).isDraft = isDraft;
      return { [field]: { pullRequest: { id: input.pullRequestId } } };
    };
  return {
    RepositoryInfo: repository,
    IssueByNumber({ number }) {
      if (!issues[number]) throw new Error(`Could not resolve to an issue with the number of ${number}.`);
      const { comments = [], ...issue } = issues[number];
      const found = {
        __typename: "Issue",
        number,
        url: `${REPOSITORY}/issues/${number}`,
        ...issue,
        comments: { nodes: comments },
      };
      return { repository: { hasIssuesEnabled: true, issue: found } };
    },
    PullRequestList: listed,
    PullRequestForBranch: listed,
    PullRequestByNumber: ({ pr_number }) => ({ repository: { pullRequest: pulls[pr_number - 1] } }),
    PullRequestProjectItems: () => ({ repository: { pullRequest: { projectItems: { nodes: [] } } } }),
    PullRequestCreate({ input: { draft, ...input } }) {
      if (git(origin, "rev-list", "--count", `${input.baseRefName}..${input.headRefName}`) === "0")
        throw new Error("No commits between the two branches.");
      const number = pulls.length + 1;
      pulls.push({
        ...input,
        id: `P${number}`,
        number,
        url: `${REPOSITORY}/pull/${number}`,
        state: "OPEN",
        isDraft: draft === true,
      });
      return { createPullRequest: { pullRequest: pulls.at(-1) } };
    },
    PullRequestUpdate({ input: { pullRequestId, ...changes } }) {
      Object.assign(byId(pullRequestId), changes);
      return { updatePullRequest: { __typename: "UpdatePullRequestPayload" } };
    },
    PullRequestReadyForReview: setDraft("markPullRequestReadyForReview", false),
    ConvertPullRequestToDraft: setDraft("convertPullRequestToDraft", true),
  };
}
