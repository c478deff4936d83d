#!/usr/bin/env node
// Starts this machine's binary. Hooks never come through here: `termaxa init` wires the binary itself.
"use strict";

const { spawn } = require("node:child_process");
const { readFileSync } = require("node:fs");
const { constants } = require("node:os");

/** The gate's own status for an error. Its others stand for verdicts. */
const ERROR = 2;

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(ERROR);
}

/** @returns {string} */
function findBinary() {
  /** @type {{ name: string, optionalDependencies: Record<string, string> }} */
  const manifest = JSON.parse(readFileSync(`${__dirname}/package.json`, "utf8"));
  const name = `${manifest.name}-${process.platform}-${process.arch}`;
  if (!(name in manifest.optionalDependencies)) {
    fail(
      `this release has no binary for ${process.platform} on ${process.arch}. Build it with cargo.`,
    );
  }
  try {
    return require.resolve(`${name}/bin/termaxa${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    fail(
      `the package ${name} is missing. Install it too, or install again with optional dependencies.`,
    );
  }
}

const gate = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });

// A terminal sends these to the gate as well, and it decides whether they end it.
for (const signal of ["SIGINT", "SIGQUIT"]) {
  process.on(signal, () => {});
}
for (const signal of /** @type {const} */ (["SIGTERM", "SIGHUP"])) {
  process.on(signal, () => gate.kill(signal));
}

gate.on("error", (error) => fail(`${error.message}. Install the package again.`));
gate.on("exit", (status, signal) => {
  process.exit(signal === null ? status : 128 + constants.signals[signal]);
});
