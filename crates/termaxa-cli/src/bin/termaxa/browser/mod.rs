//! `termaxa timeline --browse`: turns on the left, and their changes on the right.
//!
//! `state` follows the keys, and `view` draws. A restore leaves the screen and takes the same path
//! as the subcommands, so it has the same preview, question and record.

mod state;
mod view;

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;

use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, Event, KeyEventKind};
use termaxa_cli::Failure;
use termaxa_insure::{Selection, Span};

use self::state::{Browser, Request};
use crate::exit::Exit;
use crate::out::{BAD, note, require_terminal, say};
use crate::restoring::span::introduce_turn;
use crate::restoring::{Backups, Consent, Planned, Queue, carry_out};

/// Shows the turns of `projects`, or those that changed `path`, until the user quits.
pub(crate) fn browse(projects: &[Backups], path: Option<&Path>) -> Exit {
    require_terminal("timeline --browse")?;
    if !io::stdout().is_terminal() {
        return Err(Failure::usage(
            "the browser needs the screen",
            "Leave out --browse for a pipe.",
        ));
    }
    let mut browser = Browser::open(projects, path)?;
    loop {
        let mut terminal = ratatui::try_init()?;
        let request = follow_keys(&mut browser, &mut terminal);
        drop(terminal);
        ratatui::restore();

        let paths = match request? {
            Request::Quit => return Ok(ExitCode::SUCCESS),
            Request::UndoTurn => Vec::new(),
            Request::RestoreFile(path) => vec![path],
        };
        let mut selection = Selection::default();
        selection.paths = paths;
        if let Err(failure) = take_back(&browser, &selection) {
            note!("{BAD}error:{BAD:#} {failure}");
        }
        say!("Press Enter to go back to the timeline.");
        io::stdin().read_line(&mut String::new())?;
        browser.reload()?;
    }
}

/// Draws and takes keys until the user wants something that needs the ordinary screen.
fn follow_keys(
    browser: &mut Browser<'_>,
    terminal: &mut DefaultTerminal,
) -> Result<Request, Failure> {
    loop {
        terminal.draw(|frame| view::draw(frame, browser))?;
        if let Event::Key(key) = event::read()?
            && key.kind == KeyEventKind::Press
            && let Some(request) = browser.press(key)
        {
            return Ok(request);
        }
    }
}

fn take_back(browser: &Browser<'_>, selection: &Selection) -> Exit {
    let Some((backups, turn)) = browser.selected() else { return Ok(ExitCode::FAILURE) };
    introduce_turn(turn);
    let queue = Queue::join(std::slice::from_ref(backups))?;
    let Some(restore) = backups.store.plan_span(&Span::Turn(turn.id), selection)? else {
        say!("That has been taken back already. `termaxa redo` takes back the last undo.");
        return Ok(ExitCode::FAILURE);
    };
    carry_out(vec![Planned { backups, restore }], queue, "undo", &Consent::default())
}
