// One use of a tool or command.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Answer, CallOptions } from "./backend/coordinator.ts";
import type { Json } from "./backend/wire.ts";
import type { Note, Opening, Permission, Synced } from "./operations.ts";
import type { Session } from "./session.ts";

/** What a job gives the model: the answer, and perhaps a note that has become due. */
export interface Outcome extends Answer {
  extra?: Note;
}

export class Job {
  constructor(
    readonly session: Session,
    readonly opening: Opening,
    readonly ctx: ExtensionContext,
    readonly options: CallOptions,
    /** The user typed it, which is their permission. */
    private readonly typed: boolean,
  ) {}

  call<T = Json>(operation: string, args: Json = {}, more: CallOptions = {}): Promise<Answer<T>> {
    return this.session.call<T>(operation, args, { ...this.options, ...more });
  }

  /** An operation that reads the graph. With none, it would start a full build unasked. */
  async read(operation: string, args: Json = {}, more: CallOptions = {}): Promise<Outcome> {
    const { session } = this;
    const { graph, revision, note } = await session.graphStatus(this.options);
    if (!graph) throw new Error(note);
    const answer = await this.call(operation, args, more);
    // A call that ran beside this one may have brought the note.
    const news = revision !== session.state.revision && session.mode !== "off";
    return { ...answer, extra: { note: news ? note : "", checkpoint: { revision } } };
  }

  async build(): Promise<Answer> {
    await this.permitBuild();
    const answer = await this.call<Synced & Json>("sync");
    this.session.refreshed(answer.data, "build");
    return answer;
  }

  /** Only the first build reads the whole repository. */
  async permitBuild(): Promise<void> {
    if ((await this.session.graphStatus(this.options)).graph) return;
    await this.permit("build", `Build the code graph of ${this.opening.root}?`);
  }

  async permit(permission: Permission, question: string): Promise<void> {
    if (this.typed || this.opening.settings.allow.includes(permission)) return;
    if (!this.ctx.hasUI) {
      throw new Error(
        "This needs the user's permission, and there is no way to ask. They can add " +
          `"${permission}" to "allow" in ${this.opening.settings_file}.`,
      );
    }
    const { signal } = this.options;
    if (
      !(await this.session.inTurn(() => this.ctx.ui.confirm("freshgraph", question, { signal })))
    ) {
      throw new Error("The user said no. Do not try another way.");
    }
  }
}

/** Text of the model's choosing, fit to show in a question. */
export function quoted(text: string): string {
  const escaped = (character: string) => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  return `"${text.replace(/[\p{C}\p{Zl}\p{Zp}"]/gu, escaped)}"`;
}

/** Some models put an @ before a path. Pi's own tools drop it too. */
export function plainPath(path: string): string {
  return path.replace(/^@/, "");
}
