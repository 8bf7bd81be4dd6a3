// The heartbeat: `activity.json` in the store says which of our tools run, and for how long.

import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const BEAT_MS = 1000;

export class Activity {
  private folder?: string;
  private timer?: NodeJS.Timeout;
  private closed = false;
  private readonly running = new Set<{ name: string; since: number }>();

  async during<T>(store: string, name: string, work: () => Promise<T>): Promise<T> {
    const tool = { name, since: performance.now() };
    this.folder = store;
    this.running.add(tool);
    this.beat();
    try {
      return await work();
    } finally {
      this.running.delete(tool);
      this.beat();
    }
  }

  close(): void {
    clearTimeout(this.timer);
    if (!this.closed) this.write("closed", []);
    this.closed = true;
  }

  private beat(): void {
    clearTimeout(this.timer);
    if (this.closed) return;
    const tools = [...this.running].map(({ name, since }) => ({
      name,
      elapsedMs: Math.round(performance.now() - since),
    }));
    this.write(tools.length ? "running" : "idle", tools);
    if (tools.length) this.timer = setTimeout(() => this.beat(), BEAT_MS).unref();
  }

  private write(state: "running" | "idle" | "closed", tools: object[]): void {
    if (!this.folder) return;
    const { pid } = process;
    const record = { version: 1, pid, state, updated: new Date().toISOString(), tools };
    const temporary = join(this.folder, `.activity.json.${pid}.tmp`);
    try {
      mkdirSync(this.folder, { recursive: true });
      writeFileSync(temporary, `${JSON.stringify(record)}\n`);
      renameSync(temporary, join(this.folder, "activity.json"));
    } catch {
      // A read-only store must not fail the tool.
    }
  }
}
