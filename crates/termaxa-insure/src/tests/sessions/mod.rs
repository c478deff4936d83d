//! Random sessions in a real repository, beside a real SQLite server, held against a model.
//!
//! After every restore two things hold. If it says that it is complete, the project is as the model
//! has it. And whatever existed before it still exists, on disk or in the backup that it took.

mod events;
mod model;

use std::collections::HashMap;
use std::time::Duration;
use std::{fs, thread};

use proptest::prelude::*;

use self::events::{Deed, Event, NAMES, event, event_with_turns};
use self::model::{Effect, Missing, State, check_reverted};
use super::bench::{Bench, Running, paths};
use super::random::seeded;
use crate::stored::Snapshot;
use crate::{BackupId, CallStart, Ending, Occasion, Prompt, Restore, Selection, Span};

const SESSIONS: [&str; 2] = ["first", "second"];
const SETUP: &str = "git init -q -b main; printf 'app.db*\\n' > .gitignore; mkdir dir
    for f in a dir/c; do printf '%s top\\n-\\n-\\n-\\nend\\n' $f > $f; done; git add -A; git commit -qm first";

/// What the model knows of one call.
struct Call {
    effect: Effect,
    backup: Option<BackupId>,
    turn: Option<BackupId>,
    session: &'static str,
    has_a_known_end: bool,
    is_undone: bool,
}

/// What the model knows of one restore.
struct PastRestore {
    effect: Effect,
    /// The positions of the calls that it took back, or brought back.
    flipped: Vec<usize>,
}

/// A call that has begun.
struct Begun {
    key: String,
    backup: Option<BackupId>,
    turn: Option<BackupId>,
}

struct Session {
    server: Running,
    bench: Bench,
    /// Whether the store is told of turns.
    has_turns: bool,
    session: &'static str,
    calls: Vec<Call>,
    restores: HashMap<BackupId, PastRestore>,
    /// Makes each edit, row and name different from all others.
    counter: u32,
}

impl Session {
    fn new(has_turns: bool) -> Self {
        let bench = Bench::in_memory();
        bench.sh(SETUP);
        let server = bench.start_database();
        Self {
            server,
            bench,
            has_turns,
            session: SESSIONS[0],
            calls: Vec::new(),
            restores: HashMap::new(),
            counter: 0,
        }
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

    /// Really runs scripts, and returns what they did.
    fn perform(&mut self, scripts: &[String]) -> Effect {
        let before = self.state();
        for script in scripts {
            match script.strip_prefix("./serve ") {
                Some(row) => self.server.query(&format!("insert into t values({row}) returning x")),
                None => self.bench.sh(script),
            };
        }
        Effect { before, after: self.state() }
    }

    fn begin(&mut self, command: &str) -> Begun {
        self.counter += 1;
        let key = self.counter.to_string();
        let Bench { store, budget, project, .. } = &self.bench;
        let start = CallStart {
            session: self.session,
            turn: None,
            is_subagent: false,
            call: &key,
            agent: None,
            folder: project,
            runs_a_program: true,
        };
        let turn = if self.has_turns {
            store.note_call(&start, Default::default, budget).unwrap()
        } else {
            None
        };
        let occasion = Occasion {
            session: Some(self.session),
            call: Some(&key),
            turn,
            ..Occasion::new(command)
        };
        let backup = store.insure(&self.bench.impact(command), &occasion, budget).unwrap();
        Begun { backup: backup.map(|backup| backup.id), key, turn }
    }

    fn work(&mut self, call: &Begun, scripts: &[String]) {
        let effect = self.perform(scripts);
        let Begun { backup, turn, .. } = *call;
        self.calls.push(Call {
            effect,
            backup,
            turn,
            session: self.session,
            has_a_known_end: false,
            is_undone: false,
        });
    }

    fn end(&mut self, begun: &Begun) {
        let Bench { store, budget, .. } = &self.bench;
        store.note_end_of_call(self.session, &begun.key, Ending::default()).unwrap();
        store.finish(&begun.key, Ending::default(), budget).unwrap();
        for call in self.calls.iter_mut().filter(|call| call.backup == begun.backup) {
            call.has_a_known_end = true;
        }
    }

    fn call(&mut self, command: &str, scripts: &[String]) {
        let call = self.begin(command);
        self.work(&call, scripts);
        self.end(&call);
    }

    fn play(&mut self, event: &Event) {
        let Bench { store, budget, .. } = &self.bench;
        match event {
            Event::Call { deeds, is_read } => {
                let scripts: Vec<_> = deeds.iter().map(|deed| self.script(deed)).collect();
                self.call(
                    &if *is_read { scripts.join("; ") } else { "./opaque".to_owned() },
                    &scripts,
                );
            }
            Event::Misread(deed) => {
                let script = self.script(deed);
                self.call("ls", &[script]);
            }
            Event::Interrupted(deed) => {
                let script = self.script(deed);
                let call = self.begin("./interrupted");
                self.work(&call, &[script]);
            }
            Event::Parallel { outer, inner, is_outer_first } => {
                let call = self.begin("./outer");
                for is_outers_go in [*is_outer_first, !is_outer_first] {
                    let script = [self.script(if is_outers_go { outer } else { inner })];
                    if is_outers_go {
                        self.work(&call, &script)
                    } else {
                        self.call("./inner", &script)
                    }
                }
                self.end(&call);
            }
            Event::User(deed) => {
                let script = self.script(deed);
                self.perform(&[script]);
                // No person's save is within a tick of the clock of the agent's next call.
                thread::sleep(Duration::from_millis(15));
            }
            Event::Prompt => {
                store
                    .note_prompt(
                        &Prompt { session: self.session, turn: None, words: Some("go") },
                        budget,
                    )
                    .unwrap();
            }
            Event::Stop => store.note_stop(self.session, budget).unwrap(),
            Event::SwitchAgent => self.session = SESSIONS[usize::from(self.session == SESSIONS[0])],
            Event::Evict(index) => {
                let ids: Vec<_> = self.calls.iter().filter_map(|call| call.backup).collect();
                if !ids.is_empty() {
                    store.discard(*index.get(&ids)).unwrap();
                }
            }
            Event::Undo | Event::UndoTurn | Event::UndoSession | Event::Redo => self.restore(event),
        }
    }

    fn plan(&self, event: &Event) -> Option<Restore<'_>> {
        let store = &self.bench.store;
        let all = Selection::default();
        let span = match event {
            Event::Undo => return Some(store.plan_undo(&all).unwrap().next?.1),
            Event::Redo => return Some(store.plan_redo(&all).unwrap()?.1),
            Event::UndoTurn => Span::Turn(store.last_turn(&all).unwrap()?.id),
            _ => Span::Session(self.session.to_owned()),
        };
        store.plan_span(&span, &all).unwrap()
    }

