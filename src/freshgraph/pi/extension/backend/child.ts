// A child process that speaks in lines, and that ends together with all that it started.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Readable } from "node:stream";
import type { Command } from "./locate.ts";

const MOST_LINE_CHARACTERS = 16 * 1024 * 1024;
const GRACE_MS = 3000;
const DRAIN_MS = 500;
const WINDOWS = process.platform === "win32";

export interface Listeners {
  out(line: string): void;
  err?(line: string): void;
}

export class Child {
  /** Resolves with its last words once it is gone. Never rejects. */
  readonly gone: Promise<string>;
  private readonly process: ChildProcessWithoutNullStreams;
  private lastWords = "";
  private flooded = false;
  private running = true;

  constructor([program, ...args]: Command, cwd: string, listeners: Listeners) {
    this.process = spawn(program, args, { cwd, detached: !WINDOWS, windowsHide: true });
    const { stdin, stdout, stderr } = this.process;
    stdin.on("error", () => {}); // `gone` tells of its death
    this.readLines(stdout, listeners.out);
    this.readLines(stderr, (line) => {
      this.lastWords = line.slice(0, 500);
      listeners.err?.(line);
    });
    this.gone = new Promise((resolve) => {
      const finish = (how: string) => {
        this.running = false;
        // Once we cut it off, its last words are only about the broken pipe.
        resolve(this.flooded ? "it wrote too much" : this.lastWords || how);
      };
      this.process.on("error", (error) => finish(error.message));
      this.process.on("close", (code, signal) => finish(signal ?? `exit code ${code}`));
      // A grandchild may keep the pipes open.
      this.process.on("exit", () => {
        this.signal("SIGKILL");
        setTimeout(() => [stdout.destroy(), stderr.destroy()], DRAIN_MS).unref();
      });
    });
  }

  write(value: unknown): void {
    this.process.stdin.write(`${JSON.stringify(value)}\n`);
  }

  closeInput(): void {
    this.process.stdin.end();
  }

  /** Asks first, because freshgraph has children of its own to end. */
  async end(): Promise<void> {
    this.signal("SIGTERM");
    const timer = setTimeout(() => this.signal("SIGKILL"), GRACE_MS);
    await this.gone;
    clearTimeout(timer);
  }

  private signal(name: NodeJS.Signals): void {
    const { pid, exitCode } = this.process;
    if (!this.running || pid === undefined) return;
    if (WINDOWS) {
      if (exitCode !== null) return;
      const taskkill = `${process.env.SystemRoot}\\System32\\taskkill.exe`;
      spawn(taskkill, ["/T", "/F", "/PID", `${pid}`]).on("error", () => this.process.kill());
      return;
    }
    try {
      process.kill(-pid, name);
    } catch {
      // The group is empty already.
    }
  }

  private readLines(stream: Readable, listener: (line: string) => void): void {
    let rest = "";
    const tell = (line: string) => line.trim() && listener(line.trim());
    stream.setEncoding("utf8");
    stream.on("end", () => tell(rest));
    stream.on("data", (chunk: string) => {
      const lines = chunk.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      lines.forEach(tell);
      if (rest.length > MOST_LINE_CHARACTERS) {
        this.flooded = true;
        stream.destroy();
        void this.end();
      }
    });
  }
}

/** The object on a line, if it holds one. */
export function parseLine<T extends object>(line: string): Partial<T> | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return value && typeof value === "object" ? value : undefined;
  } catch {
    return undefined;
  }
}
