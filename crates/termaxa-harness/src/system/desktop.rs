//! Reaches the user on their desktop, where an agent cannot.
//!
//! The text is always one argument of a program that no shell starts, with markup switched off.

use std::env;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use wait_timeout::ChildExt;

use crate::system::locate::on_path;

const TITLE: &str = "Termaxa";

/// A program, and the arguments that come before the text.
type Front = (&'static str, &'static [&'static str]);

const QUESTIONS: &[Front] = &[
    ("osascript", &["-e", "on run argv", "-e", OSA_QUESTION, "-e", "end run", "--"]),
    (
        "zenity",
        &[
            "--question",
            "--no-markup",
            "--default-cancel",
            "--title",
            TITLE,
            "--ok-label=Allow",
            "--cancel-label=Deny",
            "--text",
        ],
    ),
    (
        "kdialog",
        &["--title", TITLE, "--yes-label", "Allow", "--no-label", "Deny", "--warningyesno"],
    ),
];
const WINDOWS: &[Front] = &[
    (
        "osascript",
        &[
            "-e",
            "on run argv",
            "-e",
            "display alert \"Termaxa\" message (item 1 of argv)",
            "-e",
            "end run",
            "--",
        ],
    ),
    ("zenity", &["--warning", "--no-markup", "--title", TITLE, "--text"]),
    ("kdialog", &["--title", TITLE, "--sorry"]),
];
const BANNERS: &[Front] = &[
    (
        "osascript",
        &[
            "-e",
            "on run argv",
            "-e",
            "display notification (item 1 of argv) with title \"Termaxa\"",
            "-e",
            "end run",
            "--",
        ],
    ),
    ("notify-send", &["--", TITLE]),
    ("zenity", &["--notification", "--text"]),
    ("kdialog", &["--title", TITLE, "--passivepopup"]),
];
/// The cancel button makes `osascript` fail.
const OSA_QUESTION: &str = r#"display dialog (item 1 of argv) with title "Termaxa" buttons {"Deny", "Allow"} default button "Deny" cancel button "Deny""#;

/// The longest text that a dialog shows. A person cannot vouch for what they were not shown.
const QUESTION_BYTES: usize = 4000;

/// Asks the user to allow something. Cancelling, the deadline and having no desktop all mean no.
pub fn confirm(question: &str, deadline: Instant) -> bool {
    let Some(mut dialog) =
        (question.len() <= QUESTION_BYTES).then(|| open(QUESTIONS, question)).flatten()
    else {
        return false;
    };
    let answer = dialog.wait_timeout(deadline.saturating_duration_since(Instant::now()));
    let Ok(Some(status)) = answer else {
        _ = dialog.kill().and_then(|()| dialog.wait());
        return false;
    };
    status.success()
}

/// Tells the user something, in a window that stays or a banner that goes, and does not wait.
pub fn alert(text: &str, stays: bool) {
    let text = &text[..text.floor_char_boundary(QUESTION_BYTES)];
    drop(open(if stays { WINDOWS } else { BANNERS }, text));
}

fn open(fronts: &[Front], text: &str) -> Option<Child> {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    let has_display = is_set("DISPLAY") || is_set("WAYLAND_DISPLAY");
    let is_usable =
        |program| if program == "osascript" { cfg!(target_os = "macos") } else { has_display };
    let path = env::var_os("PATH")?;
    fronts.iter().filter(|(program, _)| is_usable(*program)).find_map(|(program, arguments)| {
        let mut command = Command::new(on_path(program, &path)?);
        command.args(*arguments).arg(as_plain_text(program, text));
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
    })
}

/// These have no switch for markup, and would render some of a command instead of showing it.
fn as_plain_text(program: &str, text: &str) -> String {
    let escaped = || text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    match program {
        "kdialog" => format!("<pre>{}</pre>", escaped().replace('\\', "&#92;")),
        "notify-send" => escaped(),
        _ => text.to_owned(),
    }
}
