// Another extension: it reports freshgraph's events, and moves through the session's tree.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

export default function probe(pi: ExtensionAPI): void {
  let ui: ExtensionContext["ui"] | undefined;
  pi.on("session_start", (_event, ctx) => {
    ui = ctx.ui;
  });
  for (const name of ["refreshed", "result", "lessons"]) {
    pi.events.on(`freshgraph:${name}`, (data) => ui?.setStatus(name, JSON.stringify(data)));
  }
  pi.registerCommand("go-to", {
    handler: async (id, ctx) => {
      await ctx.navigateTree(id);
    },
  });
  pi.registerCommand("load-again", { handler: (_args, ctx) => ctx.reload() });
}
