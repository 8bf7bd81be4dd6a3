// The one-shot backend: one `freshgraph call` for each request.

import { Child, parseLine } from "./child.ts";
import type { Command } from "./locate.ts";
import { BackendDown, type Reply, type Request, unlessCancelled } from "./wire.ts";

export class OneShot {
  readonly child: Child;
  private readonly signal: AbortSignal;
  private reply?: Reply;

  constructor(command: Command, cwd: string, { operation, args, signal, onProgress }: Request) {
    this.signal = signal;
    const out = (line: string) => {
      const value = parseLine<Reply>(line);
      if (Array.isArray(value?.content)) this.reply = { ...value, content: value.content };
    };
    this.child = new Child([...command, "call", "--full-json", operation], cwd, {
      out,
      err: onProgress,
    });
    this.child.write(args);
    this.child.closeInput();
  }

  async result(): Promise<Reply> {
    try {
      const words = await unlessCancelled(this.child.gone, this.signal);
      if (!this.reply) throw new BackendDown(words);
      return this.reply;
    } finally {
      void this.child.end();
    }
  }
}
