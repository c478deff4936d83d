//! Draws the browser. Every text from an agent or a file is escaped first.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Block, List, ListItem, ListState, Paragraph, Wrap};
use termaxa_audit::redact;
use termaxa_insure::Turn;

use super::state::{Browser, Focus};
use crate::clock;
use crate::out::{one_line, printable};
use crate::restoring::span::{prompt_of, worker_of};
use crate::restoring::{LineKind, PatchLine};

const KEYS: &str = "↑↓ move  tab pane  space page  / search  u undo turn  r restore file  q quit";
/// The rows that a pane's frame takes.
const FRAME_ROWS: u16 = 2;

pub(super) fn draw(frame: &mut Frame<'_>, browser: &mut Browser<'_>) {
    let [panes, footer] =
        Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(frame.area());
    let left_width = (panes.width * 2 / 5).min(56);
    let [left, right] =
        Layout::horizontal([Constraint::Length(left_width), Constraint::Fill(1)]).areas(panes);
    let changes = change_lines(browser);
    let rows = u16::try_from(changes.len()).unwrap_or(u16::MAX).min(right.height / 3).max(1);
    let [files, patch] =
        Layout::vertical([Constraint::Length(rows + FRAME_ROWS), Constraint::Fill(1)]).areas(right);
    browser.page = usize::from(patch.height.saturating_sub(FRAME_ROWS).max(1));

    draw_turns(frame, left, browser);
    let list = list_pane(changes, " Changes ".to_owned(), browser, Focus::Files);
    frame.render_stateful_widget(
        list,
        files,
        &mut ListState::default().with_selected(Some(browser.file)),
    );
    draw_patch(frame, patch, browser);
    if browser.focus == Focus::Search {
        frame.render_widget(
            Line::from(format!("Search prompts and commands: {}█", printable(&browser.search))),
            footer,
        );
    } else {
        frame.render_widget(Line::from(KEYS).dim(), footer);
    }
}

fn draw_turns(frame: &mut Frame<'_>, area: Rect, browser: &Browser<'_>) {
    let mut title = " Turns ".to_owned();
    if !browser.search.is_empty() {
        title += &format!("with \"{}\" (esc clears) ", printable(&browser.search));
    }
    let mut items: Vec<ListItem<'_>> = browser.turns().map(turn_item).collect();
    if items.is_empty() {
        items.push("There are none.".into());
    }
    let list = list_pane(items, title, browser, Focus::Turns);
    frame.render_stateful_widget(
        list,
        area,
        &mut ListState::default().with_selected(Some(browser.turn)),
    );
}

fn turn_item(turn: &Turn) -> ListItem<'static> {
    let mut prompt = Line::from(prompt_of(turn));
    let mut facts = format!("{} · {}", clock::brief(turn.began), worker_of(turn));
    if turn.is_undone() {
        prompt = prompt.crossed_out();
        facts.insert_str(0, "undone · ");
    }
    ListItem::new(vec![prompt, Line::from(format!(" {facts}")).dim()])
}

fn change_lines(browser: &Browser<'_>) -> Vec<ListItem<'static>> {
    let Some((backups, turn)) = browser.selected() else { return Vec::new() };
    let mut items = Vec::new();
    for change in &browser.changes.files {
        items.push(format!("{:<9}{}", change.kind.as_str(), backups.display_change(change)).into());
    }
    for other in &browser.changes.other {
        items.push(one_line(&redact(other)).into());
    }
    for what in turn.irreversible() {
        items.push(Line::from(format!("cannot be undone: {}", one_line(what))).yellow().into());
    }
    items
}

fn list_pane<'a>(
    items: Vec<ListItem<'a>>,
    title: String,
    browser: &Browser<'_>,
    pane: Focus,
) -> List<'a> {
    let list = List::new(items).block(Block::bordered().title(title));
    if browser.focus == pane {
        list.highlight_style(Style::new().reversed())
    } else {
        list.highlight_style(Style::new().bold())
    }
}

fn draw_patch(frame: &mut Frame<'_>, area: Rect, browser: &Browser<'_>) {
    let mut block = Block::bordered().title(" Diff ");
    if browser.patch.is_empty() {
        let text = Paragraph::new(why_there_is_no_patch(browser)).wrap(Wrap { trim: true });
        frame.render_widget(text.block(block), area);
        return;
    }
    let shown: Vec<Line<'_>> =
        browser.patch.iter().skip(browser.scroll).take(browser.page).map(patch_line).collect();
    if browser.patch.len() > browser.page {
        let last = browser.scroll + shown.len();
        block = block.title_bottom(
            Line::from(format!(" {last} of {} lines ", browser.patch.len())).right_aligned(),
        );
    }
    frame.render_widget(Paragraph::new(shown).block(block), area);
}

fn why_there_is_no_patch(browser: &Browser<'_>) -> String {
    if let Some(error) = &browser.error {
        return printable(error).into_owned();
    }
    let Some(change) = browser.changes.files.get(browser.file) else { return String::new() };
    match change.not_saved {
        Some(why) => format!("It is not in the backup: {why}."),
        None => "No lines to show: it is empty, a folder, secret, large or not text.".to_owned(),
    }
}

fn patch_line(line: &PatchLine) -> Line<'static> {
    let text = Line::from(line.text.replace('\t', "    "));
    match line.kind {
        LineKind::Header => text.bold(),
        LineKind::Position => text.dim(),
        LineKind::Added => text.green(),
        LineKind::Removed => text.red(),
        LineKind::Context => text,
    }
}
