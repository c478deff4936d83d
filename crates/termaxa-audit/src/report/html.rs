//! A report as one page that needs no network and runs no script.

use std::fmt::{self, Display, Formatter};

use super::{Headline, Moment, Report, ReportRow, ReportSection, ReportTurn};
use crate::Decision;
use crate::text::is_deceptive;

const STYLE: &str = include_str!("page.css");

impl Report {
    /// The report as a self-contained HTML page, with its timeline.
    pub fn html(&self) -> impl Display {
        fmt::from_fn(|f| self.write_html(f))
    }

    fn write_html(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let title = escape(&self.title());
        let subtitle = escape(&self.subtitle());
        writeln!(
            f,
            r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Termaxa report: {title}</title>
<style>
{STYLE}</style>
<header><p>Termaxa report</p><h1>{title}</h1><p>{subtitle}</p></header>"#
        )?;
        for fault in &self.integrity.faults {
            writeln!(
                f,
                r#"<p class="broken" role="alert"><b>The chain is broken:</b> {fault}.</p>"#
            )?;
        }
        for (title, headlines) in self.headlines() {
            write_headlines(f, title, &headlines)?;
        }
        writeln!(
            f,
            r#"<h2>By prompt</h2>
<input type="checkbox" id="notable" checked> <label for="notable">Hide allowed commands that changed nothing</label>"#
        )?;
        if self.earlier > 0 {
            writeln!(
                f,
                "<p>{} earlier entries are left out. <code>termaxa log</code> has them.</p>",
                self.earlier
            )?;
        }
        for turn in self.turns() {
            self.write_turn(f, &turn)?;
        }
        writeln!(f, r#"<div class="figures">"#)?;
        for section in self.sections() {
            write_section(f, &section)?;
        }
        writeln!(f, "</div>\n</html>")
    }

    fn write_turn(&self, f: &mut Formatter<'_>, turn: &ReportTurn<'_>) -> fmt::Result {
        let title = escape(&turn.title());
        writeln!(
            f,
            "<h3>{title}<small>{} · {}</small></h3>\n<ol>",
            turn.began.local(),
            turn.summary()
        )?;
        for moment in &turn.moments {
            let backup = &moment.record.backup;
            let is_a_loss =
                backup.is_some() && self.losses.iter().any(|loss| loss.backup == *backup);
            write_moment(f, moment, is_a_loss)?;
        }
        writeln!(f, "</ol>")
    }
}

fn write_headlines(f: &mut Formatter<'_>, title: &str, headlines: &[Headline]) -> fmt::Result {
    writeln!(f, r#"<h2>{title}</h2><ul>"#)?;
    for headline in headlines {
        write!(f, "<li><b>{}</b><div><pre>{}</pre>", headline.how, escape(&headline.what))?;
        write_fact(f, "note", "span", &headline.note)?;
        write_fact(f, "way back", "code", headline.way_back.as_deref().unwrap_or_default())?;
        writeln!(f, "</div></li>")?;
    }
    writeln!(f, "</ul>")
}

fn write_section(f: &mut Formatter<'_>, section: &ReportSection) -> fmt::Result {
    let class = if section.quotes { r#" class="quotes""# } else { "" };
    writeln!(f, "<section{class}><h2>{}</h2><table>", escape(&section.title))?;
    for ReportRow { label, count, note } in &section.rows {
        writeln!(
            f,
            "<tr><th>{}<small>{}</small></th><td>{count}</td></tr>",
            escape(label),
            escape(note)
        )?;
    }
    writeln!(f, "</table></section>")
}

fn write_moment(f: &mut Formatter<'_>, moment: &Moment, is_a_loss: bool) -> fmt::Result {
    let record = &moment.record;
    let at = record.at;
    let decision = record.decision;
    let weight = if is_a_loss {
        "loss"
    } else if moment.is_notable() {
        "notable"
    } else {
        "routine"
    };
    let clock = at.time_of_day();
    write!(
        f,
        r#"<li class="{decision} {weight}"><time datetime="{at}" title="{}">{clock}</time>"#,
        at.local()
    )?;
    write!(f, "<b>{decision}</b><div><pre>{}</pre>", escape(&record.command))?;

    if is_a_loss {
        write_fact(f, "loss", "strong", "It destroyed content that existed nowhere else.")?;
    }
    if decision != Decision::Allow {
        write_fact(f, "why", "span", &record.reason)?;
    }
    if let Some(preview) = &record.preview {
        write_fact(f, "at stake", "span", preview)?;
    }
    write_fact(f, "outcome", "span", &moment.outcome())?;
    for crossing in &record.tripwires {
        let text = format!("{}: {}", crossing.category, crossing.subjects.join(", "));
        write_fact(f, "tripwire", "span", &text)?;
    }
    write_fact(f, "changed", "samp", &moment.changes().collect::<Vec<_>>().join("\n"))?;
    if let Some(undo) = moment.undo() {
        write_fact(f, "undo", "code", &undo)?;
    }
    writeln!(f, "</div></li>")
}

/// Writes `text` in an element named `tag`, unless it is empty.
fn write_fact(f: &mut Formatter<'_>, name: &str, tag: &str, text: &str) -> fmt::Result {
    if text.is_empty() {
        return Ok(());
    }
    write!(f, "<p><i>{name}</i><{tag}>{}</{tag}></p>", escape(text))
}

/// `text` as HTML text, with its line breaks and tabs kept.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if matches!(c, '&' | '<' | '>' | '"' | '\'') {
            escaped.push_str(&format!("&#{};", u32::from(c)));
        } else if is_deceptive(c) && !matches!(c, '\n' | '\t') {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    escaped
}
