// The agy_prose_* tools, offered only when agy is installed.

import { type Job, plainPath, quoted } from "../job.ts";
import { flag, list, maybe, text, tool } from "./define.ts";

const shared = {
  sources: list("Project files to draw on"),
  affected: flag("Add the report of the current diff"),
  reader: maybe("Who will read it"),
  profile: maybe(),
  model: maybe(),
};

interface Material {
  file?: string;
  sources?: string[];
  affected?: boolean;
}

/** The content is the prose alone. Its provenance stays in `details`. */
async function write(job: Job, operation: string, params: Material) {
  const file = params.file && plainPath(params.file);
  const sources = params.sources?.map(plainPath) ?? [];
  const sent = [
    "the agent's request",
    ...[...(file ? [file] : []), ...sources].map(quoted),
    ...(params.affected ? ["the affected report"] : []),
  ];
  await job.permit("model", `Send this to agy's model: ${sent.join(", ")}?`);
  if (params.affected) await job.permitBuild();
  return job.call(operation, { ...params, file, sources }, { once: true });
}

export const proseTools = [
  tool(
    "agy_prose_draft",
    "Draft prose with agy from a brief and named files.",
    { brief: text(), ...shared },
    (job, params) => write(job, "prose_draft", params),
  ),
  tool(
    "agy_prose_edit",
    "Have agy edit a file's prose. Returns the text; writes nothing.",
    { file: text(), instruction: maybe(), ...shared },
    (job, params) => write(job, "prose_edit", params),
  ),
];
