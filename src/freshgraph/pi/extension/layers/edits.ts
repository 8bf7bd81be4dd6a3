// After the agent changes files: say what that broke and what to test, and refresh the graph.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../backend/wire.ts";
import type { EditCheck, Synced } from "../operations.ts";
import type { Session, Sessions } from "../session.ts";
import { appended } from "./append.ts";

const WRITERS = new Set(["edit", "write", "bash"]);
const CHECK_MS = 15_000;
const QUIET_MS = 500;

export function registerEdits(pi: ExtensionAPI, sessions: Sessions): void {
  // The working tree as last seen. The calls of one turn run side by side, so their checks form a
  // chain, and each change is reported once.
  let mark: Promise<string | undefined> | undefined;
  const refresher = new Refresher();

  pi.on("tool_call", async ({ toolName }, ctx) => {
    const session = sessions(ctx);
    if (mark || !WRITERS.has(toolName) || !isOn(session)) return;
    mark = check(session, undefined, ctx.signal).then((found) => found?.mark);
    await mark;
  });

  pi.on("tool_result", async (event, ctx) => {
    if (!mark || !WRITERS.has(event.toolName) || event.parentToolCallId) return undefined;
    const session = sessions(ctx);
    const before = mark;
    const checking = before.then((since) => check(session, since, ctx.signal));
    mark = checking.then((found) => found?.mark ?? before);
    const found = await checking;
    if (found?.changed ?? event.toolName !== "bash") refresher.request(session);
    return found?.note ? appended(event, found.note) : undefined;
  });

  pi.on("turn_start", () => {
    mark = undefined; // what changed between turns is not the agent's doing
  });
  pi.on("session_shutdown", () => refresher.stop());
}

function isOn({ opening, hasGraph, hasLocalHints }: Session): boolean {
  if (!hasGraph && !hasLocalHints) return false;
  return !!(opening?.settings.check_after_edit || opening?.settings.refresh_after_edit);
}

/** Never rejects: a `tool_call` handler that throws blocks the tool. */
async function check(session: Session, since?: string, signal?: AbortSignal) {
  const args = { since, report: session.opening?.settings.check_after_edit };
  const options = { signal, hurry: true, timeoutMs: CHECK_MS };
  try {
    return (await session.call<EditCheck>("agent_edits", args, options)).data;
  } catch (error) {
    // Silence would read as "nothing broke".
    if (!signal?.aborted) session.warn(`An edit was not checked. ${messageOf(error)}`);
    return undefined;
  }
}

/** One refresh at a time, after a pause in the edits. It runs in our child, and ends with it. */
class Refresher {
  private timer?: NodeJS.Timeout;
  private running = false;
  private again = false;

  request(session: Session): void {
    if (session.closed || session.watcher.running) return;
    if (!session.opening?.settings.refresh_after_edit) return;
    this.stop();
    this.timer = setTimeout(() => void this.run(session), QUIET_MS).unref();
  }

  stop(): void {
    clearTimeout(this.timer);
  }

  private async run(session: Session): Promise<void> {
    this.again = this.running;
    if (this.running) return;
    this.running = true;
    try {
      if (session.hasGraph) {
        session.refreshed((await session.call<Synced>("agent_refresh", {}, {})).data, "edit");
      } else {
        await session.call("agent_hints", {}, {});
      }
    } catch (error) {
      session.warn(`The refresh after an edit failed. ${messageOf(error)}`);
    }
    this.running = false;
    if (this.again) this.request(session);
  }
}
