//! What the browser shows, and how each key changes that.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use termaxa_cli::Failure;
use termaxa_insure::{Backup, Changes, Span, Turn};

use crate::restoring::{Backups, PatchLine};

/// What the user has asked for that needs the ordinary screen.
pub(super) enum Request {
    Quit,
    UndoTurn,
    RestoreFile(PathBuf),
}

/// Where the keys go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Focus {
    Turns,
    Files,
    Search,
}

pub(super) struct Browser<'a> {
    projects: &'a [Backups],
    only_path: Option<&'a Path>,
    /// Every turn that changed something, newest first.
    all: Vec<(&'a Backups, Turn)>,
    /// The positions in `all` of those that match the search.
    matches: Vec<usize>,
    pub(super) search: String,
    pub(super) focus: Focus,
    pub(super) turn: usize,
    pub(super) changes: Changes,
    pub(super) file: usize,
    pub(super) patch: Vec<PatchLine>,
    pub(super) scroll: usize,
    /// How many lines of a patch fit, as last drawn.
    pub(super) page: usize,
    /// Why the selection cannot be shown.
    pub(super) error: Option<String>,
}

impl<'a> Browser<'a> {
    pub(super) fn open(
        projects: &'a [Backups],
        only_path: Option<&'a Path>,
    ) -> Result<Self, Failure> {
        let mut browser = Self {
            projects,
            only_path,
            all: Vec::new(),
            matches: Vec::new(),
            search: String::new(),
            focus: Focus::Turns,
            turn: 0,
            changes: Changes::default(),
            file: 0,
            patch: Vec::new(),
            scroll: 0,
            page: 1,
            error: None,
        };
        browser.reload()?;
        Ok(browser)
    }

    /// Reads the turns again, and stays on the same one.
    pub(super) fn reload(&mut self) -> Result<(), Failure> {
        let selected = self.selected().map(|(_, turn)| turn.id);
        self.all.clear();
        for (backups, turns) in self.projects.iter().zip(Backups::turns_of_each(self.projects)?) {
            for turn in turns {
                if self.is_of_interest(backups, &turn)? {
                    self.all.push((backups, turn));
                }
            }
        }
        self.all.sort_by_key(|(_, turn)| Reverse(turn.began));
        self.apply_search();
        let position = self.turns().position(|turn| Some(turn.id) == selected);
        self.select_turn(position.unwrap_or(0));
        Ok(())
    }

    pub(super) fn turns(&self) -> impl Iterator<Item = &Turn> {
        self.matches.iter().map(|position| &self.all[*position].1)
    }

    pub(super) fn selected(&self) -> Option<(&'a Backups, &Turn)> {
        let (backups, turn) = self.all.get(*self.matches.get(self.turn)?)?;
        Some((backups, turn))
    }

    pub(super) fn press(&mut self, key: KeyEvent) -> Option<Request> {
        if key.modifiers.contains(KeyModifiers::CONTROL) {
            return if key.code == KeyCode::Char('c') { Some(Request::Quit) } else { None };
        }
        if self.focus == Focus::Search {
            self.edit_search(key.code);
            return None;
        }
        match key.code {
            KeyCode::Char('q') => return Some(Request::Quit),
            KeyCode::Char('u') => return self.selected().map(|_| Request::UndoTurn),
            KeyCode::Char('r') => {
                return Some(Request::RestoreFile(self.changes.files.get(self.file)?.path.clone()));
            }
            KeyCode::Char('/') => self.focus = Focus::Search,
            KeyCode::Esc => self.edit_search(KeyCode::Esc),
            KeyCode::Up | KeyCode::Char('k') => self.step(-1),
            KeyCode::Down | KeyCode::Char('j') => self.step(1),
            KeyCode::Left | KeyCode::Char('h') => self.focus = Focus::Turns,
            KeyCode::Right | KeyCode::Char('l') | KeyCode::Enter => self.focus = Focus::Files,
            KeyCode::Tab => {
                self.focus = if self.focus == Focus::Turns { Focus::Files } else { Focus::Turns }
            }
            KeyCode::PageUp | KeyCode::Char('b') => {
                self.scroll = self.scroll.saturating_sub(self.page)
            }
            KeyCode::PageDown | KeyCode::Char(' ') => {
                self.scroll =
                    (self.scroll + self.page).min(self.patch.len().saturating_sub(self.page));
            }
            _ => {}
        }
        None
    }

    fn is_of_interest(&self, backups: &Backups, turn: &Turn) -> Result<bool, Failure> {
        let Some(path) = self.only_path else {
            return Ok(turn.has_changes() || turn.irreversible().next().is_some());
        };
        let calls: Vec<&Backup> = turn.backups.iter().collect();
        Ok(!backups.store.changes_at(path, &calls)?.is_empty())
    }

    fn edit_search(&mut self, key: KeyCode) {
        match key {
            KeyCode::Char(typed) => self.search.push(typed),
            KeyCode::Backspace => _ = self.search.pop(),
            KeyCode::Esc => {
                self.search.clear();
                self.focus = Focus::Turns;
            }
            _ => {
                self.focus = Focus::Turns;
                return;
            }
        }
        self.apply_search();
        self.select_turn(0);
    }

    /// A turn matches by its prompt, its agent, its session or any of its commands.
    fn apply_search(&mut self) {
        let wanted = self.search.to_lowercase();
        self.matches.clear();
        for (position, (_, turn)) in self.all.iter().enumerate() {
            let names = [&turn.prompt, &turn.agent, &turn.session].into_iter().flatten();
            let mut texts = names.chain(turn.calls().map(|call| &call.command));
            if wanted.is_empty() || texts.any(|text| text.to_lowercase().contains(&wanted)) {
                self.matches.push(position);
            }
        }
    }

    fn step(&mut self, by: isize) {
        if self.focus == Focus::Turns {
            self.select_turn(self.turn.saturating_add_signed(by));
        } else {
            self.select_file(self.file.saturating_add_signed(by));
        }
    }

    fn select_turn(&mut self, position: usize) {
        self.turn = position.min(self.matches.len().saturating_sub(1));
        let changes = self.read_changes();
        self.changes = Changes::default();
        match changes {
            Ok(changes) => {
                self.changes = changes;
                self.select_file(0);
            }
            Err(failure) => self.show_error(&failure),
        }
    }

    fn read_changes(&self) -> Result<Changes, Failure> {
        let Some((backups, turn)) = self.selected() else { return Ok(Changes::default()) };
        // A turn that was taken back still shows what it did.
        let mut whole = turn.clone();
        whole.undone.clear();
        let mut changes = backups.store.changes_in(&Span::Turn(turn.id), &[whole])?;
        if let Some(path) = self.only_path {
            changes.files.retain(|change| change.path.starts_with(path));
        }
        Ok(changes)
    }

    fn select_file(&mut self, position: usize) {
        self.file = position.min(self.changes.files.len().saturating_sub(1));
        self.scroll = 0;
        self.error = None;
        self.patch.clear();
        let Some((backups, _)) = self.selected() else { return };
        let Some(change) = self.changes.files.get(self.file) else { return };
        match backups.patch(change) {
            Ok(patch) => self.patch = patch,
            Err(failure) => self.show_error(&failure),
        }
    }

    fn show_error(&mut self, failure: &Failure) {
        self.patch.clear();
        self.error = Some(failure.to_string());
    }
}
