//! Reading is total for the files that a command names, too: scripts, SQL, patches and task files.

use std::path::Path;
use std::time::{Duration, Instant};

use proptest::prelude::*;
use termaxa_parse::{Act, Call, Cause, Content, Kind, Layout, Limit, MemoryWorld, Plan, read};

use crate::shell_grammar::seeded;

/// A file's name, a command that reads it, and pieces of its language with `·` between them.
struct Language(&'static str, &'static str, &'static str);

const SQL: Language = Language(
    "x.sql",
    "psql -f x.sql; mysql shop < x.sql; sqlite3 app.db < x.sql",
    "select ·delete from ·drop table ·with a as ·where ·copy ·to ·do ·begin ·end·$$·$a$·--·/*·*/·\
     E'·\\i x.sql·\\set a ·\\! ·:a·.read ·delimiter ·source ",
);
const PYTHON: Language = Language(
    "x.py",
    "python3 x.py a",
    "import os\n·os.remove(·os.system(·open(·def f(a):·f(·for a in ·if ·lambda ·return ·f\"·\
     '''·.format(·.split(·.join(·[-1]·[1:]·\n  ·\\x·\\u",
);
const JAVASCRIPT: Language = Language(
    "x.ts",
    "node x.ts a",
    "require('fs')·.rmSync(·import ·from ·const ·function f(a)·f(·=>·${·...·for (const a of ·\
     await ·class A·.slice(·\\u{·\\x",
);
const PATCH: Language = Language(
    "x.diff",
    "patch -p1 < x.diff; git apply x.diff; apply_patch < x.diff",
    "*** Begin Patch\n·\n*** Add File: ·\n*** Update File: ·\n*** Move to: ·\n*** Delete File: ·\
     \n--- ·\n+++ ·\n@@ ·diff --git ·a/·/dev/null",
);
const MAKE: Language = Language(
    "Makefile",
    "make a",
    "\na:·\n\t·$(·$(a)·:=·+=·define ·endef·include ·call ·patsubst ",
);
const JUST: Language = Language("justfile", "just a", "\na:·\na b:·\n  ·{{·}}·:=·alias ·#!");
const TASK: Language =
    Language("Taskfile.yml", "task a", "tasks:\n  a:·\n    cmds:·\n    - ·{{.·}}·&a ·*a");
const PUNCTUATION: &str =
    " ·\n·\r·\0·é·a·1·99999999999999999999·(·)·[·]·{·}·'·\"·`·\\·/·.·,·;·:·=·+·-·*·%·$·#";

impl Language {
    fn read(&self, text: &str) -> Plan {
        let Self(file, command, _) = self;
        let mut world = MemoryWorld::new(Layout::new("/home/dev", "/home/dev/proj"));
        world.add_file(format!("/home/dev/proj/{file}"), Some(text), Content::Committed);
        read(&Call::shell(format!("{command}; rm -r src")), "/home/dev/proj".as_ref(), &world)
    }
}

/// Whether the `rm` that follows every command was read, or a limit was named that ends all reading.
/// A delete that the file itself makes, or a part of it that cannot be read, does not count.
fn is_stopped(plan: &Plan) -> bool {
    let is_cut_short = plan.effects().any(|effect| {
        matches!(effect.act, Act::Unknown { cause: Cause::Limit(Limit::Steps | Limit::Time), .. })
    });
    let last = plan.steps.last().unwrap();
    let is_own_command = last.parent.is_none() && last.text == "rm -r src";
    let deletes_src = last.effects.iter().any(|effect| {
        effect.kind() == Kind::Delete
            && Path::new(&effect.subject()) == Path::new("/home/dev/proj/src")
    });
    is_cut_short || (is_own_command && deletes_src)
}

#[test]
fn a_files_own_delete_does_not_pass_for_the_next_step() {
    let mut plan = PYTHON.read("import shutil\nshutil.rmtree('src')\n");
    assert!(is_stopped(&plan));
    plan.steps.pop();
    assert!(plan.effects().any(|effect| effect.kind() == Kind::Delete));
    assert!(!is_stopped(&plan));
}

#[test]
fn no_file_panics_or_hides_the_next_step() {
    for language in [SQL, PYTHON, JAVASCRIPT, PATCH, MAKE, JUST, TASK] {
        let piece = |pieces: &'static str| prop::sample::select(Vec::from_iter(pieces.split('·')));
        let pieces = prop::collection::vec(
            piece(language.2).boxed().prop_union(piece(PUNCTUATION).boxed()),
            0..14,
        );
        let result = seeded(300).run(&pieces, |pieces| {
            prop_assert!(is_stopped(&language.read(&pieces.concat())));
            Ok(())
        });
        result.unwrap_or_else(|fault| panic!("{}: {fault}", language.0));
    }
}

#[test]
fn huge_and_deep_files_are_answered_quickly() {
    let files = [
        (SQL, "\\i x.sql\n".repeat(30_000)),
        (MAKE, "include Makefile\n".repeat(20_000)),
        (TASK, "[".repeat(300_000)),
        (TASK, format!("a: &a [{}]\nb: [{}]", "x,".repeat(30_000), "*a,".repeat(30_000))),
    ];
    for (language, text) in files {
        let started = Instant::now();
        let start = &text[..24];
        assert!(is_stopped(&language.read(&text)), "{start}");
        // Generous, because this build is not optimised. Quadratic work would take minutes.
        assert!(started.elapsed() < Duration::from_secs(60), "{start}");
    }
}
