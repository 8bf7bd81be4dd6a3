// Adding our words to the result of one of Pi's own tools.

import type { ToolResultEvent } from "@earendil-works/pi-coding-agent";

export function appended(event: ToolResultEvent, note: string) {
  // Pi drops the structured content of a result whose content is replaced without it.
  const { content, structuredContent } = event;
  return { content: [...content, { type: "text" as const, text: `\n${note}` }], structuredContent };
}
