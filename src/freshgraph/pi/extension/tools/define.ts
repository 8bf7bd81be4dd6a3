// What all our tools share: the heartbeat, progress, the checkpoint and errors as exceptions.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { type Static, type TObject, type TProperties, Type } from "typebox";
import { Job, type Outcome } from "../job.ts";
import type { Session, Sessions } from "../session.ts";

export interface Tool<Params = never> {
  name: string;
  description: string;
  parameters: TObject;
  run(job: Job, params: Params): Promise<Outcome>;
}

/** Descriptions cost tokens on every turn: keep them short. */
export function tool<P extends TProperties>(
  name: string,
  description: string,
  properties: P,
  run: (job: Job, params: Static<TObject<P>>) => Promise<Outcome>,
): Tool<Static<TObject<P>>> {
  const parameters = Type.Object(properties, { additionalProperties: false });
  return { name, description, parameters, run };
}

export const text = (description?: string) => Type.String({ description });
export const maybe = (description?: string) => Type.Optional(text(description));
export const flag = (description?: string) => Type.Optional(Type.Boolean({ description }));
export const integer = (description?: string) => Type.Optional(Type.Integer({ description }));
export const list = (description?: string) =>
  Type.Optional(Type.Array(Type.String(), { description }));
export const choice = <T extends string>(...values: T[]) =>
  Type.Optional(Type.Unsafe<T>({ type: "string", enum: values }));

export function registerTools(pi: ExtensionAPI, sessions: Sessions, tools: Tool[]): void {
  for (const { name, description, parameters, run } of tools) {
    pi.registerTool({
      name,
      label: name,
      description,
      parameters,
      async execute(_id, params, signal, onUpdate, ctx) {
        const session = sessions(ctx);
        const opening = await session.require();
        const onProgress = (text: string) =>
          onUpdate?.({ content: [{ type: "text", text }], details: {} });
        const job = new Job(session, opening, ctx, { signal, onProgress }, false);
        const work = () => run(job, params as never);
        const outcome = await session.activity.during(opening.store, name, work);
        const { text, details } = delivered(session, outcome);
        return { content: [{ type: "text", text }], details };
      },
    });
  }
}

export function delivered({ state }: Session, { text, data, extra }: Outcome) {
  const details = state.record(extra?.checkpoint ?? {}, { result: data });
  return { text: extra?.note ? `${text}\n\n${extra.note}` : text, details };
}
