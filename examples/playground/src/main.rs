//! The playground's judge: the gate's reader and policy, on a project that exists only in memory.
//!
//! It reads one [`Question`] a line as JSON, and writes one [`Answer`] a line. The page runs it as
//! WebAssembly, and has the same shapes in `web/protocol.ts`. Nothing that it is asked about is run.

mod answer;
mod policy;
#[path = "../../../crates/termaxa-policy/tests/all/shop.rs"]
mod shop;
mod tree;

use std::io::{self, Write};

use answer::{Answer, Question};

fn main() -> io::Result<()> {
    let mut output = io::stdout().lock();
    for line in io::stdin().lines() {
        let question: Question = serde_json::from_str(&line?)?;
        writeln!(output, "{}", serde_json::to_string(&Answer::to(&question))?)?;
    }
    Ok(())
}
