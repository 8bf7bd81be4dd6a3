// Strict mode: no edits while the root hint pair is not in the model's context.

import { realpath } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { plainPath } from "../job.ts";
import type { Session, Sessions } from "../session.ts";
import { messages } from "./brief.ts";

const ROOT_PAIR = [".pi-map.index.md", ".pi-map.md"];
// Quoting the instruction is no bypass.
const BYPASS = /\[PI_MAP_BYPASS:\s*(?!<?reason>?\s*\])[^\]\s][^\]]*\]/;
const REASON =
  "Blocked: promptInjectionMode is strict, and the root hint pair is not in your context. " +
  `Read ${ROOT_PAIR.join(" and ")} at the repository's root, or call project_map_init if they ` +
  "do not exist. To go on without them, write [PI_MAP_BYPASS: reason] with your own reason.";

export function registerStrict(pi: ExtensionAPI, sessions: Sessions): void {
  pi.on("tool_call", (event, ctx) => {
    if (event.toolName !== "edit" && event.toolName !== "write") return undefined;
    const session = sessions(ctx);
    if (session.mode !== "strict" || hasRootPair(session) || bypassed(ctx)) return undefined;
    return { block: true, reason: REASON };
  });

  pi.on("tool_result", async (event, ctx) => {
    const { toolName, input, isError } = event;
    const { mode, opening, state } = sessions(ctx);
    if (mode !== "strict" || !opening || toolName !== "read" || isError) return undefined;
    if (Number(input.offset) > 1 || input.limit) return undefined;
    const path = resolve(ctx.cwd, plainPath(String(input.path)));
    const real = await realpath(path).catch(() => path);
    const told = ROOT_PAIR.filter((name) => real === join(opening.root, name));
    return told.length ? { details: state.record({ told }, event.details) } : undefined;
  });
}

function hasRootPair({ state }: Session): boolean {
  return state.hints.has("") || ROOT_PAIR.every((name) => state.told.has(name));
}

/** A bypass holds until the user's next prompt. */
function bypassed(ctx: ExtensionContext): boolean {
  const all = messages(ctx);
  return all
    .slice(all.findLastIndex((message) => message.role === "user") + 1)
    .flatMap((message) => (message.role === "assistant" ? message.content : []))
    .some((part) => part.type === "text" && BYPASS.test(part.text));
}
