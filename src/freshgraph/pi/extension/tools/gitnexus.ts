// The gitnexus_* tools, offered only when GitNexus is installed.

import { Type } from "typebox";
import { choice, flag, maybe, text, tool } from "./define.ts";

const repo = maybe("Default: this one");

/** A tool that is the operation of the same name. */
function passed(name: string, description: string, properties: Parameters<typeof tool>[2]) {
  return tool(name, description, properties, (job, params) => job.call(name, params));
}

export const gitnexusTools = [
  passed("gitnexus_query", "Search GitNexus for execution flows.", {
    query: text(),
    limit: Type.Optional(Type.Integer({ minimum: 1, maximum: 50, description: "Default: 10" })),
    repo,
  }),
  passed("gitnexus_context", "GitNexus: a symbol's callers, callees and flows.", {
    name: text(),
    file: maybe(),
    repo,
  }),
  passed("gitnexus_impact", "GitNexus: what a change to a symbol reaches.", {
    target: text(),
    direction: choice("upstream", "downstream"),
    depth: Type.Optional(Type.Integer()),
    include_tests: flag(),
    file: maybe(),
    repo,
  }),
  passed("gitnexus_cypher", "Run a Cypher query on the GitNexus index.", {
    statement: text(),
    repo,
  }),
  passed("gitnexus_detect_changes", "GitNexus: the symbols and flows of a diff.", {
    base: maybe("Default: uncommitted changes"),
    staged: flag(),
    repo,
  }),
  passed("gitnexus_list_repos", "List the repositories that GitNexus has indexed.", {}),
  passed("gitnexus_status", "Show whether the GitNexus index is current.", {}),
];
