// The project_map_* tools.

import { type Job, type Outcome, plainPath } from "../job.ts";
import { due } from "../layers/brief.ts";
import { flag, integer, maybe, text, tool } from "./define.ts";
import { describeFiles } from "./describe.ts";

const writing = {
  path: maybe("Folder; default: all"),
  describe: flag("Have the model write file purposes; costs tokens"),
};

/** Writes hints, and hands the model those that it would have had at the start of the prompt. */
async function write(
  job: Job,
  operation: string,
  params: { path?: string; describe?: boolean },
): Promise<Outcome> {
  const path = params.path && plainPath(params.path);
  await job.permitBuild();
  const answer = await job.call(operation, { path });
  job.session.hasLocalHints = answer.data.mode === "local";
  const described = params.describe ? `\n${await describeFiles(job, path)}` : "";
  const extra = await due(job.session, job.ctx).catch(() => undefined);
  return { ...answer, text: answer.text + described, extra };
}

export const hintTools = [
  tool("project_map_init", "Create the .pi-map hint files.", writing, (job, params) =>
    write(job, "hints_init", params),
  ),
  tool("project_map_reinit", "Rewrite the hint files.", writing, (job, params) =>
    write(job, "hints_reinit", params),
  ),
  tool("project_map_patch", "Update the hints for one file.", { file: text() }, (job, { file }) =>
    job.read("hints_patch", { file: plainPath(file) }),
  ),
  tool("project_map_validate", "Check the hint files.", { fix: flag() }, (job, params) =>
    job.read("hints_validate", params),
  ),
  tool(
    "project_map_context",
    "Get the hints, files and symbols for a task.",
    { query: text(), budget: integer("Tokens") },
    (job, params) => job.read("hints_context", params),
  ),
];
