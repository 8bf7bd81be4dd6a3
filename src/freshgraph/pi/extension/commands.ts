// The slash commands. Each shows its answer to the user, and leaves it for the model's next turn.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { messageOf } from "./backend/wire.ts";
import { Job, type Outcome, plainPath } from "./job.ts";
import { parse } from "./options.ts";
import { type Sessions, tell } from "./session.ts";
import { delivered, type Tool } from "./tools/define.ts";
import * as graph from "./tools/graph.ts";

interface Command {
  /** Its arguments, as the user is shown them. */
  usage?: string;
  description: string;
  /** Nothing if the arguments do not fit. */
  run(job: Job, words: string[], line: string): Promise<Outcome> | undefined;
}

const COMMANDS: Record<string, Command> = {
  "graphify-status": {
    description: "Show whether the code graph is current",
    run: (job) => graph.status.run(job, {}),
  },
  "graphify-build": {
    usage: "[--semantic]",
    description: "Build the code graph",
    run: (job, words) =>
      only(words, "--semantic") ? graph.build.run(job, { semantic: words.length > 0 }) : undefined,
  },
  "graphify-query": {
    usage: "QUESTION [--within PATH] [--budget TOKENS]",
    description: "Find the code for a question",
    run: (job, words, line) => {
      // A question may itself be about some program's flag, so unknown ones stay in it.
      const { options, rest } = parse(graph.query, words);
      const question = rest.length === words.length ? line : rest.join(" ");
      return options && question ? graph.query.run(job, { ...options, question }) : undefined;
    },
  },
  "graphify-path": {
    usage: "FROM TO [--undirected]",
    description: "Show the shortest chain between two symbols",
    run: withOptions(graph.path, ([from, to, extra]) =>
      from && to && !extra ? { from, to } : undefined,
    ),
  },
  "graphify-explain": {
    usage: "TARGET [--limit N] [--all]",
    description: "Show a symbol's callers, callees and tests",
    run: withOptions(graph.explain, (rest) =>
      rest.length ? { target: rest.join(" ") } : undefined,
    ),
  },
  "graphify-affected": {
    usage: "[TARGET...] [--base REV] [--depth N] [--all]",
    description: "Show what the current diff, or a change to these, affects",
    run: withOptions(graph.affected, (targets) => ({ targets })),
  },
  "graphify-tests": {
    usage: "[TARGET...] [--base REV]",
    description: "List every test file that the current diff, or a change to these, can reach",
    run: withOptions(graph.tests, (targets) => ({ targets })),
  },
  "graphify-watch": {
    usage: "[start|stop|status]",
    description: "Turn refreshing on every save on or off",
    run: (job, words) => {
      if (!words.length) {
        return graph.watch.run(job, { action: job.session.watcher.running ? "stop" : "start" });
      }
      const action = (["start", "stop", "status"] as const).find((word) => only(words, word));
      return action && graph.watch.run(job, { action });
    },
  },
  "graphify-install-hook": {
    description: "Install the git hooks that keep the graph current",
    run: (job) => job.call("install_hooks"),
  },
  "graphify-diagnose": {
    usage: "[--fix]",
    description: "Check the graph, hooks and tools",
    run: (job, words) =>
      only(words, "--fix") ? job.call("diagnose", { fix: words.length > 0 }) : undefined,
  },
  "graphify-version": {
    description: "Show freshgraph's and Graphify's versions",
    run: (job) => graph.version.run(job, {}),
  },
  "graphify-toggle-augment": {
    description: "Turn graph context under search results off or on, for this session",
    run: async ({ opening: { settings } }) => {
      settings.augment = !settings.augment;
      const text = `Graph context under search results is ${settings.augment ? "on" : "off"}.`;
      return { text, data: { augment: settings.augment } };
    },
  },
  "gitnexus-index": {
    usage: "[PATH]",
    description: "Build or update the GitNexus index",
    run: (job, words) => job.call("gitnexus_index", { path: plainPath(words.join(" ")) || null }),
  },
  "gitnexus-status": {
    description: "Show whether the GitNexus index is current",
    run: (job) => job.call("gitnexus_status"),
  },
  "agy-prose-doctor": {
    usage: "[MODEL]",
    description: "Check agy, without calling its model",
    run: (job, [model, extra]) => (extra ? undefined : job.call("prose_doctor", { model })),
  },
  "agy-prose-init": {
    usage: "[PROFILE] [--global]",
    description: "Scaffold a writing profile",
    run: (job, words) => {
      const [profile, extra] = words.filter((word) => word !== "--global");
      const everywhere = words.includes("--global");
      return extra ? undefined : job.call("prose_init", { profile, everywhere });
    },
  },
};

export function registerCommands(pi: ExtensionAPI, sessions: Sessions): void {
  for (const [name, { usage, description, run }] of Object.entries(COMMANDS)) {
    pi.registerCommand(name, {
      description: usage ? `${description}: ${usage}` : description,
      async handler(line, ctx) {
        const session = sessions(ctx);
        const onProgress = (text?: string) => session.closed || ctx.ui.setStatus(name, text);
        try {
          const opening = await session.require();
          const job = new Job(session, opening, ctx, { onProgress }, true);
          const words = split(line);
          const work = async () =>
            usage || !words.length ? run(job, words, line.trim()) : undefined;
          const outcome = await session.activity.during(opening.store, name, work);
          if (!outcome) throw new Error(`Usage: /${name} ${usage ?? ""}`.trim());
          const { text, details } = delivered(session, outcome);
          const content = `/${name} ${line}`.trim().concat("\n\n", fenced(text));
          const message = { customType: "freshgraph", content, display: true, details };
          pi.sendMessage(message, { triggerTurn: false });
          if (ctx.mode === "print") tell(ctx, text, "info");
        } catch (error) {
          if (!session.closed) tell(ctx, messageOf(error), "error");
        } finally {
          onProgress(undefined);
        }
      },
    });
  }
}

/** A command that takes its tool's parameters as options. `named` gives those of the other words. */
function withOptions<Params>(
  tool: Tool<Params>,
  named: (rest: string[]) => Params | undefined,
): Command["run"] {
  return (job, words) => {
    const { options, rest } = parse(tool, words);
    const params = named(rest);
    if (!options || !params || rest.some((word) => word.startsWith("--"))) return undefined;
    return tool.run(job, { ...options, ...params });
  };
}

/** Words, of which quoted ones may hold spaces. */
function split(line: string): string[] {
  const words = line.matchAll(/"([^"]*)"|'([^']*)'|\S+/g);
  return [...words].map(([word, double, single]) => double ?? single ?? word);
}

function only(words: string[], allowed: string): boolean {
  return words.every((word) => word === allowed);
}

/** Pi renders a message as Markdown, which would fold our columns and eat `__init__`. */
function fenced(text: string): string {
  const longest = Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}
