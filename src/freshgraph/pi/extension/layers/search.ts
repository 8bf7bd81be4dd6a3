// A few lines of graph context under search results.

import type { ExtensionAPI, ToolResultEvent } from "@earendil-works/pi-coding-agent";
import { clean, unlessCancelled } from "../backend/wire.ts";
import type { Session, Sessions } from "../session.ts";
import { appended } from "./append.ts";

const SEARCHES = new Set(["grep", "find", "read", "bash"]);
const ADVICE = ["nudge", "noise"] as const;
const GIVE_UP_MS = 120_000;
const overdue = new WeakSet<Session>();

interface Annotations {
  heading: string;
  files: Record<string, string>;
  nudge: string;
  noise: string;
}

export function registerSearch(pi: ExtensionAPI, sessions: Sessions): void {
  pi.on("tool_result", async (event, ctx) => {
    // A nested call's result goes to a script, which may parse it.
    if (!SEARCHES.has(event.toolName) || event.isError || event.parentToolCallId) return undefined;
    const session = sessions(ctx);
    const found = await lookUp(session, event, ctx.signal);
    if (!found) return undefined;

    // A call that ran beside this one may have brought the same files.
    const { state } = session;
    const files = Object.entries(found.files).filter(([path]) => !state.annotated.has(path));
    const lines = files.length ? [found.heading, ...files.map(([, line]) => line)] : [];
    const told = ADVICE.filter((name) => found[name] && !state.told.has(name));
    lines.push(...told.map((name) => found[name]));
    const checkpoint = { annotated: files.map(([path]) => path), told };
    if (!lines.length) return undefined;
    return {
      ...appended(event, lines.join("\n")),
      details: state.record(checkpoint, event.details),
    };
  });
}

async function lookUp(session: Session, event: ToolResultEvent, signal?: AbortSignal) {
  const { opening, state, hasGraph } = session;
  if (!opening || !(hasGraph || opening.settings.augment_source === "gitnexus")) return undefined;
  const { augment, augment_source, augment_timeout_ms, nudge } = opening.settings;
  if ((!augment && !nudge) || overdue.has(session)) return undefined;
  const { toolName, input, content } = event;
  const output = content.map((part) => (part.type === "text" ? part.text : "")).join("\n");
  const args = {
    tool: toolName,
    given: clean(String(input.command ?? input.path ?? "")),
    output: toolName === "read" ? "" : clean(output),
    source: augment ? augment_source : null,
    skip: [...state.annotated],
    nudge,
  };
  // GitNexus stays loaded only inside the server.
  const options = { signal, hurry: args.source !== "gitnexus", timeoutMs: GIVE_UP_MS };
  const call = session.call<Annotations>("agent_annotate", args, options);
  try {
    return (await unlessCancelled(call, AbortSignal.timeout(augment_timeout_ms))).data;
  } catch {
    // A late look-up is filling a cache that the next one needs, so it may finish, but alone.
    overdue.add(session);
    void Promise.allSettled([call]).then(() => overdue.delete(session));
    return undefined;
  }
}
