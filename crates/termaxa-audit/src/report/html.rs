//! A report as one page that needs no network and runs no script.

use std::fmt::{self, Display, Formatter, Write};

use super::{Moment, Report, Row, Section};
use crate::{Decision, printable};

const STYLE: &str = include_str!("page.css");

impl Report {
    /// The report as a self-contained HTML page, with its timeline.
    pub fn html(&self) -> impl Display {
        fmt::from_fn(|f| self.write_html(f))
    }

    fn write_html(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (title, subtitle) = (self.title(), self.subtitle());
        let (title, subtitle) = (escaped(&title), escaped(&subtitle));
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
        writeln!(f, r#"<div class="figures">"#)?;
        self.sections().iter().try_for_each(|section| write_section(f, section))?;
        writeln!(
            f,
            r#"</div>
<h2>Timeline</h2>
<input type="checkbox" id="notable"> <label for="notable">Hide allowed commands that changed nothing</label>"#
        )?;
        if self.earlier > 0 {
            writeln!(
                f,
                "<p>{} earlier entries are left out. <code>termaxa log</code> has them.</p>",
                self.earlier
            )?;
        }
        writeln!(f, "<ol>")?;
        self.timeline.iter().try_for_each(|moment| write_moment(f, moment))?;
        writeln!(f, "</ol>\n</html>")
    }
}

fn write_section(f: &mut Formatter<'_>, section: &Section) -> fmt::Result {
    let class = if section.quotes { r#" class="quotes""# } else { "" };
    writeln!(f, "<section{class}><h2>{}</h2><table>", escaped(&section.title))?;
    for Row { label, count, note } in &section.rows {
        writeln!(
            f,
            "<tr><th>{}<small>{}</small></th><td>{count}</td></tr>",
            escaped(label),
            escaped(note)
        )?;
    }
    writeln!(f, "</table></section>")
}

fn write_moment(f: &mut Formatter<'_>, moment: &Moment) -> fmt::Result {
    let record = &moment.record;
    let (at, decision) = (record.at.to_string(), record.decision);
    let routine = if moment.is_notable() { "" } else { " routine" };
    let clock = at.split_once('T').map_or("", |(_, clock)| clock.trim_end_matches('Z'));
    write!(
        f,
        r#"<li class="{decision}{routine}"><time datetime="{at}" title="{at}">{clock}</time>"#
    )?;
    write!(f, "<b>{decision}</b><div><pre>{}</pre>", escaped(&record.command))?;

    let mut fact = |name: &str, text: &str, tag: &str| match text {
        "" => Ok(()),
        _ => write!(f, "<p><i>{name}</i><{tag}>{}</{tag}></p>", escaped(text)),
    };
    if decision != Decision::Allow {
        fact("why", &record.reason, "span")?;
    }
    fact("at stake", record.preview.as_deref().unwrap_or_default(), "span")?;
    fact("outcome", &moment.outcome(), "span")?;
    for crossing in &record.tripwires {
        fact(
            "tripwire",
            &format!("{}: {}", crossing.category, crossing.subjects.join(", ")),
            "span",
        )?;
    }
    fact("changed", &moment.changes().collect::<Vec<_>>().join("\n"), "samp")?;
    fact("undo", &moment.undo().unwrap_or_default(), "code")?;
    writeln!(f, "</div></li>")
}

/// `text` as HTML text, with its line breaks and tabs kept.
fn escaped(text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        text.chars().try_for_each(|c| match c {
            '&' | '<' | '>' | '"' | '\'' => write!(f, "&#{};", u32::from(c)),
            '\n' | '\t' => f.write_char(c),
            c => f.write_str(&printable(c.encode_utf8(&mut [0; 4]))),
        })
    })
}
