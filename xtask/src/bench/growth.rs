//! Whether time and memory grow no faster than the input, up to near each limit.

use serde_json::json;
use termaxa_audit::{Decision, Record};

use super::Bench;
use super::measure::Target::AtMost;
use super::measure::{Job, grouped, medians, row};
use super::scratch::{Project, READ};
use crate::Result;

/// Ten times the input, with room for caches and for tables that double.
const LINEAR: f64 = 12.0;

/// What is counted, how many make a large input, and the call for so many.
type Shape = (&'static str, usize, fn(&Project, usize) -> Result<Job>);

const SHAPES: &[Shape] = &[
    ("steps in a command", 500, |project, count| {
        Ok(project.before(&repeat(count, "grep -c # src/main.py; ")))
    }),
    ("words in a command", 500, |project, count| {
        Ok(project.before(&format!("wc -l {}", repeat(count, "src/#.py "))))
    }),
    ("nested substitutions", 2, |project, count| {
        Ok(project.before(&format!("{}pwd{}", "echo $(".repeat(count), ")".repeat(count))))
    }),
    ("lines in a heredoc", 3_000, |project, count| {
        let body = repeat(count, "Line # of the notes; it's (plain) text.\n");
        Ok(project.before(&format!("cat > notes.md <<'EOF'\n{body}EOF")))
    }),
    ("lines in a written file", 50_000, |project, count| {
        let content = repeat(count, "export const value# = #;\n");
        let input = json!({ "file_path": project.path.join("values.ts"), "content": content });
        Ok(project.before_tool("Write", &input))
    }),
    ("lines in a shell script", 500, |project, count| {
        project
            .write("run.sh", &repeat(count, "name=src/#; [ -f \"$name\" ] && cat \"$name\"\n"))?;
        Ok(project.before("sh run.sh"))
    }),
    ("lines in a Python script", 1_000, |project, count| {
        project.write("run.py", &repeat(count, "text# = open('src/#.txt').read().split()\n"))?;
        Ok(project.before("python3 run.py"))
    }),
    ("statements in a SQL file", 500, |project, count| {
        project.write("run.sql", &repeat(count, "SELECT name FROM orders WHERE id = #;\n"))?;
        Ok(project.before("sqlite3 shop.db < run.sql"))
    }),
    ("rules in a policy", 500, |project, count| {
        let rules = repeat(count, "  - match: \"tool# *\"\n    action: deny\n");
        project.write(".termaxa/policy.yaml", &format!("default: allow\nrules:\n{rules}"))?;
        Ok(project.before(READ))
    }),
];

pub(super) fn run(bench: &Bench) -> Result {
    for &(what, count, call) in SHAPES {
        let (large, small) = (bench.project()?, bench.project()?);
        let calls = || Result::Ok([call(&large, 10 * count)?, call(&small, count)?]);
        let [more, less] = medians(9, || {
            let [more, less] = calls()?;
            Ok([more.time()?, less.time()?])
        })?;
        let is_read_whole = |record: &Record| !record.reason.contains("limit");
        large.expect(Decision::Allow, is_read_whole)?;

        let [most, least] = calls().map(|calls: [Job; 2]| calls.map(Job::profile))?;
        let (most, least) = (most?.1, least?.1);
        let what = format!("{} {what} / {}", grouped(10 * count), grouped(count));
        let measured = format!("{more:.1?}, {most} / {less:.1?}, {least}");
        let growth = more.div_duration_f64(less).max(most.0 as f64 / least.0 as f64);
        row(&what, &measured, growth, "×", AtMost(LINEAR));
    }
    Ok(())
}

/// `count` copies of `pattern`, each with its number in place of `#`.
fn repeat(count: usize, pattern: &str) -> String {
    (0..count).map(|number| pattern.replace('#', &number.to_string())).collect()
}
