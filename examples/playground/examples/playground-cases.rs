//! Prints every fixture case with the native library's outcome, for `tools/check.ts` to compare.
#![allow(clippy::print_stdout, clippy::panic, clippy::unwrap_used, reason = "it is part of a test")]

#[allow(dead_code, reason = "the labels are for the policy's own tests")]
#[path = "../../../crates/termaxa-policy/tests/all/cases.rs"]
mod cases;
#[path = "../../../crates/termaxa-policy/tests/all/shop.rs"]
mod shop;

use serde_json::json;
use termaxa_policy::{Facts, Policy};

fn main() {
    for topic in cases::topics() {
        for run in cases::cases_of(&topic).chunk_by(|one, next| one.preset == next.preset) {
            let preset = run[0].preset.unwrap_or_default();
            let policy = Policy::new(preset.parse().unwrap());
            for case in run {
                let mut question = json!(case.scene);
                question["command"] = json!(case.command);
                let outcome = policy.settle(&policy.judge(&case.plan), &Facts::default());
                let line =
                    json!({ "question": question, "preset": preset.name(), "outcome": outcome });
                println!("{line}");
            }
        }
    }
}