    fn restore(&mut self, event: &Event) {
        let before = self.state();
        let Some(restore) = self.plan(event) else { return };
        if restore.is_empty() {
            restore.note_the_attempt().unwrap();
            assert_eq!(self.state(), before);
            return self.follow(Effect { after: before.clone(), before }, false);
        }
        let restored = restore.apply().unwrap();
        assert_eq!(restored.failures, []);
        let after = self.state();
        self.check_nothing_is_lost(&before, &after, restored.safety);
        self.follow(Effect { before, after }, restored.is_complete);
    }

    /// Brings the model up to date with the restore that has just been made, and checks it if it is complete.
    fn follow(&mut self, effect: Effect, is_complete: bool) {
        let safety = self.bench.store.list().unwrap().pop().unwrap();
        let reversal = safety.reversal().unwrap();
        let is_meant = |call: &Call| {
            let is_named = call.backup.is_some_and(|id| reversal.reverts.contains(&id));
            match &reversal.span {
                Some(Span::Turn(turn)) => is_named || (!call.is_undone && call.turn == Some(*turn)),
                Some(_) => {
                    is_named
                        || (!call.is_undone
                            && reversal.span == Some(Span::Session(call.session.to_owned())))
                }
                None => is_named,
            }
        };
        let mut flipped: Vec<_> =
            (0..self.calls.len()).filter(|at| is_meant(&self.calls[*at])).collect();
        let mut effects: Vec<_> = flipped.iter().map(|at| &self.calls[*at].effect).collect();
        let is_sure =
            reversal.span.is_none() && flipped.iter().all(|at| self.calls[*at].has_a_known_end);
        flipped.retain(|at| !self.calls[*at].is_undone);
        if let Some(earlier) = reversal.reverts.first().and_then(|id| self.restores.get(id)) {
            effects = vec![&earlier.effect];
            flipped.clone_from(&earlier.flipped);
        }
        if is_complete {
            let missing = if is_sure { Missing::StaysMissing } else { Missing::MayComeBack };
            check_reverted(&effects, &effect.before, &effect.after, missing);
        }
        for at in &flipped {
            self.calls[*at].is_undone ^= true;
        }
        self.restores.insert(safety.id, PastRestore { effect, flipped });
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

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 100, ..seeded(10) })]

    #[test]
    fn restored_is_always_true_and_nothing_is_ever_lost(events in prop::collection::vec(event(), 6..16)) {
        let mut session = Session::new(false);
        for event in &events {
            session.play(event);
        }
    }

    #[test]
    fn the_same_holds_for_turns_and_sessions(events in prop::collection::vec(event_with_turns(), 8..20)) {
        let mut session = Session::new(true);
        for event in &events {
            session.play(event);
        }
    }
}
