// What both backends take and give.

export type Json = Record<string, unknown>;

export interface Request {
  operation: string;
  args: Json;
  signal: AbortSignal;
  onProgress?: (message: string) => void;
}

/** MCP's result of a tool call, which `freshgraph call` prints too. */
export interface Reply {
  content: { text?: string }[];
  structuredContent?: Json;
  isError?: boolean;
  _meta?: { "freshgraph/release"?: string };
}

/** The backend gave no answer. The other one may. */
export class BackendDown extends Error {}

export class Cancelled extends Error {
  constructor() {
    super("Cancelled.");
  }
}

/** Waits for a promise, but not past a signal. */
export function unlessCancelled<T>(promise: Promise<T>, signal?: AbortSignal): Promise<T> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const cancel = () => reject(new Cancelled());
    if (signal.aborted) cancel();
    signal.addEventListener("abort", cancel, { once: true });
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", cancel));
  });
}

/** freshgraph takes no NUL, which `grep -Z` and `find -print0` put after each name. */
export function clean(text: string): string {
  return text.replaceAll("\0", "\n").toWellFormed();
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
