import type { Plugin } from "@opencode-ai/plugin";
import { type Answer, consult } from "./gate.ts";

export const Termaxa: Plugin = async ({ client, directory, worktree }) => {
  /** What the gate said at the start of each session. */
  const briefings = new Map<string, Promise<Answer>>();

  async function send(payload: object): Promise<Answer> {
    const answer = await consult({ ...payload, plugin: { directory, worktree } });
    if (answer.message) {
      const body = { message: answer.message, variant: "warning" } as const;
      client.tui.showToast({ body }).catch(() => {});
    }
    return answer;
  }

  return {
    "tool.execute.before": async (input, output) => {
      const { decision, reason } = await send({ input, output });
      if (decision !== undefined) throw new Error(reason);
    },

    "tool.execute.after": async (input, output) => {
      const { context } = await send({ input, output: { metadata: output?.metadata } });
      if (context && typeof output?.output === "string") output.output += `\n\n${context}`;
    },

    event: async ({ event }) => {
      if (event.type === "session.created") {
        briefings.set(event.properties.info.id, send({ event }));
      } else if (event.type === "session.deleted") {
        briefings.delete(event.properties.info.id);
        await send({ event });
      }
    },

    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const briefing = await briefings.get(sessionID ?? "");
      if (briefing?.context) system.push(briefing.context);
    },
  };
};
