//! The README's picture: what `termaxa demo` prints, in its colours, as an SVG.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use anstyle::RgbColor;
use anstyle_svg::{Term, WIN10_CONSOLE};
use regex::{Captures, Regex};

use crate::Result;

/// The demo's first parts are the prompts, their timeline and the undo. More would not fit on a screen.
const PARTS: usize = 3;
/// The picture brings its own background, so that it reads the same on a light page and a dark one.
const BACKGROUND: RgbColor = RgbColor(0x1c, 0x21, 0x28);
const FOREGROUND: RgbColor = RgbColor(0xf0, 0xf3, 0xf6);
/// The renderer's own dim text is too faint to read, and the demo dims the commands that it types.
const LEGIBLE_DIM_TEXT: &str = ".dimmed { opacity: 0.7; }";

pub(crate) fn of_the_demo(binary: &Path) -> Result<String> {
    let mut demo = Command::new(binary);
    demo.arg("demo").env("CLICOLOR_FORCE", "1");
    demo.env_remove("NO_COLOR").env_remove("TERMAXA_NO_COLOR");
    let output = demo.output()?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(format!("`termaxa demo` failed: {}", said.trim_end()).into());
    }
    let parts: Vec<_> = str::from_utf8(&output.stdout)?.split("\n\n").take(PARTS).collect();
    draw(&parts.join("\n\n"))
}

fn draw(session: &str) -> Result<String> {
    let session = with_fixed_ids(&with_fixed_clock(session)?)?;
    let terminal =
        Term::new().palette(WIN10_CONSOLE).bg_color(BACKGROUND.into()).fg_color(FOREGROUND.into());
    // The empty line is a margin, which the renderer leaves above the text and not below it.
    let picture = terminal.render_svg(&format!("{session}\n"));
    Ok(picture.replacen("  </style>", &format!("    {LEGIBLE_DIM_TEXT}\n  </style>"), 1))
}

/// Times and ids differ on every run, and `cargo xtask docs --check` needs the same picture each time.
fn with_fixed_clock(session: &str) -> Result<String> {
    let dated = Regex::new(r"\d{4}-\d\d-\d\d")?.replace_all(session, "2026-01-31");
    Ok(Regex::new(r"\d\d:\d\d:\d\d")?.replace_all(&dated, "12:30:00").into_owned())
}

/// Numbers the backups in the order in which they first appear.
fn with_fixed_ids(session: &str) -> Result<String> {
    let mut numbers: HashMap<String, usize> = HashMap::new();
    let fixed = Regex::new("b-[0-9a-z]{10}")?.replace_all(session, |found: &Captures<'_>| {
        let next_number = numbers.len();
        let number = numbers.entry(found[0].to_owned()).or_insert(next_number);
        format!("b-hpm3k2x9{number:02}")
    });
    Ok(fixed.into_owned())
}

#[cfg(test)]
mod tests {
    use super::draw;

    #[test]
    fn two_runs_give_one_picture() {
        let first =
            draw("\x1b[2m2031-05-06 23:59:59\x1b[0m b-aaaaaaaaaa b-bbbbbbbbbb b-aaaaaaaaaa");
        let second =
            draw("\x1b[2m2031-05-07 00:00:01\x1b[0m b-cccccccccc b-dddddddddd b-cccccccccc");
        let picture = first.unwrap();
        assert_eq!(picture, second.unwrap());
        assert!(picture.contains("b-hpm3k2x900 b-hpm3k2x901 b-hpm3k2x900"), "{picture}");
    }

    #[test]
    fn a_command_stays_text() {
        let picture = draw("cat <in && echo </text>").unwrap();
        assert!(picture.contains("cat &lt;in &amp;&amp; echo &lt;/text&gt;"), "{picture}");
    }
}
