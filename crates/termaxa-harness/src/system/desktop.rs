//! Reaches the user on their desktop, where an agent cannot.
//!
//! The text is always one argument of a program that no shell starts, with markup switched off.
//! Windows has no such program, so there PowerShell shows a text that it is given as data.

use std::env;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use wait_timeout::ChildExt;

use crate::system::detached;
use crate::system::locate::on_path;

const TITLE: &str = "Termaxa";

/// A program that can show a text, and the arguments that come before the text. The first of a list
/// that is installed is used.
type Presenter = (&'static str, &'static [&'static str]);

const QUESTIONS: &[Presenter] = &[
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
const NOTICES: &[Presenter] = &[
    ("osascript", &["-e", "on run argv", "-e", OSA_NOTICE, "-e", "end run", "--"]),
    ("zenity", &["--warning", "--no-markup", "--title", TITLE, "--text"]),
    ("kdialog", &["--title", TITLE, "--sorry"]),
];
const BANNERS: &[Presenter] = &[
    ("osascript", &["-e", "on run argv", "-e", OSA_BANNER, "-e", "end run", "--"]),
    ("notify-send", &["--", TITLE]),
    ("zenity", &["--notification", "--text"]),
    ("kdialog", &["--title", TITLE, "--passivepopup"]),
];

/// Deny is the cancel button, because that is the one which makes `osascript` fail.
const OSA_QUESTION: &str = r#"display dialog (item 1 of argv) with title "Termaxa" buttons {"Deny", "Allow"} default button "Deny" cancel button "Deny""#;
const OSA_NOTICE: &str = r#"display alert "Termaxa" message (item 1 of argv)"#;
const OSA_BANNER: &str = r#"display notification (item 1 of argv) with title "Termaxa""#;

/// Only a click on Yes ends this with 0, and No is the default button.
const POWERSHELL_QUESTION: &str = "$ErrorActionPreference = 'Stop'; \
    Add-Type -AssemblyName System.Windows.Forms; \
    $answer = [Windows.Forms.MessageBox]::Show($env:TERMAXA_TEXT, 'Termaxa', 'YesNo', 'Warning', 'Button2'); \
    if ($answer -eq 'Yes') { exit 0 }; exit 1";
const POWERSHELL_NOTICE: &str = "Add-Type -AssemblyName System.Windows.Forms; \
    $text = [IO.StreamReader]::new([Console]::OpenStandardInput()).ReadToEnd(); \
    [Windows.Forms.MessageBox]::Show($text, 'Termaxa', 'OK', 'Warning')";

/// The longest text that a dialog shows.
const TEXT_BYTES: usize = 4000;

/// Asks the user to allow something. Cancelling, the deadline and having no desktop all mean no.
pub fn confirm(question: &str, deadline: Instant) -> bool {
    // A person cannot vouch for what they were not shown, so a question is never cut short.
    if question.len() > TEXT_BYTES {
        return false;
    }
    let dialog = if cfg!(windows) { ask_on_windows(question) } else { show(QUESTIONS, question) };
    let Some(mut dialog) = dialog else { return false };
    let time_left = deadline.saturating_duration_since(Instant::now());
    if let Ok(Some(status)) = dialog.wait_timeout(time_left) {
        return status.success();
    }
    // A dialog that stayed up would offer a choice that no longer counts.
    if let Ok(()) = dialog.kill() {
        _ = dialog.wait();
    }
    false
}

/// Tells the user something in a window that stays until it is closed, and does not wait.
pub fn show_window(text: &str) {
    let text = beginning_of(text);
    if let Some(powershell) = powershell() {
        let arguments = ["-NoProfile", "-Command", POWERSHELL_NOTICE];
        _ = detached::start(&powershell, &arguments, text.as_bytes());
    } else {
        show(NOTICES, text);
    }
}

/// Tells the user something in a banner that goes by itself, and does not wait.
pub fn show_banner(text: &str) {
    show(BANNERS, beginning_of(text));
}

fn ask_on_windows(question: &str) -> Option<Child> {
    let mut command = Command::new(powershell()?);
    command.args(["-NoProfile", "-Command", POWERSHELL_QUESTION]).env("TERMAXA_TEXT", question);
    start_quietly(&mut command)
}

fn powershell() -> Option<PathBuf> {
    if cfg!(windows) { on_path("powershell", &env::var_os("PATH")?) } else { None }
}

fn start_quietly(command: &mut Command) -> Option<Child> {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
}

fn beginning_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(TEXT_BYTES)]
}

/// Starts the first of `presenters` that works here.
fn show(presenters: &[Presenter], text: &str) -> Option<Child> {
    let path = env::var_os("PATH")?;
    for (program, arguments) in presenters {
        if !has_desktop_for(program) {
            continue;
        }
        let Some(file) = on_path(program, &path) else { continue };
        let mut command = Command::new(file);
        command.args(*arguments).arg(as_plain_text(program, text));
        if let Some(child) = start_quietly(&mut command) {
            return Some(child);
        }
    }
    None
}

fn has_desktop_for(program: &str) -> bool {
    if program == "osascript" {
        cfg!(target_os = "macos")
    } else {
        is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
    }
}

fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty())
}

/// Two programs have no switch for markup, and would render some of a command instead of showing it.
fn as_plain_text(program: &str, text: &str) -> String {
    match program {
        "kdialog" => format!("<pre>{}</pre>", escape_markup(text).replace('\\', "&#92;")),
        "notify-send" => escape_markup(text),
        _ => text.to_owned(),
    }
}

fn escape_markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
