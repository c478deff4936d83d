//! A replay where reviewers look: a job's page, and the lines of a pull request.

use std::fmt::{self, Display, Formatter};
use std::path::Path;

use termaxa_harness::replay::Check;

use super::show::Results;
use crate::out::printable;

/// The most rows of one table. A job's page holds 1 MiB.
const ROW_LIMIT: usize = 50;

/// The results as GitHub's Markdown.
pub(super) struct Markdown<'a>(pub(super) &'a Results<'a>);

/// The findings as GitHub Actions' workflow commands, each on its line of the `policy` file.
pub(super) struct Annotations<'a> {
    pub(super) results: &'a Results<'a>,
    pub(super) policy: &'a Path,
}

impl Display for Markdown<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let results = self.0;
        writeln!(f, "## Termaxa policy review\n")?;
        for Check { name, failure, .. } in &results.checks {
            match failure {
                Some(why) => writeln!(f, "- ❌ {}: {}", code(name), code(why))?,
                None => writeln!(f, "- ✅ {}", code(name))?,
            }
        }
        if let Some(notice) = &results.baseline_notice {
            writeln!(f, "- ⚠️ {}", code(notice))?;
        }
        if results.is_compared {
            self.findings(f)?;
        }
        self.replay(f)
    }
}

impl Markdown<'_> {
    fn findings(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let findings = &self.0.findings;
        if findings.is_empty() {
            return writeln!(f, "\nNothing is looser or stricter than in the baseline.");
        }
        writeln!(f, "\n| Direction | Line | Change |\n|---|--:|---|")?;
        for finding in findings.iter().take(ROW_LIMIT) {
            let emphasis = if finding.is_looser { "**" } else { "" };
            let direction = finding.direction();
            writeln!(
                f,
                "| {emphasis}{direction}{emphasis} | {} | {} |",
                finding.line,
                code(&finding.what)
            )?;
        }
        left_out(f, findings.len())
    }

    fn replay(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let summary = self.0.summary;
        if summary.shell.calls + summary.tools.calls == 0 {
            return writeln!(f, "\nNo calls were replayed.");
        }
        writeln!(f, "\n| Replayed | Calls | Allow | Ask | Deny |\n|---|--:|--:|--:|--:|")?;
        for (name, counts) in [("Shell commands", summary.shell), ("Other tools", summary.tools)] {
            writeln!(
                f,
                "| {name} | {} | {} | {} | {} |",
                counts.calls, counts.allow, counts.ask, counts.deny
            )?;
        }
        let causes = summary.causes();
        if causes.is_empty() {
            return Ok(());
        }
        writeln!(f, "\n<details><summary>Asks and denies, by cause</summary>\n")?;
        writeln!(f, "| Calls | Verdict | Cause | Such as |\n|--:|---|---|---|")?;
        for cause in causes.iter().take(ROW_LIMIT) {
            let example = code(&cause.example.command);
            writeln!(
                f,
                "| {} | {} | {} | {example} |",
                cause.count,
                cause.decision,
                code(&cause.cause)
            )?;
        }
        left_out(f, causes.len())?;
        writeln!(f, "\n</details>")
    }
}

fn left_out(f: &mut Formatter<'_>, total: usize) -> fmt::Result {
    if total > ROW_LIMIT {
        writeln!(f, "\nAnd {} more: see `termaxa replay --all`.", total - ROW_LIMIT)?;
    }
    Ok(())
}

/// `text` as code that holds no markup, link or mention. Backticks cannot do that inside a table.
fn code(text: &str) -> String {
    let mut html = String::new();
    for c in printable(text).chars() {
        if c.is_ascii_punctuation() && !",/-=".contains(c) {
            html.push_str(&format!("&#{};", u32::from(c)));
        } else {
            html.push(c);
        }
    }
    format!("<code>{html}</code>")
}

impl Display for Annotations<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let file = escaped(&self.policy.to_string_lossy()).replace(':', "%3A").replace(',', "%2C");
        for finding in self.results.findings.iter().take(ROW_LIMIT) {
            let level = if finding.is_looser { "error" } else { "notice" };
            let title = format!("The policy is {}", finding.direction());
            writeln!(
                f,
                "::{level} file={file},line={},title={title}::{}",
                finding.line,
                escaped(&finding.what)
            )?;
        }
        if let Some(notice) = &self.results.baseline_notice {
            writeln!(f, "::warning file={file},line=1::{}", escaped(notice))?;
        }
        Ok(())
    }
}

/// `text` on one line, so that it cannot start another workflow command.
fn escaped(text: &str) -> String {
    printable(text).replace('%', "%25")
}
