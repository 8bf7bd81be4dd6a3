// What the model has been told on this branch of the session.
//
// Each thing that we tell it carries a checkpoint under `details.freshgraph`, so the state is
// whatever the entries of the branch add up to.

import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";

const FORMAT = 1;

export interface Checkpoint {
  revision?: string;
  /** Files that search results have had graph context for. */
  annotated?: string[];
  /** The digest of each folder's hint pair. The root is "". */
  hints?: Record<string, string>;
  /** Notes that are given again once compaction has dropped them. */
  told?: string[];
  /** Notes that are given once in a session. */
  said?: string[];
}

export class State {
  revision = "";
  readonly annotated = new Set<string>();
  readonly hints = new Map<string, string>();
  readonly told = new Set<string>();
  readonly said = new Set<string>();

  /** Takes a checkpoint in, and returns `details` with it added. */
  record(checkpoint: Checkpoint, details?: unknown): object {
    this.apply(checkpoint);
    const whole = merged(checkpointIn(details), checkpoint);
    return { ...(details as object), freshgraph: { version: FORMAT, ...whole } };
  }

  rebuild(ctx: ExtensionContext): void {
    this.revision = "";
    for (const part of [this.annotated, this.hints, this.told, this.said]) part.clear();
    const inContext = new Set(ctx.sessionManager.buildContextEntries().map((entry) => entry.id));
    for (const entry of ctx.sessionManager.getBranch()) {
      const checkpoint = checkpointOf(entry);
      this.apply(inContext.has(entry.id) ? checkpoint : { said: checkpoint.said });
    }
  }

  private apply({ revision, annotated = [], hints = {}, told = [], said = [] }: Checkpoint): void {
    this.revision = revision || this.revision;
    for (const path of annotated) this.annotated.add(path);
    for (const [folder, digest] of Object.entries(hints)) this.hints.set(folder, digest);
    for (const note of told) this.told.add(note);
    for (const note of said) this.said.add(note);
  }
}

export function merged(first: Checkpoint, second: Checkpoint): Checkpoint {
  const both = (key: "annotated" | "told" | "said") => [
    ...(first[key] ?? []),
    ...(second[key] ?? []),
  ];
  return {
    revision: second.revision || first.revision,
    annotated: both("annotated"),
    hints: { ...first.hints, ...second.hints },
    told: both("told"),
    said: both("said"),
  };
}

function checkpointOf(entry: SessionEntry): Checkpoint {
  const holder = entry.type === "message" ? entry.message : entry;
  return checkpointIn("details" in holder ? holder.details : undefined);
}

function checkpointIn(details: unknown): Checkpoint {
  const stored = (details as { freshgraph?: Checkpoint & { version: number } })?.freshgraph;
  return stored?.version === FORMAT ? stored : {};
}
