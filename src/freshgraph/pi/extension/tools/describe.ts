// Model-written purposes: freshgraph writes the prompts and reads the replies, and Pi's active
// model answers them.

import type { Context } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../backend/wire.ts";
import type { Job } from "../job.ts";

const AT_ONCE = 4;
const BATCH = 2 * AT_ONCE;

interface Undescribed {
  system: string;
  files: { blob: string; prompt: string }[];
  remaining: number;
}

/** Returns a sentence on how it went. A failed call leaves that file's plain hint. */
export async function describeFiles(job: Job, path?: string): Promise<string> {
  const { ctx, options } = job;
  const skip: string[] = [];
  const next = async () =>
    (await job.call<Undescribed>("hints_undescribed", { path, limit: BATCH, skip })).data;
  let batch = await next();
  if (!batch.files.length) return "No file lacks a model-written purpose.";
  const files = batch.files.length + batch.remaining;
  try {
    await job.permit("model", `Send ${files} files to ${ctx.model?.id} for their purposes?`);
  } catch (error) {
    return `No purposes were written. ${messageOf(error)}`;
  }

  let stored = 0;
  let fault = "its reply could not be read";
  for (; batch.files.length; batch = await next()) {
    const answers: Record<string, string> = {};
    const queue = [...batch.files];
    const work = async () => {
      for (let file = queue.shift(); file && !options.signal?.aborted; file = queue.shift()) {
        try {
          answers[file.blob] = await complete(ctx, batch.system, file.prompt, options.signal);
        } catch (error) {
          fault = messageOf(error);
        }
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
    // Not cancelled with the tool: these answers are paid for.
    const keep = { signal: undefined };
    const args = { answers, write: false };
    const { data } = await job.call<{ stored: number }>("hints_describe", args, keep);
    skip.push(...batch.files.map((file) => file.blob));
    stored += data.stored;
    options.onProgress?.(`Described ${stored} of ${files} files`);
    if (!data.stored) break;
  }
  await job.call("hints_describe", { answers: {} }); // writing the hints reads the whole tree
  const done = `The model wrote purposes for ${stored} of ${files} files.`;
  return stored < files ? `${done} The others keep their plain hints: ${fault}` : done;
}

async function complete(ctx: ExtensionContext, system: string, text: string, signal?: AbortSignal) {
  const context: Context = {
    systemPrompt: system,
    messages: [{ role: "user", content: text, timestamp: Date.now() }],
  };
  const reply = await send(ctx, context, signal);
  if (reply.errorMessage) throw new Error(reply.errorMessage);
  return reply.content.map((part) => (part.type === "text" ? part.text : "")).join("");
}

async function send(
  { model, modelRegistry }: ExtensionContext,
  context: Context,
  signal?: AbortSignal,
) {
  if (!model) throw new Error("Pi has no active model. Choose one with /model.");
  if (typeof modelRegistry.complete === "function") {
    return modelRegistry.complete(model, context, { signal });
  }
  // Old Pi leaves the key to its caller.
  const auth = await modelRegistry.getApiKeyAndHeaders(model);
  if (!auth.ok) throw new Error(auth.error);
  const { apiKey, headers, env } = auth;
  const compat = await import("@earendil-works/pi-ai/compat");
  return compat.complete(model, context, { apiKey, headers, env, signal });
}
