import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Answer, consult } from "./gate.ts";

async function send(event: object, ctx: ExtensionContext): Promise<Answer> {
  const { cwd, hasUI, mode, sessionManager } = ctx;
  const session = {
    sessionId: sessionManager.getSessionId(),
    sessionFile: sessionManager.getSessionFile(),
  };
  const answer = await consult(event, { event, ctx: { cwd, hasUI, mode, ...session } });
  if (answer.message && hasUI) ctx.ui.notify(answer.message, "warning");
  return answer;
}

export default function termaxa(pi: ExtensionAPI): void {
  pi.on("tool_call", async (event, ctx) => {
    const { decision, reason = "" } = await send(event, ctx);
    if (decision === undefined) return undefined;
    if (decision === "ask" && (await ctx.ui.confirm("Let this run?", reason))) return undefined;
    return { block: true, reason };
  });

  pi.on("tool_result", async (event, ctx) => {
    const { context } = await send(event, ctx);
    if (!context) return undefined;
    const { content, structuredContent } = event;
    return { content: [...content, { type: "text", text: context }], structuredContent };
  });

  /** Reports an event that cannot be refused, and gives the model what the gate says of it. */
  async function brief(event: object, ctx: ExtensionContext): Promise<void> {
    const { context } = await send(event, ctx);
    if (!context) return;
    const message = { customType: "termaxa", content: context, display: false };
    pi.sendMessage(message, { deliverAs: "nextTurn" });
  }

  pi.on("session_start", brief);

  pi.on("input", ({ type, text, source }, ctx) => brief({ type, text, source }, ctx));

  pi.on("agent_end", async ({ type }, ctx) => {
    await send({ type }, ctx);
  });

  pi.on("session_shutdown", async (event, ctx) => {
    await send(event, ctx);
  });
}
