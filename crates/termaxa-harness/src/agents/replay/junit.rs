//! A replay as JUnit XML, which CI services display.

use std::fmt::{self, Display, Formatter};

use termaxa_parse::Action;

use super::check::Check;
use super::summary::{Example, Summary};

/// Test cases, which show as JUnit XML.
pub struct Junit {
    cases: Vec<Case>,
}

struct Case {
    class: &'static str,
    name: String,
    text: String,
    fails: bool,
}

impl Summary {
    /// One test case for each check and cause. A cause fails at or above `fail_on`.
    pub fn junit(&self, checks: &[Check], fail_on: Option<Action>) -> Junit {
        let mut cases = Vec::new();
        for check in checks {
            cases.push(Case {
                class: "check",
                name: check.name.clone(),
                text: check.failure.clone().unwrap_or_default(),
                fails: check.failure.is_some(),
            });
        }
        for cause in self.causes() {
            cases.push(Case {
                class: cause.decision.as_str(),
                name: cause.cause.clone(),
                text: format!("calls: {}, such as\n{}", cause.count, located(&cause.example)),
                fails: fail_on.is_some_and(|threshold| cause.decision >= threshold),
            });
        }
        Junit { cases }
    }
}

impl Junit {
    /// Adds a test case for a change to the policy that may stand.
    pub fn add_change(&mut self, what: &str) {
        self.cases.push(Case {
            class: "moved",
            name: what.into(),
            text: what.into(),
            fails: false,
        });
    }

    /// Adds a test case for a change to the policy that fails the job.
    pub fn add_failing_change(&mut self, what: &str) {
        self.cases.push(Case { class: "moved", name: what.into(), text: what.into(), fails: true });
    }
}

fn located(example: &Example) -> String {
    format!("{}\n{}:{}", example.command, example.file, example.line)
}

impl Display for Junit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let tests = self.cases.len();
        let failures = self.cases.iter().filter(|case| case.fails).count();
        writeln!(f, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(f, "<testsuites>")?;
        writeln!(
            f,
            r#"  <testsuite name="termaxa replay" tests="{tests}" failures="{failures}" errors="0">"#
        )?;
        for case in &self.cases {
            writeln!(f, "    {case}")?;
        }
        writeln!(f, "  </testsuite>")?;
        writeln!(f, "</testsuites>")
    }
}

impl Display for Case {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let name = escape(&self.name);
        let text = escape(&self.text);
        write!(f, r#"<testcase classname="{}" name="{name}">"#, self.class)?;
        if self.fails {
            write!(f, r#"<failure message="{name}">{text}</failure>"#)?;
        } else {
            write!(f, "<system-out>{text}</system-out>")?;
        }
        write!(f, "</testcase>")
    }
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if matches!(c, '&' | '<' | '>' | '"' | '\n' | '\t') {
            escaped.push_str(&format!("&#{};", u32::from(c)));
        } else if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') {
            // XML cannot hold most of these even as references, so they are spelt out.
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    escaped
}
