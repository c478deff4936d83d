//! Whether time and memory grow no faster than the input, up to near each limit.

use serde_json::json;
use termaxa_audit::Decision;

use super::Bench;
use super::measure::{Job, medians};
use super::scratch::{Project, READ};
use super::table::Target::AtMost;
use super::table::{grouped, print_row};
use crate::Result;

/// Ten times the input, with room for caches and for tables that double.
const LINEAR: f64 = 12.0;

/// What is counted, how many make the smaller input, and the call for so many.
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
        let large = bench.project()?;
        let small = bench.project()?;
        let [large_time, small_time] = medians(9, || {
            let large_call = call(&large, 10 * count)?;
            let small_call = call(&small, count)?;
            Ok([large_call.time()?, small_call.time()?])
        })?;
        // An input that was cut off at a limit would seem to scale well.
        large.expect_with(Decision::Allow, |record| !record.reason.contains("limit"))?;
        let large_memory = call(&large, 10 * count)?.profile()?.memory;
        let small_memory = call(&small, count)?.profile()?.memory;

        let what = format!("{} {what} / {}", grouped(10 * count), grouped(count));
        let measured =
            format!("{large_time:.1?}, {large_memory} / {small_time:.1?}, {small_memory}");
        let time_growth = large_time.div_duration_f64(small_time);
        let memory_growth = large_memory.ratio_to(small_memory);
        print_row(&what, &measured, time_growth.max(memory_growth), "×", AtMost(LINEAR));
    }
    Ok(())
}

/// `count` copies of `pattern`, each with its number in place of `#`.
fn repeat(count: usize, pattern: &str) -> String {
    (0..count).map(|number| pattern.replace('#', &number.to_string())).collect()
}
