// The graphify_* tools. The commands of the same names run them too.

import { type Json, unlessCancelled } from "../backend/wire.ts";
import { type Job, type Outcome, plainPath, quoted } from "../job.ts";
import type { Synced } from "../operations.ts";
import { choice, flag, integer, list, maybe, text, tool } from "./define.ts";

/** Asks the graph, and lets other extensions see the answer. */
async function ask(job: Job, operation: string, args: Json): Promise<Outcome> {
  const outcome = await job.read(operation, args);
  job.session.emit("result", { operation, args, text: outcome.text, result: outcome.data });
  return outcome;
}

export const status = tool(
  "graphify_status",
  "Show whether the code graph is current.",
  {},
  (job) => job.call("status"),
);

export const build = tool(
  "graphify_build",
  "Build the code graph. Needed once; it then stays current.",
  { semantic: flag("Also have a model read documents; costs money") },
  async (job, { semantic }) => {
    if (!semantic) return job.build();
    await job.permit("model", "Send this repository's documents to Graphify's model?");
    await job.permitBuild();
    const answer = await job.call<Synced & Json>("agent_semantic", {}, { once: true });
    job.session.refreshed(answer.data, "build");
    return answer;
  },
);

const withSource = flag("Add the code; default true");

export const query = tool(
  "graphify_query",
  "Find the code for a question: ranked symbols with path:line, their source and links.",
  {
    question: text(),
    budget: integer("Tokens"),
    within: maybe("File or folder"),
    source: withSource,
  },
  (job, { question, within, ...options }) =>
    ask(job, "query", { text: question, within: within && plainPath(within), ...options }),
);

export const path = tool(
  "graphify_path",
  "Show the shortest chain of calls or imports between two symbols.",
  { from: text(), to: text(), undirected: flag() },
  (job, { from, to, undirected }) =>
    ask(job, "path", { source: plainPath(from), target: plainPath(to), undirected }),
);

export const explain = tool(
  "graphify_explain",
  "Show a symbol's source, callers, callees and tests.",
  {
    target: text("name, path, path:LINE or path::Class.method"),
    limit: integer("Rows in each list; default 20"),
    all: flag("Every row"),
    budget: integer("Tokens, with the code"),
    source: withSource,
  },
  (job, { target, limit, all, ...options }) =>
    ask(job, "explain", { target: plainPath(target), limit: all ? 0 : limit, ...options }),
);

const change = {
  targets: list("Symbols or paths that might change; default: the current diff"),
  base: maybe("Revision to diff against"),
};

export const affected = tool(
  "graphify_affected",
  "Show what a change breaks and affects, and which tests to run.",
  { ...change, depth: integer("Steps of dependents; default 3"), all: flag("Every row and test") },
  (job, { targets, ...options }) =>
    ask(job, "affected", { targets: targets?.map(plainPath), ...options }),
);

export const tests = tool(
  "graphify_tests",
  "List every test file that a change can reach: the safe set, likeliest first.",
  change,
  (job, { targets, base }) => ask(job, "tests", { targets: targets?.map(plainPath), base }),
);

const add = tool(
  "graphify_add",
  "Add a URL or file to the graph's documents.",
  { source: text() },
  async (job, { source }) => {
    await job.permit("add", `Add ${quoted(source)} to the graph's documents?`);
    return job.read("add", { source: plainPath(source) }, { once: true });
  },
);

export const watch = tool(
  "graphify_watch",
  "Republish graph.json on every save, until Pi exits.",
  { action: choice("start", "stop", "status") },
  async (job, { action = "start" }) => {
    const { watcher } = job.session;
    if (action === "stop") await watcher.stop();
    if (action === "start" && !watcher.running) {
      await job.permit("watch", "Refresh the code graph on every save, until Pi exits?");
      if (!job.session.hasGraph) await job.build();
      await unlessCancelled(watcher.start(), job.options.signal);
    }
    const { running } = watcher;
    return { text: running ? "Watching for changes." : "Not watching.", data: { running } };
  },
);

const reflect = tool(
  "graphify_reflect",
  "Show lessons from past graph answers. Give question and answer to save one first.",
  {
    question: maybe(),
    answer: maybe(),
    outcome: choice("useful", "dead_end", "corrected"),
    correction: maybe(),
  },
  async (job, result) => {
    if (Object.keys(result).length) await job.read("save_result", result, { once: true });
    const outcome = await job.read("reflect");
    job.session.emit("lessons", { lessons: outcome.data.lessons, path: outcome.data.path });
    return outcome;
  },
);

export const version = tool(
  "graphify_version",
  "Show freshgraph's and Graphify's versions.",
  {},
  (job) => job.call("version"),
);

export const graphTools = [
  status,
  build,
  query,
  path,
  explain,
  affected,
  tests,
  add,
  watch,
  reflect,
  version,
];
