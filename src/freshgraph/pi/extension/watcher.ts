// `freshgraph watch` as a child of this session.

import { type Child, parseLine } from "./backend/child.ts";
import type { Coordinator } from "./backend/coordinator.ts";
import type { Synced } from "./operations.ts";

interface Line extends Synced {
  event: "refreshed" | "failed";
  error: string;
}

export class Watcher {
  private child?: Child;

  constructor(
    private readonly coordinator: Coordinator,
    private readonly onRefresh: (synced: Synced) => void,
    private readonly onFault: (message: string) => void,
  ) {}

  get running(): boolean {
    return this.child !== undefined;
  }

  /** Resolves once it listens. */
  start(): Promise<void> {
    if (this.child) return Promise.resolve();
    return new Promise((resolve, reject) => {
      let listening = false;
      const out = (text: string) => {
        const line = parseLine<Line>(text);
        if (!line?.event) return;
        listening = true;
        resolve();
        if (line.event === "refreshed") this.onRefresh(line as Line);
        else this.onFault(`A refresh failed. ${line.error}`);
      };
      const args = ["watch", "--json", "--parent", `${process.pid}`];
      const child = this.coordinator.start(args, { out });
      this.child = child;
      void child.gone.then((words) => {
        const message = `The watcher stopped (${words}). /graphify-watch starts it again.`;
        reject(new Error(message));
        if (this.child !== child) return;
        this.child = undefined;
        if (listening) this.onFault(message);
      });
    });
  }

  async stop(): Promise<void> {
    const { child } = this;
    this.child = undefined;
    await child?.end();
  }
}
