import type { Plugin } from "@opencode-ai/plugin";
import { type Answer, consult } from "./gate.ts";

type Payload = { event: object } | { input: object; output: object };

export const Termaxa: Plugin = async ({ client, directory, worktree }) => {
  /** What the gate said at the start of each session. */
  const briefings = new Map<string, Promise<Answer>>();
  /** What the gate said at each session's latest prompt. */
  const news = new Map<string, Answer>();
  /** For each subagent's session, the one that the user started. */
  const roots = new Map<string, string>();

  async function send(session: string, payload: Payload): Promise<Answer> {
    const plugin = { directory, worktree, rootSession: roots.get(session) };
    const event = "event" in payload ? payload.event : payload.input;
    const answer = await consult(event, { ...payload, plugin });
    if (answer.message) {
      const body = { message: answer.message, variant: "warning" } as const;
      client.tui.showToast({ body }).catch(() => {});
    }
    return answer;
  }

  return {
    "tool.execute.before": async (input, output) => {
      const { decision, reason } = await send(input.sessionID, { input, output });
      if (decision !== undefined) throw new Error(reason);
    },

    "tool.execute.after": async (input, output) => {
      const metadata: unknown = output?.metadata;
      const { context } = await send(input.sessionID, { input, output: { metadata } });
      if (context && typeof output?.output === "string") output.output += `\n\n${context}`;
    },

    "chat.message": async (input, output) => {
      news.set(input.sessionID, await send(input.sessionID, { input, output }));
    },

    event: async ({ event }) => {
      if (event.type === "session.created") {
        const { id, parentID } = event.properties.info;
        if (parentID) roots.set(id, roots.get(parentID) ?? parentID);
        briefings.set(id, send(id, { event }));
      } else if (event.type === "session.idle") {
        await send(event.properties.sessionID, { event });
      } else if (event.type === "session.deleted") {
        const { id } = event.properties.info;
        await send(id, { event });
        for (const bySession of [briefings, news, roots]) bySession.delete(id);
      }
    },

    "experimental.chat.system.transform": async ({ sessionID = "" }, { system }) => {
      for (const answer of [await briefings.get(sessionID), news.get(sessionID)]) {
        if (answer?.context) system.push(answer.context);
      }
    },
  };
};
