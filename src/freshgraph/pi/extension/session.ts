// Everything that lives from `session_start` to `session_shutdown`.

import {
  type ExtensionAPI,
  type ExtensionContext,
  getAgentDir,
} from "@earendil-works/pi-coding-agent";
import { Activity } from "./activity.ts";
import { type Answer, type CallOptions, Coordinator, Refusal } from "./backend/coordinator.ts";
import { type Json, messageOf } from "./backend/wire.ts";
import type { Companions, GraphStatus, Mode, Opening, Synced } from "./operations.ts";
import { State } from "./state.ts";
import { Watcher } from "./watcher.ts";

const OPEN_MS = 30_000;

export type Sessions = (ctx: ExtensionContext) => Session;

export class Session {
  readonly state = new State();
  readonly activity = new Activity();
  readonly coordinator: Coordinator;
  readonly watcher: Watcher;
  /** What freshgraph said of this project. Until it has, every layer is silent. */
  opening?: Opening;
  mode: Mode = "off";
  hasGraph = false;
  hasLocalHints = false;
  /** The user's last prompt, which decides the hint pairs that the model gets. */
  prompt = "";
  closed = false;
  private attempt: Promise<Opening>;
  private dialogs = Promise.resolve(true);
  private published = "";
  private readonly warned = new Set<string>();

  constructor(
    private readonly pi: ExtensionAPI,
    private readonly ctx: ExtensionContext,
    home: string,
    private readonly onOpen: (found: Companions) => void,
  ) {
    this.coordinator = new Coordinator(home, ctx.cwd);
    this.watcher = new Watcher(
      this.coordinator,
      (synced) => this.refreshed(synced, "watch"),
      (message) => this.warn(message),
    );
    this.attempt = this.open();
    void this.opened();
  }

  /** Which settings files apply. Every operation that reads them takes this. */
  get scope(): Json {
    return { agent_folder: getAgentDir(), trusted: this.ctx.isProjectTrusted() };
  }

  /** For layers: nothing if freshgraph cannot be used here. */
  opened(): Promise<Opening | undefined> {
    return this.attempt.catch(() => undefined);
  }

  /** For tools and commands: tries again, since the user may have mended it, or throws the mend. */
  require(): Promise<Opening> {
    this.attempt = this.attempt.catch(() => this.open());
    return this.attempt;
  }

  call<T = Json>(operation: string, args: Json, options: CallOptions): Promise<Answer<T>> {
    return this.coordinator.call<T>(operation, args, options);
  }

  /** Whether there is a graph, and of which revision. Never builds. */
  async graphStatus(options: CallOptions): Promise<GraphStatus> {
    const { data } = await this.call<GraphStatus>(
      "agent_standing",
      { revision: this.state.revision },
      options,
    );
    this.hasGraph = data.graph;
    return data;
  }

  refreshed({ revision, nodes, edges }: Synced, cause: "build" | "edit" | "watch"): void {
    this.hasGraph = true;
    if (revision === this.published) return;
    this.published = revision;
    this.emit("refreshed", { cause, revision, nodes, edges });
  }

  emit(event: "refreshed" | "result" | "lessons", data: Json): void {
    if (this.closed) return;
    this.pi.events.emit(`freshgraph:${event}`, { version: 1, root: this.opening?.root, ...data });
  }

  /** Pi shows one dialog at a time, and tools run side by side. */
  inTurn(dialog: () => Promise<boolean>): Promise<boolean> {
    this.dialogs = this.dialogs.then(dialog, dialog);
    return this.dialogs;
  }

  /** Tells the user, once. */
  warn(message: string): void {
    if (this.closed || this.warned.has(message)) return;
    this.warned.add(message);
    tell(this.ctx, `freshgraph: ${message}`, "warning");
  }

  async close(): Promise<void> {
    this.closed = true;
    this.activity.close();
    await this.coordinator.close();
  }

  private async open(): Promise<Opening> {
    try {
      const options = { hurry: true, timeoutMs: OPEN_MS };
      const { data } = await this.call<Opening>("agent_open", this.scope, options);
      if (!this.closed) this.adopt(data);
      return data;
    } catch (error) {
      // A refusal means that this is no repository, which is nothing to warn of.
      if (!(error instanceof Refusal)) this.warn(messageOf(error));
      throw error;
    }
  }

  private adopt(opening: Opening): void {
    this.opening = opening;
    this.mode = opening.mode;
    this.hasGraph = opening.graph;
    this.hasLocalHints = opening.local_hints;
    this.coordinator.useServer = opening.settings.backend === "auto";
    for (const warning of opening.warnings) this.warn(warning);
    this.onOpen(opening.companions);
    if (opening.settings.auto_watch && opening.graph) {
      this.watcher.start().catch((error) => this.warn(messageOf(error)));
    }
  }
}

/** Words for the user alone. With no UI, Pi would drop them. */
export function tell(ctx: ExtensionContext, text: string, level: "info" | "warning" | "error") {
  if (ctx.hasUI) ctx.ui.notify(text, level);
  else process.stderr.write(`${text}\n`);
}
