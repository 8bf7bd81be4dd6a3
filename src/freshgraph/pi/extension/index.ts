// freshgraph for Pi.
//
// The installer knows a copy of this extension by the line above. Python holds the logic: these
// files only carry Pi's events to freshgraph's operations, and the answers back.

import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { registerCommands } from "./commands.ts";
import { registerBrief } from "./layers/brief.ts";
import { registerEdits } from "./layers/edits.ts";
import { registerFolders } from "./layers/folders.ts";
import { registerSearch } from "./layers/search.ts";
import { registerStrict } from "./layers/strict.ts";
import { Session, type Sessions } from "./session.ts";
import { registerTools } from "./tools/define.ts";
import { gitnexusTools } from "./tools/gitnexus.ts";
import { graphTools } from "./tools/graph.ts";
import { hintTools } from "./tools/hints.ts";
import { proseTools } from "./tools/prose.ts";

const HOME = dirname(fileURLToPath(import.meta.url));

export default function freshgraph(pi: ExtensionAPI): void {
  if (!claimFirstPlace(pi)) return;

  let current: Session | undefined;
  const sessions: Sessions = (ctx) => {
    current ??= new Session(pi, ctx, HOME, (found) => {
      if (found.gitnexus) registerTools(pi, sessions, gitnexusTools);
      if (found.agy) registerTools(pi, sessions, proseTools);
    });
    return current;
  };

  pi.on("session_start", (_event, ctx) => {
    if (current?.closed) current = undefined;
    sessions(ctx).state.rebuild(ctx);
  });
  pi.on("session_tree", (_event, ctx) => sessions(ctx).state.rebuild(ctx));
  pi.on("session_shutdown", () => current?.close());
  // Start-up does not wait for freshgraph, but the first prompt needs the final list of tools.
  pi.on("input", async (_event, ctx) => {
    await sessions(ctx).opened();
  });
  pi.on("resources_discover", () => ({
    skillPaths: [join(HOME, "resources", "skills")],
    promptPaths: [join(HOME, "resources", "prompts")],
  }));

  registerTools(pi, sessions, [...graphTools, ...hintTools]);
  registerCommands(pi, sessions);
  registerBrief(pi, sessions);
  registerStrict(pi, sessions);
  registerSearch(pi, sessions);
  registerEdits(pi, sessions);
  registerFolders(pi, sessions);
}

/** Two copies would clash and keep Pi from starting, so a later one stands down. */
function claimFirstPlace(pi: ExtensionAPI): boolean {
  const channel = "freshgraph:copies";
  const homes: string[] = [];
  pi.events.emit(channel, homes);
  if (homes.some((home) => home !== HOME)) return false;
  const leave = pi.events.on(channel, (asked) => {
    if (Array.isArray(asked)) asked.push(HOME);
  });
  pi.on("session_shutdown", leave);
  return true;
}
