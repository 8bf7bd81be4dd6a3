// The results that we read. freshgraph's operations/agent.py and core.py define them.

import type { Checkpoint } from "./state.ts";

export type Mode = "off" | "advisory" | "strong" | "strict";
export type Permission = "build" | "add" | "model" | "watch";

export interface Settings {
  backend: "auto" | "cli";
  augment: boolean;
  augment_source: "graphify" | "gitnexus";
  augment_timeout_ms: number;
  nudge: boolean;
  check_after_edit: boolean;
  refresh_after_edit: boolean;
  auto_watch: boolean;
  allow: Permission[];
}

export interface Opening {
  root: string;
  store: string;
  graph: boolean;
  local_hints: boolean;
  mode: Mode;
  settings: Settings;
  settings_file: string;
  companions: Companions;
  warnings: string[];
}

export interface Companions {
  gitnexus: boolean;
  agy: boolean;
}

export interface GraphStatus {
  graph: boolean;
  revision: string;
  /** The revision in words for the model, or the mend if there is no graph. */
  note: string;
}

/** Words for the model, and the record that it has had them. */
export interface Note {
  note: string;
  checkpoint: Checkpoint;
}

export interface Brief extends Note {
  mode: Mode;
  graph: boolean;
  /** The parts of the note that the user should see too. */
  suggestions: string[];
  warnings: string[];
}

export interface EditCheck {
  changed: boolean;
  note: string;
  /** The state of the working tree, to pass back after the next edit. */
  mark: string;
}

export interface Synced {
  revision: string;
  nodes: number;
  edges: number;
}
