// Shows the decision, the rule behind it, and how the command was read.

import { find, make, withCode } from "./dom.js";
import type { Action, Answer, Outcome, Step } from "./protocol.js";
import { summaryOf } from "./tree.js";

const HEADLINES: Record<Action, string> = {
  allow: "Runs without a question",
  ask: "Waits for your yes",
  deny: "Refused before it runs",
};

const WITHOUT_RULE: Record<string, string> = {
  default: "No rule matched, so the default decides.",
  context: "The rule that allows this does not name its destructive flag or production target.",
  capability: "The policy's grants decide.",
  policy: "None, since the policy is invalid.",
};

/** The rest of a long script's steps are only counted. */
const MAX_STEPS = 100;

const card = find("verdict", HTMLElement);
const detail = find("detail", HTMLElement);
/** Repeats the decision under the policy, from where the card is out of sight. */
const echo = find("echo", HTMLElement);

export function showVerdict(answer: Answer): void {
  const { outcome } = answer;
  const heading = make("h2", "", make("span", "badge", outcome.decision), " ", headline(outcome));
  card.dataset["decision"] = outcome.decision;
  card.replaceChildren(heading, make("p", "", ...withCode(answer.reason)));
  const summary = summaryOf(answer.tree);
  if (summary !== null) {
    card.append(make("p", "", make("b", "", summary)));
  }
  if (outcome.instead !== null) {
    card.append(make("p", "muted", "The agent is told: ", ...withCode(outcome.instead)));
  }
  detail.replaceChildren(
    ...describeRule(outcome, answer.rule_text),
    ...describeSteps(answer.steps),
  );
  detail.hidden = false;
  echo.dataset["decision"] = outcome.decision;
  echo.replaceChildren("With this policy, the command gets ", make("b", "", outcome.decision), ".");
}

/** Takes the place of a verdict, so that an earlier one is never left beside another command. */
export function showNotice(title: string, text: string): void {
  delete card.dataset["decision"];
  card.replaceChildren(make("h2", "", title), make("p", "", text));
  detail.hidden = true;
  echo.replaceChildren();
}

function headline({ decision, enforced }: Outcome): string {
  return enforced || decision === "allow" ? HEADLINES[decision] : "Runs even so, in observe mode";
}

function describeRule(outcome: Outcome, text: string | null): HTMLElement[] {
  const heading = make("h2", "", "The rule");
  if (outcome.floor) {
    heading.append(" ", make("small", "", "holds in observe mode too"));
  }
  return [
    heading,
    make(
      "pre",
      "",
      text ?? outcome.rule ?? WITHOUT_RULE[outcome.decided_by] ?? "Built into the gate.",
    ),
  ];
}

function describeSteps(steps: Step[]): HTMLElement[] {
  const list = make("ol", "steps");
  for (const step of steps.slice(0, MAX_STEPS)) {
    const item = make("li", "", make("code", "", step.text));
    item.style.setProperty("--depth", String(Math.min(step.depth, 4)));
    for (const effect of step.effects.slice(0, MAX_STEPS)) {
      const text = make("span", "", effect.text, " ", make("small", "", `[${effect.decider}]`));
      const line = make("p", "effect", make("b", "", effect.action), " ", text);
      line.dataset["decision"] = effect.action;
      item.append(line);
    }
    item.append(...rest(step.effects.length, "p"));
    list.append(item);
  }
  list.append(...rest(steps.length, "li"));
  return [make("h2", "", "How it was read"), list];
}

function rest(count: number, tag: "p" | "li"): HTMLElement[] {
  return count > MAX_STEPS ? [make(tag, "muted", `and ${count - MAX_STEPS} more`)] : [];
}
