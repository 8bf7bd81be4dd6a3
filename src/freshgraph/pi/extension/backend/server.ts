// The persistent backend: a small MCP client for one `freshgraph mcp` child.

import { Child, parseLine } from "./child.ts";
import type { Command } from "./locate.ts";
import { BackendDown, type Json, type Reply, type Request, unlessCancelled } from "./wire.ts";

const START_MS = 60_000;
const TIDY_MS = 1000;

interface Message {
  id: number;
  method: string;
  params: { progressToken?: number; message?: string };
  result: Reply;
  error: { message?: string };
}

interface Pending {
  resolve(reply: Reply): void;
  reject(error: Error): void;
  onProgress?: Request["onProgress"];
}

export class Server {
  state: "starting" | "ready" | "gone" = "starting";
  private readonly child: Child;
  private readonly started: Promise<void>;
  private readonly pending = new Map<number, Pending>();
  private lastId = 0;

  constructor(command: Command, cwd: string) {
    this.child = new Child([...command, "mcp", "--all", "--full-json"], cwd, {
      out: (line) => this.hear(line),
    });
    void this.child.gone.then((words) => {
      this.state = "gone";
      for (const { reject } of this.pending.values()) reject(new BackendDown(words));
    });
    this.started = this.initialize();
  }

  /** Resolves when it is ready or gone. */
  settled(signal: AbortSignal): Promise<void> {
    return unlessCancelled(this.started, signal);
  }

  async call({ operation, args, signal, onProgress }: Request): Promise<Reply> {
    const id = ++this.lastId;
    const params = { name: operation, arguments: args, _meta: { progressToken: id } };
    try {
      return await unlessCancelled(this.request(id, "tools/call", params, onProgress), signal);
    } finally {
      if (this.pending.delete(id) && signal.aborted) {
        this.send({ method: "notifications/cancelled", params: { requestId: id } });
      }
    }
  }

  /** Lets it tidy up, as MCP asks: its input closes first, and a signal follows if need be. */
  async stop(): Promise<void> {
    this.child.closeInput();
    const timer = setTimeout(() => void this.child.end(), this.state === "ready" ? TIDY_MS : 0);
    await this.child.gone;
    clearTimeout(timer);
  }

  private async initialize(): Promise<void> {
    const timer = setTimeout(() => void this.child.end(), START_MS);
    try {
      await this.request(0, "initialize", {
        protocolVersion: "2025-06-18",
        capabilities: {},
        clientInfo: { name: "freshgraph-pi", version: "1" },
      });
      this.send({ method: "notifications/initialized" });
      this.state = "ready";
    } catch {
      await this.child.end(); // the coordinator finds it gone, and falls back
    } finally {
      clearTimeout(timer);
    }
  }

  private request(id: number, method: string, params: Json, onProgress?: Pending["onProgress"]) {
    return new Promise<Reply>((resolve, reject) => {
      this.pending.set(id, { resolve, reject, onProgress });
      this.send({ id, method, params });
    });
  }

  private send(message: Json): void {
    this.child.write({ jsonrpc: "2.0", ...message });
  }

  private hear(line: string): void {
    const { id = -1, method, params, result, error } = parseLine<Message>(line) ?? {};
    if (method === "notifications/progress" && params?.message) {
      this.pending.get(params.progressToken ?? -1)?.onProgress?.(params.message);
    } else if (!method) {
      const waiting = this.pending.get(id);
      this.pending.delete(id);
      if (result) waiting?.resolve(result);
      else waiting?.reject(new BackendDown(error?.message));
    }
  }
}
