//! Random sessions in a real repository, beside a real SQLite server, held against a model.
//!
//! After every restore two things hold. If it says that it is complete, the project is as the model
//! has it. And whatever existed before it still exists, on disk or in the backup that it took.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;

use proptest::prelude::*;

use super::bench::{Bench, Running, paths};
use super::random::seeded;
use crate::stored::Snapshot;
use crate::{BackupId, Restore, Selection};

const NAMES: [&str; 4] = ["a", "b", "dir/c", "dir/d"];
const SETUP: &str = "git init -q -b main; printf 'app.db*\\n' > .gitignore; mkdir dir
    for f in a dir/c; do printf '%s top\\n-\\n-\\n-\\nend\\n' $f > $f; done; git add -A; git commit -qm first";

/// The value of everything that a restore promises to bring back: files, git's state, and rows.
type State = BTreeMap<String, String>;

/// One thing that an agent's command or the user does.
#[derive(Clone, Debug)]
enum Deed {
    /// Rewrites the first or the last line of a file, which is made if need be.
    Edit {
        file: usize,
        is_first_line: bool,
    },
    Delete(usize),
    Move(usize, usize),
    Stage,
    Commit,
    Branch,
    Discard,
    /// The server inserts a row.
    Insert,
    DeleteRows,
}

#[derive(Clone, Debug)]
enum Event {
    Call {
        deeds: Vec<Deed>,
        is_read: bool,
    },
    /// A call whose end is never reported.
    Interrupted(Deed),
    /// A second call starts and ends inside the first, before or after the first does its work.
    Parallel {
        outer: Deed,
        inner: Deed,
        is_outer_first: bool,
    },
    User(Deed),
    Undo {
        is_redone: bool,
    },
}

fn deed() -> impl Strategy<Value = Deed> {
    let file = 0..NAMES.len();
    prop_oneof![
        6 => (file.clone(), any::<bool>()).prop_map(|(file, is_first_line)| Deed::Edit { file, is_first_line }),
        2 => file.clone().prop_map(Deed::Delete),
        2 => (file.clone(), file).prop_map(|(from, to)| Deed::Move(from, to)),
        1 => Just(Deed::Stage),
        2 => Just(Deed::Commit),
        1 => Just(Deed::Branch),
        1 => Just(Deed::Discard),
        2 => Just(Deed::Insert),
        1 => Just(Deed::DeleteRows),
    ]
}

fn event() -> impl Strategy<Value = Event> {
    prop_oneof![
        5 => (prop::collection::vec(deed(), 1..3), any::<bool>()).prop_map(|(deeds, is_read)| Event::Call { deeds, is_read }),
        1 => deed().prop_map(Event::Interrupted),
        1 => (deed(), deed(), any::<bool>()).prop_map(|(outer, inner, is_outer_first)| Event::Parallel { outer, inner, is_outer_first }),
        2 => deed().prop_map(Event::User),
        4 => any::<bool>().prop_map(|is_redone| Event::Undo { is_redone }),
    ]
}

/// What the model knows of one call.
struct Call {
    before: State,
    after: State,
    has_a_known_end: bool,
}

struct Session {
    server: Running,
    bench: Bench,
    calls: HashMap<BackupId, Call>,
    /// Makes each edit, row and name different from all others.
    counter: u32,
}

impl Session {
    fn new() -> Self {
        let bench = Bench::in_memory();
        bench.sh(SETUP);
        Self { server: bench.start_database(), bench, calls: HashMap::new(), counter: 0 }
    }

    fn state(&mut self) -> State {
        let mut state = State::new();
        for path in paths(&self.bench.project) {
            let name = self.bench.name(&path);
            if path.is_file() && !name.starts_with("app.db") {
                state.insert(format!("file {name}"), fs::read_to_string(path).unwrap());
            }
        }
        let git = "echo HEAD $(cat .git/HEAD); git for-each-ref --format='%(refname) %(objectname)' refs/heads
            git ls-files --format='staged:%(path) %(objectname)'";
        for line in self.bench.sh(git).lines() {
            let (subject, value) = line.split_once(' ').unwrap();
            state.insert(subject.to_owned(), value.to_owned());
        }
        assert_eq!(self.server.query("pragma integrity_check"), "ok");
        state.insert("rows".to_owned(), self.server.query("select group_concat(x) from t"));
        state
    }

    fn script(&mut self, deed: &Deed) -> String {
        self.counter += 1;
        let unique = self.counter;
        match *deed {
            Deed::Edit { file, is_first_line } => {
                let name = NAMES[file];
                let old = fs::read_to_string(self.bench.project.join(name));
                let old = old.unwrap_or_else(|_| format!("new {unique}\n-\n-\n-\nend"));
                let mut lines: Vec<_> = old.lines().map(str::to_owned).collect();
                lines[if is_first_line { 0 } else { 4 }] = format!("edit {unique}");
                format!("mkdir -p dir; printf '{}\\n' > {name}", lines.join("\\n"))
            }
            Deed::Delete(file) => format!("rm -f {}", NAMES[file]),
            Deed::Move(from, to) => format!("mv {} {} || true", NAMES[from], NAMES[to]),
            Deed::Stage => "git add -A".to_owned(),
            Deed::Commit => format!("git add -A; git commit -q --allow-empty -m {unique}"),
            Deed::Branch => format!("git checkout -qb branch{unique}"),
            Deed::Discard => "git reset -q --hard".to_owned(),
            Deed::Insert => format!("./serve {unique}"),
            Deed::DeleteRows => "sqlite3 app.db 'delete from t'".to_owned(),
        }
    }

