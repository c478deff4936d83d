// Uses the built page in Chromium. The variables SITE, CASES and CHROMIUM say where each is.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { type BrowserContextOptions, type Page, chromium } from "playwright-core";
import { EXAMPLES } from "../web/examples.js";
import type { Judge } from "../web/judge.js";
import { policyFor } from "../web/presets.js";
import type { Question } from "../web/protocol.js";
import { serve } from "./server.js";

/** A line from ../examples/playground-cases.rs. */
interface Case {
  question: Omit<Question, "policy">;
  preset: string;
  outcome: unknown;
}

const PHONE = { viewport: { width: 320, height: 640 }, hasTouch: true, isMobile: true };
const MARKUP = `<img src=x onerror="document.title='ran'"></textarea><script>document.title='ran'</script>`;

const { SITE = "", CASES = "", CHROMIUM = "" } = process.env;
const { server, address } = await serve(SITE, 0);
const browser = await chromium.launch({ executablePath: CHROMIUM });
const faults: string[] = [];

after(async () => {
  await browser.close();
  server.close();
  assert.deepEqual(faults, []);
});

async function open(link: string, options: BrowserContextOptions = {}): Promise<Page> {
  const page = await browser.newPage({
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => {
    if (!request.url().startsWith(address)) {
      faults.push(`it asked for ${request.url()}`);
    }
  });
  await page.goto(link);
  await decision(page);
  return page;
}

async function decision(page: Page): Promise<string | null> {
  await page.waitForSelector("body[aria-busy=false]");
  return page.getAttribute("#verdict", "data-decision");
}

test("every fixture case gets the native library's outcome", async (context) => {
  const lines = readFileSync(CASES, "utf8").trimEnd().split("\n");
  const cases = lines.map((line) => JSON.parse(line) as Case);
  assert.ok(cases.length > 1000);
  const page = await open(address);
  const judge = await page.evaluateHandle<Judge>(
    "import('./judge.js').then(({ Judge }) => Judge.load(() => {}))",
  );
  const differences = [];
  for (let start = 0; start < cases.length; start += 50) {
    const batch = cases.slice(start, start + 50);
    const questions = batch.map(({ question, preset }) => ({
      ...question,
      policy: policyFor(preset),
    }));
    const outcomes = await judge.evaluate(
      async (judge, questions) => (await judge.ask(questions)).map((answer) => answer.outcome),
      questions,
    );
    for (const [index, { question, outcome }] of batch.entries()) {
      if (!isDeepStrictEqual(outcomes[index], outcome)) {
        differences.push({ question, native: outcome, browser: outcomes[index] });
      }
    }
  }
  assert.equal(differences.length, 0, JSON.stringify(differences.slice(0, 10), null, 2));
  context.diagnostic(`${cases.length} cases`);
});

test("the first screen marks the files that would go", async () => {
  const page = await open(address);
  assert.equal(await decision(page), "deny");
  assert.match(await page.innerText("#detail"), /name: rm-rf/);
  assert.equal(await page.locator("div.row[data-mark=deleted]:visible").count(), 12);
});

test("every example is judged, and fits a small phone", async () => {
  const page = await open(address, PHONE);
  const decisions = new Set<string | null>();
  for (const { label } of EXAMPLES) {
    await page.getByRole("button", { name: label }).tap();
    decisions.add(await decision(page));
    assert.equal(
      await page.evaluate(() => document.documentElement.scrollWidth),
      PHONE.viewport.width,
      label,
    );
  }
  assert.deepEqual(decisions, new Set(["allow", "ask", "deny"]));
});

test("the keyboard alone types a command and switches the preset", async () => {
  const page = await open(address);
  await page.keyboard.press("Tab");
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type("cargo test\n");
  assert.equal(await decision(page), "allow");
  for (let stop = 0; stop <= EXAMPLES.length; stop++) {
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("ArrowLeft");
  assert.equal(await decision(page), "deny");
  assert.equal(await page.inputValue("#policy"), policyFor("read-only"));
});

test("a rule of one's own applies, and a mistake is shown on its line", async () => {
  const page = await open(`${address}#command=git+push+origin+main`);
  assert.equal(await decision(page), "ask");
  await page.fill("#policy", policyFor("standard").replaceAll("#  ", "  "));
  assert.equal(await decision(page), "allow");
  await page.fill("#policy", policyFor("standard").replace("mode:", "mdoe:"));
  assert.equal(await decision(page), "deny");
  assert.match(await page.innerText("#mistakes"), /^Line 3: .*mdoe/);
  assert.match((await page.textContent("#policy-lines [data-decision]")) ?? "", /^mdoe/);
});

test("typed text stays text, and a link brings it back whole", async () => {
  const command = `touch '${MARKUP.replaceAll("'", "")}' é😀 '&a=%41#+' *; ${MARKUP} .`;
  const policy = `extends: strict\nrules:\n  - name: ${MARKUP}\n    effect: create\n    action: deny\n    reason: ${MARKUP}\n`;
  const page = await open(address);
  await page.fill("#command", command);
  await page.fill("#policy", policy);
  await page.selectOption("#shell", "bash");
  await page.click("#share");
  await page.waitForSelector("#share-note:has-text('Copied')");

  const shared = await open(await page.evaluate(() => navigator.clipboard.readText()));
  assert.equal(await shared.inputValue("#command"), command);
  assert.equal(await shared.inputValue("#policy"), policy);
  assert.equal(await shared.inputValue("#shell"), "bash");
  assert.match(await shared.innerText("#preset-note"), /edited/);
  assert.match(await shared.innerText("#detail"), /<img src=x/);
  assert.equal(await shared.locator("main img, main script").count(), 0);
});

test("a broken link and a huge command leave the page working", async () => {
  const page = await open(`${address}#preset=constructor&shell=%E0%A4&command=ls`);
  assert.equal(await decision(page), "allow");
  await page.fill("#command", `${"$(".repeat(5000)}rm -rf ~${")".repeat(5000)}`);
  assert.notEqual(await decision(page), "allow");
  await page.fill("#command", "rm todo.txt");
  assert.equal(await decision(page), "ask");
});
