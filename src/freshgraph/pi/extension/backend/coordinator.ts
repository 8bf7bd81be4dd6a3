// The one way to freshgraph: the server while it lives, and the one-shot command when it does not.

import { Child, type Listeners } from "./child.ts";
import { type Command, locate } from "./locate.ts";
import { OneShot } from "./oneshot.ts";
import { Server } from "./server.ts";
import { BackendDown, Cancelled, type Json, type Reply, type Request } from "./wire.ts";

/** The freshgraph release that these files belong to. Later releases fit too. */
export const RELEASE = "0.2";
const MOST_DEATHS_IN_A_ROW = 3;

export interface CallOptions {
  signal?: AbortSignal;
  onProgress?: Request["onProgress"];
  timeoutMs?: number;
  /** Do not wait for a server to start. */
  hurry?: boolean;
  /** It costs money or adds something, so a second try is for the caller to decide. */
  once?: boolean;
}

export interface Answer<T = Json> {
  text: string;
  data: T;
}

/** freshgraph answered, and the answer is an error with its mend. */
export class Refusal extends Error {}

export class Coordinator {
  useServer = true;
  private server?: Server;
  private deaths = 0;
  private readonly children = new Set<Child>();
  private readonly closing = new AbortController();

  constructor(
    private readonly home: string,
    private readonly cwd: string,
  ) {}

  async call<T = Json>(operation: string, args: Json, options: CallOptions): Promise<Answer<T>> {
    const { onProgress, timeoutMs } = options;
    const limit = timeoutMs === undefined ? undefined : AbortSignal.timeout(timeoutMs);
    const signal = AbortSignal.any([this.closing.signal, options.signal, limit].filter((s) => !!s));
    const request = { operation, args, signal, onProgress };
    const command = locate(this.home);
    try {
      const served = await this.viaServer(request, options);
      return read(command, served ?? (await this.viaOneShot(command, request)));
    } catch (error) {
      if (!(error instanceof BackendDown || limit?.aborted)) throw error;
      const why = error instanceof BackendDown ? error.message : `not within ${timeoutMs} ms`;
      throw new Error(
        `${command.join(" ")} gave no answer (${why}). ` +
          "Try again; if that fails, run `freshgraph diagnose` in a terminal.",
      );
    }
  }

  /** The server, started if there is none. Nothing when it is turned off or keeps dying. */
  warm(): Server | undefined {
    if (this.server?.state === "gone") {
      this.server = undefined;
      this.deaths += 1;
    }
    if (!this.useServer || this.deaths >= MOST_DEATHS_IN_A_ROW || this.closing.signal.aborted) {
      return undefined;
    }
    this.server ??= new Server(locate(this.home), this.cwd);
    return this.server;
  }

  /** A freshgraph command that runs until it is ended. */
  start(args: string[], listeners: Listeners): Child {
    if (this.closing.signal.aborted) throw new Cancelled();
    return this.adopt(new Child([...locate(this.home), ...args], this.cwd, listeners));
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.all([this.server?.stop(), ...[...this.children].map((child) => child.end())]);
  }

  private async viaServer(request: Request, options: CallOptions): Promise<Reply | undefined> {
    const server = options.hurry ? this.server : this.warm();
    if (!options.hurry) await server?.settled(request.signal);
    if (server?.state !== "ready" || request.signal.aborted) return undefined;
    try {
      const reply = await server.call(request);
      this.deaths = 0;
      return reply;
    } catch (error) {
      if (error instanceof BackendDown && !options.once) return undefined;
      throw error;
    }
  }

  private viaOneShot(command: Command, request: Request): Promise<Reply> {
    if (request.signal.aborted) throw new Cancelled();
    const shot = new OneShot(command, this.cwd, request);
    this.adopt(shot.child);
    return shot.result();
  }

  private adopt(child: Child): Child {
    this.children.add(child);
    void child.gone.then(() => this.children.delete(child));
    return child;
  }
}

function read<T>(command: Command, reply: Reply): Answer<T> {
  const release = reply._meta?.["freshgraph/release"] ?? "0";
  if (release.localeCompare(RELEASE, "en", { numeric: true }) < 0) {
    throw new Error(
      `This extension needs freshgraph ${RELEASE} or later, but ${command[0]} is older. ` +
        "Upgrade it, or run its `freshgraph pi install`, then /reload.",
    );
  }
  const text = reply.content.map((part) => part.text ?? "").join("\n");
  if (reply.isError) throw new Refusal(text);
  return { text, data: reply.structuredContent as T };
}