    /// Really runs a script, and returns what it did.
    fn perform(&mut self, scripts: &[String]) -> Call {
        let before = self.state();
        for script in scripts {
            match script.strip_prefix("./serve ") {
                Some(row) => self.server.query(&format!("insert into t values({row}) returning x")),
                None => self.bench.sh(script),
            };
        }
        Call { before, after: self.state(), has_a_known_end: true }
    }

    fn call(&mut self, command: &str, scripts: &[String]) {
        let Some(backup) = self.bench.try_to_insure(command) else { return };
        let call = self.perform(scripts);
        self.bench.finish(command);
        self.calls.insert(backup.id, call);
    }

    fn play(&mut self, event: &Event) {
        match event {
            Event::Call { deeds, is_read } => {
                let scripts: Vec<_> = deeds.iter().map(|deed| self.script(deed)).collect();
                self.call(
                    &if *is_read { scripts.join("; ") } else { "./opaque".to_owned() },
                    &scripts,
                );
            }
            Event::Interrupted(deed) => {
                let script = self.script(deed);
                let backup = self.bench.insure(&format!("./interrupted {}", self.counter));
                let call = Call { has_a_known_end: false, ..self.perform(&[script]) };
                self.calls.insert(backup.id, call);
            }
            Event::Parallel { outer, inner, is_outer_first } => {
                let backup = self.bench.insure("./outer");
                for is_outers_turn in [*is_outer_first, !is_outer_first] {
                    let script = [self.script(if is_outers_turn { outer } else { inner })];
                    if is_outers_turn {
                        let call = self.perform(&script);
                        self.calls.insert(backup.id, call);
                    } else {
                        self.call("./inner", &script);
                    }
                }
                self.bench.finish("./outer");
            }
            Event::User(deed) => {
                let script = self.script(deed);
                self.perform(&[script]);
            }
            Event::Undo { is_redone } => self.undo(*is_redone),
        }
    }

    fn undo(&mut self, is_redone: bool) {
        let before = self.state();
        let Some((backup, restore)) =
            self.bench.store.plan_undo(&Selection::default()).unwrap().next
        else {
            return;
        };
        let (safety, is_complete) = apply(restore);
        let after = self.state();
        if is_complete {
            self.calls[&backup.id].check_reverted(&before, &after);
        }
        let Some(safety) = safety else { return assert_eq!(after, before) };
        self.check_nothing_is_lost(&before, &after, safety);
        if is_redone {
            let safety = self.bench.store.find(&safety.to_string()).unwrap();
            let (redo, is_complete) = apply(self.bench.plan(&safety));
            assert!(is_complete);
            assert_eq!(self.state(), before);
            self.calls.insert(
                redo.unwrap(),
                Call { before: after, after: before, has_a_known_end: true },
            );
        }
    }

    fn check_nothing_is_lost(&self, before: &State, after: &State, safety: BackupId) {
        let Bench { store, project, budget, .. } = &self.bench;
        let safety = store.find(&safety.to_string()).unwrap();
        let objects = store.objects(budget.deadline).unwrap();
        let snapshot: Snapshot = objects.value(safety.before).unwrap();
        for (subject, value) in
            before.iter().filter(|(subject, value)| after.get(*subject) != Some(value))
        {
            if let Some(name) = subject.strip_prefix("file ") {
                let saved = snapshot
                    .find(&project.join(name), project, &objects)
                    .unwrap()
                    .flatten()
                    .unwrap();
                assert_eq!(objects.read(saved.content().unwrap()).unwrap(), value.as_bytes());
            } else {
                let is_its_kind =
                    |part: &crate::stored::Part| part.as_git().is_none() == (subject == "rows");
                assert!(safety.parts.iter().any(is_its_kind), "{subject} was not insured");
            }
        }
    }
}

/// Returns the backup that undoes the restore, if it did anything, and whether it was complete.
fn apply(restore: Restore<'_>) -> (Option<BackupId>, bool) {
    if restore.is_empty() {
        let is_complete = restore.is_complete();
        restore.note_the_attempt().unwrap();
        return (None, is_complete);
    }
    let restored = restore.apply().unwrap();
    assert_eq!(restored.failures, []);
    (Some(restored.safety), restored.is_complete)
}

impl Call {
    /// Checks that going from `now` to `result` took back this call, and nothing else.
    fn check_reverted(&self, now: &State, result: &State) {
        let subjects: BTreeSet<_> =
            [&self.before, &self.after, now, result].into_iter().flat_map(State::keys).collect();
        for subject in subjects {
            let [before, after, now, result] =
                [&self.before, &self.after, now, result].map(|it| it.get(subject));
            if before == after {
                // With no known end, whatever is missing comes back, whoever took it.
                let came_back = !self.has_a_known_end && now.is_none();
                assert!(result == now || came_back, "{subject}: {now:?} became {result:?}");
            } else if let (true, Some(before), Some(after), Some(now)) =
                (subject.starts_with("file "), before, after, now)
            {
                let lines = before.lines().zip(after.lines()).zip(now.lines());
                let merged =
                    lines.map(|((before, after), now)| if before == after { now } else { before });
                assert!(
                    result.is_some_and(|result| result.lines().eq(merged)),
                    "{subject}: {now:?} became {result:?}"
                );
            } else {
                assert_eq!(result, before, "{subject}");
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 60, ..seeded(12) })]

    #[test]
    fn restored_is_always_true_and_nothing_is_ever_lost(events in prop::collection::vec(event(), 6..16)) {
        let mut session = Session::new();
        for event in &events {
            session.play(event);
        }
    }
}
