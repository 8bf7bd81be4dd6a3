// A folder's hint pair, when the agent first reads or changes a file in it.
//
// It goes under the tool's result, so the prefix that the provider has cached stays as it is.

import { realpath } from "node:fs/promises";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import type {
  ExtensionAPI,
  ExtensionContext,
  ToolResultEvent,
} from "@earendil-works/pi-coding-agent";
import { plainPath } from "../job.ts";
import type { Session, Sessions } from "../session.ts";
import { appended } from "./append.ts";
import { due } from "./brief.ts";

const FILE_TOOLS = new Set(["read", "edit", "write"]);

export function registerFolders(pi: ExtensionAPI, sessions: Sessions): void {
  // Folders that have no pair, or one past the budget, are asked about once for each prompt.
  const asked = new Set<string>();
  pi.on("before_agent_start", () => asked.clear());
  pi.on("session_compact", () => asked.clear());

  // Calls run side by side. One at a time, each sees what the others have spent of the budget.
  let queue: Promise<unknown> = Promise.resolve();

  pi.on("tool_result", async (event, ctx) => {
    if (!FILE_TOOLS.has(event.toolName) || event.isError || event.parentToolCallId)
      return undefined;
    const session = sessions(ctx);
    const { mode, opening, state } = session;
    const sendsPairs = (mode === "strong" || mode === "strict") && state.hints.has("");
    if (!opening || !sendsPairs) return undefined;
    const path = plainPath(String(event.input.path));
    const folder = await folderOf(resolve(ctx.cwd, path), opening.root);
    const isHint = path.includes(".pi-map.");
    if (!folder || isHint || state.hints.has(folder) || asked.has(folder)) return undefined;
    asked.add(folder);
    const result = queue.then(() => withPair(session, ctx, event, folder));
    queue = result;
    return result;
  });
}

/** From the root, with slashes. Nothing for a file outside the repository. */
async function folderOf(path: string, root: string): Promise<string | undefined> {
  const folder = relative(root, await realpath(dirname(path)).catch(() => root));
  const parts = folder.split(sep);
  return parts[0] === ".." || isAbsolute(folder) ? undefined : parts.join("/");
}

/** Never rejects: a failure leaves the tool's result as it is. */
async function withPair(
  session: Session,
  ctx: ExtensionContext,
  event: ToolResultEvent,
  folder: string,
) {
  const brief = await due(session, ctx, folder).catch(() => undefined);
  if (!brief?.checkpoint.hints?.[folder]) return undefined;
  const details = session.state.record(brief.checkpoint, event.details);
  return { ...appended(event, `\n${brief.note}`), details };
}
