// Ties the controls to the judge. The controls hold all of the state, and the address mirrors it.

import { find, make } from "./dom.js";
import { editor, showLines, showPolicy } from "./editor.js";
import { EXAMPLES } from "./examples.js";
import { Judge } from "./judge.js";
import { linkTo, questionIn } from "./link.js";
import { PRESETS, uneditedPreset, withPreset } from "./presets.js";
import type { Answer, Question } from "./protocol.js";
import { clearTree, showTree } from "./tree.js";
import { showNotice, showVerdict } from "./verdict.js";

/** Browsers limit how often a page may change its address. */
const ADDRESS_DELAY_MS = 400;

const command = find("command", HTMLTextAreaElement);
const shell = find("shell", HTMLSelectElement);
const share = find("share", HTMLButtonElement);
const shareNote = find("share-note", HTMLElement);
const presetNote = find("preset-note", HTMLElement);
const exampleButtons = new Map<string, HTMLButtonElement>();
const presetButtons = new Map<string, HTMLInputElement>();

let judge: Judge | undefined;
let isJudging = false;
let addressTimer: ReturnType<typeof setTimeout> | undefined;

function currentQuestion(): Question {
  return { command: command.value, policy: editor.value, shell: shell.value || null };
}

function followAddress(): void {
  const question = questionIn(location.hash);
  command.value = question.command;
  editor.value = question.policy;
  shell.value = question.shell ?? "";
  // A link may name a shell that is not on the list.
  shell.selectedIndex = Math.max(shell.selectedIndex, 0);
  refresh();
}

function onEdit(): void {
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => {
    history.replaceState(null, "", linkTo(currentQuestion()));
  }, ADDRESS_DELAY_MS);
  refresh();
}

function refresh(): void {
  shareNote.textContent = "";
  for (const [text, button] of exampleButtons) {
    button.ariaPressed = String(text === command.value);
  }
  fitCommand();
  showLines([]);
  void judgeUntilCurrent();
}

function fitCommand(): void {
  command.style.height = "auto";
  command.style.height = `${command.scrollHeight}px`;
}

/** What is typed while the judge works is judged next, and only an answer that is current is shown. */
async function judgeUntilCurrent(): Promise<void> {
  if (judge === undefined || isJudging) {
    return;
  }
  isJudging = true;
  document.body.ariaBusy = "true";
  let question: Question;
  let result: Answer | string;
  do {
    question = currentQuestion();
    result = await answerOrFailure(judge, question);
  } while (JSON.stringify(question) !== JSON.stringify(currentQuestion()));
  isJudging = false;
  document.body.ariaBusy = "false";

  if (typeof result === "string") {
    showNotice("This could not be judged here", `Try a shorter command or policy. (${result})`);
    clearTree();
  } else {
    show(question, result);
  }
}

async function answerOrFailure(judge: Judge, question: Question): Promise<Answer | string> {
  try {
    const [answer] = await judge.ask([question]);
    return answer ?? "there was no answer";
  } catch (error) {
    return (error as Error).message;
  }
}

function show(question: Question, answer: Answer): void {
  if (question.command.trim() === "") {
    showNotice("Type a command", "Or pick an example. Nothing is run.");
  } else {
    showVerdict(answer);
  }
  showTree(answer.tree);
  showPolicy(answer);
  for (const [preset, button] of presetButtons) {
    button.checked = preset === answer.preset?.name;
  }
  // Whoever opens a link must not take an edited policy's verdict for the preset's.
  const preset = uneditedPreset(question.policy);
  if (preset === undefined) {
    presetNote.replaceChildren(make("b", "", "The policy is edited."), " Its text is below.");
  } else {
    presetNote.replaceChildren(PRESETS.get(preset) ?? "");
  }
}

async function copyLink(): Promise<void> {
  const link = linkTo(currentQuestion());
  history.replaceState(null, "", link);
  try {
    await navigator.clipboard.writeText(link);
    shareNote.textContent = "Copied, with the command and the policy.";
  } catch {
    shareNote.textContent = "Copy it from the address bar.";
  }
}

function addExamples(): void {
  for (const example of EXAMPLES) {
    const button = make("button", "chip", example.label);
    button.title = example.command;
    button.addEventListener("click", () => {
      command.value = example.command;
      shell.value = "";
      onEdit();
    });
    exampleButtons.set(example.command, button);
    find("examples", HTMLElement).append(button);
  }
}

function addPresets(): void {
  for (const preset of PRESETS.keys()) {
    const button = make("input", "");
    button.type = "radio";
    button.name = "preset";
    button.addEventListener("change", () => {
      editor.value = withPreset(editor.value, preset);
      onEdit();
    });
    presetButtons.set(preset, button);
    find("presets", HTMLElement).append(make("label", "", button, preset));
  }
}

async function loadJudge(): Promise<void> {
  const progress = find("progress", HTMLProgressElement);
  try {
    judge = await Judge.load((share) => {
      progress.value = share;
    });
  } catch (error) {
    showNotice("The gate did not load", `Reload the page, in a recent browser. (${String(error)})`);
  }
  await judgeUntilCurrent();
}

addExamples();
addPresets();
for (const control of [command, editor, shell]) {
  control.addEventListener("input", onEdit);
}
// The verdict follows each key, so Enter has nothing to submit. With Shift it starts a new line.
command.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
  }
});
share.addEventListener("click", copyLink);
find("reset", HTMLButtonElement).addEventListener("click", () => {
  editor.value = questionIn("").policy;
  onEdit();
});
addEventListener("hashchange", followAddress);
addEventListener("resize", fitCommand);
followAddress();
await loadJudge();
