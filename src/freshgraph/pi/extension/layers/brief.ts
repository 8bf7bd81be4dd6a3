// What the model is told before a prompt: hints, and the graph's revision.
//
// All that can change goes into a stored message at the end of the conversation, so the prefix
// that the provider has cached stays as it is.

import type {
  BeforeAgentStartEvent,
  ExtensionAPI,
  ExtensionContext,
} from "@earendil-works/pi-coding-agent";
import { clean, messageOf, unlessCancelled } from "../backend/wire.ts";
import type { Brief, Note } from "../operations.ts";
import type { Session, Sessions } from "../session.ts";
import { merged } from "../state.ts";

const BRIEF_MS = 15_000;
const UPDATE_MS = 5_000;
const PROMPT_CHARACTERS = 20_000;
const GUIDE =
  "This repository has a code graph that is always current. Prefer graphify_query, " +
  "graphify_explain and graphify_path to broad searches, and graphify_affected to guessing " +
  "what a change touches or which tests to run. To search text, use rg or git grep: grep -r " +
  "also reads generated files.";

export function registerBrief(pi: ExtensionAPI, sessions: Sessions): void {
  pi.on("before_agent_start", async (event, ctx) => {
    const session = sessions(ctx);
    await session.opened();
    if ("prompt" in event) session.prompt = clean(event.prompt.slice(0, PROMPT_CHARACTERS));
    await updateHintsWithoutGraph(session);
    const message = await briefing(session, ctx);
    const guided = session.state.said.has("guide");
    return { message, systemPrompt: guided ? withGuide(event) : undefined };
  });

  pi.on("session_compact", async (event, ctx) => {
    const session = sessions(ctx);
    session.state.rebuild(ctx);
    // With no request to come, a message would cause one. The next prompt brings the hints then.
    if (ctx.isIdle() || !(event.willRetry || lastRole(ctx) === "toolResult")) return;
    const message = await briefing(session, ctx);
    if (message) pi.sendMessage(message, { deliverAs: "steer" });
  });
}

/** With no graph there are no refreshes, so nothing else has followed the user's edits. */
async function updateHintsWithoutGraph(session: Session): Promise<void> {
  if (session.hasGraph || !session.hasLocalHints || session.mode === "off") return;
  const update = session.call("agent_hints", {}, { hurry: true });
  // A slow update goes on in the background.
  await unlessCancelled(update, AbortSignal.timeout(UPDATE_MS)).catch(() =>
    session.warn("The hints were not updated in time. `freshgraph hints validate` checks them."),
  );
}

/**
 * Whatever is due and not yet in the model's context, for the prompt or else for a folder that the
 * agent works in. The caller records the checkpoint.
 */
export async function due(session: Session, ctx: ExtensionContext, folder?: string) {
  const { state } = session;
  const args = {
    ...session.scope,
    ...(folder ? { folder } : { prompt: session.prompt }),
    window: ctx.model?.contextWindow || null,
    revision: state.revision,
    hints: Object.fromEntries(state.hints),
    notes: [...state.told, ...state.said],
  };
  const options = { hurry: true, timeoutMs: BRIEF_MS };
  const { data } = await session.call<Brief>("agent_brief", args, options);
  session.mode = data.mode;
  session.hasGraph = data.graph;
  for (const warning of data.warnings) session.warn(warning);
  return data;
}

function joined(first: Note, second: Note): Note {
  const note = [first.note, second.note].filter(Boolean).join("\n\n");
  return { note, checkpoint: merged(first.checkpoint, second.checkpoint) };
}

async function briefing(session: Session, ctx: ExtensionContext) {
  if (!session.opening) return undefined;
  try {
    const brief = await due(session, ctx);
    if (session.hasGraph) session.coordinator.warm(); // while the model thinks
    const { note, checkpoint } = joined(guide(session, ctx), brief);
    if (!note) return undefined;
    // Hint pairs would flood the screen, so a suggestion beside them is shown on its own.
    const short = Object.keys(checkpoint.hints ?? {}).length === 0;
    for (const suggestion of short ? [] : brief.suggestions) session.warn(suggestion);
    const display = short && brief.suggestions.length > 0;
    const details = session.state.record(checkpoint);
    return { customType: "freshgraph", content: note, display, details };
  } catch (error) {
    session.warn(messageOf(error));
    return undefined;
  }
}

/** The guide belongs in the system prompt, but once the model has answered that is cached. */
function guide({ state, mode, hasGraph }: Session, ctx: ExtensionContext): Note {
  if (!hasGraph || mode === "off" || state.said.has("guide") || state.told.has("guide")) {
    return { note: "", checkpoint: {} };
  }
  const answered = messages(ctx).some((message) => message.role === "assistant");
  if (answered) return { note: GUIDE, checkpoint: { told: ["guide"] } };
  return { note: "", checkpoint: { said: ["guide"] } };
}

/** A section leaves room for other extensions. Old Pi has none, and takes the whole prompt. */
function withGuide(event: BeforeAgentStartEvent): string | undefined {
  const sections = event.systemPromptOptions?.sections;
  if (!sections) return `${event.systemPrompt}\n\n${GUIDE}`;
  sections.freshgraph = GUIDE;
  return undefined;
}

function lastRole(ctx: ExtensionContext): string | undefined {
  return messages(ctx).at(-1)?.role;
}

export function messages(ctx: ExtensionContext) {
  const branch = ctx.sessionManager.getBranch();
  return branch.flatMap((entry) => (entry.type === "message" ? [entry.message] : []));
}
