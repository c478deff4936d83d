//! A replay as JUnit XML, which CI services display.

use std::fmt::{self, Display, Formatter, Write};

use termaxa_parse::Action;

use super::{Check, Example, Summary};

struct Case {
    class: &'static str,
    name: String,
    text: String,
    fails: bool,
}

impl Summary {
    /// One test case for each check, cause and moved verdict. A cause fails at or above `fail_on`.
    pub fn junit(&self, checks: &[Check], fail_on: Option<Action>) -> impl Display + use<> {
        let located =
            |Example { command, file, line }: &Example| format!("{command}\n{file}:{line}");
        let checks = checks.iter().map(|Check { name, failure }| Case {
            class: "check",
            name: name.clone(),
            text: failure.clone().unwrap_or_default(),
            fails: failure.is_some(),
        });
        let causes = self.causes().into_iter().map(|cause| Case {
            class: cause.decision.as_str(),
            name: cause.cause.clone(),
            text: format!("calls: {}, such as\n{}", cause.count, located(&cause.example)),
            fails: fail_on.is_some_and(|least| cause.decision >= least),
        });
        let moves = self.moves.iter().map(|moved| Case {
            class: "moved",
            name: format!("{} -> {}: {}", moved.from, moved.to, moved.example.command),
            text: located(&moved.example),
            fails: false,
        });
        let cases: Vec<_> = checks.chain(causes).chain(moves).collect();
        fmt::from_fn(move |f| write_suite(f, &cases))
    }
}

fn write_suite(f: &mut Formatter<'_>, cases: &[Case]) -> fmt::Result {
    let (tests, failures) = (cases.len(), cases.iter().filter(|case| case.fails).count());
    writeln!(f, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>")?;
    writeln!(
        f,
        r#"  <testsuite name="termaxa replay" tests="{tests}" failures="{failures}" errors="0">"#
    )?;
    for Case { class, name, text, fails } in cases {
        let (name, text) = (escaped(name), escaped(text));
        write!(f, r#"    <testcase classname="{class}" name="{name}">"#)?;
        if *fails {
            write!(f, r#"<failure message="{name}">{text}</failure>"#)?;
        } else {
            write!(f, "<system-out>{text}</system-out>")?;
        }
        writeln!(f, "</testcase>")?;
    }
    writeln!(f, "  </testsuite>\n</testsuites>")
}

/// XML cannot hold most control characters even as references, so those are spelt out.
fn escaped(text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        text.chars().try_for_each(|c| match c {
            '&' | '<' | '>' | '"' | '\n' | '\t' => write!(f, "&#{};", u32::from(c)),
            c if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => {
                write!(f, "{}", c.escape_default())
            }
            c => f.write_char(c),
        })
    })
}
