//! Random trees, damaged at random and rolled back, with and without a fault at every write.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, symlink};
use std::path::{Path, PathBuf};

use filetime::FileTime;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use termaxa_preview::Impact;

use super::bench::{Bench, Picture, SESSION, noise, paths};
use super::faults::{Fault, with_fault};
use crate::backup::SavePlan;
use crate::stored::{Intent, Reach};
use crate::{Backup, Lifetime, Occasion, Origin, Restored, Result, Retention, Selection, sys};

const NAMES: [&[u8]; 5] = [b"a", b"b", b"two\nlines", b".env", ODD];
const ODD: &[u8] = if cfg!(target_os = "macos") { b"-rf" } else { b"-\xe9" };

/// One thing done to a tree. The numbers pick among the paths that exist at the time.
#[derive(Clone, Debug)]
enum Op {
    Write { at: Place, seed: u64, len: usize },
    Sparse(Place),
    Directory(Place),
    Symlink(Place, usize),
    HardLink(Place, usize),
    Move(Place, usize),
    Append(usize),
    Delete(usize),
    Chmod(usize, u32),
    Touch(usize),
    Xattr(usize, u8),
}

/// A directory and a name in it.
type Place = (usize, usize);

fn op() -> impl Strategy<Value = Op> {
    let place = (0..64_usize, 0..NAMES.len());
    let pick = 0..64_usize;
    let len = prop_oneof![1 => Just(0), 8 => 1..300_usize, 1 => 60_000..300_000_usize];
    let mode = prop::sample::select(&[0o500, 0o555, 0o700, 0o755, 0o2775, 0o777][..]);
    prop_oneof![
        5 => (place.clone(), 0..4_u64, len).prop_map(|(at, seed, len)| Op::Write { at, seed, len }),
        1 => place.clone().prop_map(Op::Sparse),
        4 => place.clone().prop_map(Op::Directory),
        1 => (place.clone(), pick.clone()).prop_map(|(at, to)| Op::Symlink(at, to)),
        2 => (place.clone(), pick.clone()).prop_map(|(at, to)| Op::HardLink(at, to)),
        2 => (place, pick.clone()).prop_map(|(at, from)| Op::Move(at, from)),
        1 => pick.clone().prop_map(Op::Append),
        2 => pick.clone().prop_map(Op::Delete),
        2 => (pick.clone(), mode).prop_map(|(at, mode)| Op::Chmod(at, mode)),
        1 => pick.clone().prop_map(Op::Touch),
        1 => (pick, any::<u8>()).prop_map(|(at, value)| Op::Xattr(at, value)),
    ]
}

fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(stat) if stat.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

/// An op that does not fit the tree, such as a move into itself, fails and changes what it got to.
fn apply(op: &Op, top: &Path) -> io::Result<()> {
    let all = paths(top);
    let among = |test: fn(&fs::Metadata) -> bool, skip: usize, pick: usize| {
        let fitting = all[skip..].iter().filter(|path| test(&path.symlink_metadata().unwrap()));
        let fitting: Vec<_> = fitting.collect();
        fitting
            .get(pick % fitting.len().max(1))
            .map(|path| path.to_path_buf())
            .ok_or(io::ErrorKind::NotFound)
    };
    let file = |pick| among(fs::Metadata::is_file, 1, pick);
    let real = |pick| among(|stat| !stat.is_symlink(), 1, pick);
    let place = |&(directory, name): &Place| {
        among(fs::Metadata::is_dir, 0, directory).map(|it| it.join(OsStr::from_bytes(NAMES[name])))
    };
    let emptied =
        |at| place(at).map_err(io::Error::from).and_then(|path| remove(&path).map(|()| path));
    match op {
        Op::Write { at, seed, len } => {
            let is_file = place(at)?.symlink_metadata().is_ok_and(|stat| stat.is_file());
            fs::write(if is_file { place(at)? } else { emptied(at)? }, noise(*seed, *len))
        }
        Op::Sparse(at) => {
            let file = File::create(emptied(at)?)?;
            file.write_all_at(b"island", 400_000).and_then(|()| file.set_len(1 << 20))
        }
        Op::Directory(at) => fs::create_dir(emptied(at)?),
        Op::Symlink(at, to) => symlink(real(*to)?, emptied(at)?),
        Op::HardLink(at, to) => fs::hard_link(file(*to)?, emptied(at)?),
        Op::Move(at, from) => fs::rename(among(|_| true, 1, *from)?, place(at)?),
        Op::Append(at) => File::options().append(true).open(file(*at)?)?.write_all(b"more"),
        Op::Delete(at) => remove(&among(|_| true, 1, *at)?),
        Op::Chmod(at, mode) => sys::set_mode(&real(*at)?, *mode),
        Op::Touch(at) => filetime::set_file_mtime(file(*at)?, FileTime::from_unix_time(1_000, 7)),
        Op::Xattr(at, value) => xattr::set(real(*at)?, "user.note", &[*value]),
    }
}

struct Case {
    bench: Bench,
    checkpoint: bool,
    before: Picture,
}

impl Case {
    fn new(build: &[Op], checkpoint: bool) -> Self {
        let bench = Bench::in_memory();
        fs::create_dir(bench.project.join("tree")).unwrap();
        let mut case = Self { bench, checkpoint, before: Picture::new() };
        case.before = case.damage(build);
        case
    }

    fn top(&self) -> PathBuf {
        self.bench.project.join("tree")
    }

    fn damage(&self, ops: &[Op]) -> Picture {
        for op in ops {
            _ = apply(op, &self.top());
        }
        self.bench.picture()
    }

    fn insure(&self) -> Result<Backup> {
        let Bench { store, budget, project, .. } = &self.bench;
        let top = self.top();
        let order = match self.checkpoint {
            true => SavePlan { checkpoints: vec![project], ..SavePlan::default() },
            false => SavePlan {
                targets: vec![(&top, Reach::Tree, Intent::Other)],
                ..SavePlan::default()
            },
        };
        let occasion = Occasion { session: Some(SESSION), ..Occasion::new("damage") };
        let backup =
            store.take(&order, &Impact::default(), Origin::Command, &occasion, budget, &|_| {})?;
        let backup = backup.unwrap();
        store.await_call("call", backup.id).map(|()| backup)
    }

    fn finish(&self) -> Result<Backup> {
        Ok(self
            .bench
            .store
            .finish("call", crate::Ending::default(), &self.bench.budget)?
            .unwrap()
            .backup)
    }

    fn wipe(&self) {
        let directories =
            paths(&self.top()).into_iter().filter(|it| it.is_dir() && !it.is_symlink());
        for directory in directories {
            sys::set_mode(&directory, 0o700).unwrap();
        }
        fs::remove_dir_all(self.top()).unwrap();
    }

    fn put_back(&self, backup: &Backup) {
        let selection = Selection { everything: true, force: true, ..Selection::default() };
        self.bench.store.plan_rollback(backup, &selection).unwrap().apply().unwrap();
    }

    #[track_caller]
    fn assert_sound(&self) {
        assert_eq!(self.bench.store.verify().unwrap().damaged, []);
    }
}

/// Runs `attempt` with a fault at its first write, then at its second, until it gets to the end.
/// Each time, `prepare` makes a fresh case and `check` is told whether the attempt succeeded.
fn at_every_write<C>(
    fault: Fault,
    prepare: impl Fn() -> C,
    attempt: impl Fn(&C) -> Result<()>,
    check: impl Fn(&C, bool),
) {
    for write in 0.. {
        let case = prepare();
        let (result, struck) = with_fault(fault, write, || attempt(&case));
        check(&case, result.is_ok());
        if !struck {
            result.unwrap();
            return assert!(write > 3, "only {write} writes were seen");
        }
    }
}

fn differences(found: &Picture, expected: &Picture) -> Vec<String> {
    let all: BTreeSet<_> = found.keys().chain(expected.keys()).collect();
    let differing = all.into_iter().filter(|path| found.get(*path) != expected.get(*path));
    differing
        .map(|path| format!("{path:?} is {:?}, not {:?}", found.get(path), expected.get(path)))
        .collect()
}

pub(super) fn seeded(cases: u32) -> ProptestConfig {
    let default = ProptestConfig::default();
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { default.cases } else { cases };
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..default }
}

fn ops(count: std::ops::Range<usize>) -> impl Strategy<Value = Vec<Op>> {
    prop::collection::vec(op(), count)
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn any_damage_rolls_back_exactly_and_so_does_the_rollback(
        build in ops(0..30), damage in ops(1..10), checkpoint: bool
    ) {
        let case = Case::new(&build, checkpoint);
        case.insure()?;
        let damaged = case.damage(&damage);
        let restore = case.bench.plan(&case.finish()?);
        prop_assert_eq!(restore.leftovers(), []);
        let Restored { safety, failures, .. } = restore.apply()?;
        prop_assert_eq!(failures, []);
        prop_assert_eq!(differences(&case.bench.picture(), &case.before), [""; 0]);

        prop_assert_eq!(case.bench.rollback(&case.bench.store.find(&safety.to_string())?), []);
        prop_assert_eq!(differences(&case.bench.picture(), &damaged), [""; 0]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(2) })]

    #[test]
    fn an_interrupted_backup_is_whole_or_absent(build in ops(8..14), damage in ops(2..6), checkpoint: bool) {
        for fault in [Fault::Kill, Fault::Full] {
            let attempt = |case: &Case| {
                case.insure()?;
                case.damage(&damage);
                case.finish().map(drop)
            };
            at_every_write(fault, || Case::new(&build, checkpoint), attempt, |case, _| {
                case.assert_sound();
                for backup in case.bench.store.list().unwrap() {
                    case.put_back(&backup);
                }
                assert_eq!(case.bench.picture(), case.before);
                let now = case.bench.picture();
                let next = case.insure().unwrap();
                case.wipe();
                case.put_back(&next);
                assert_eq!(case.bench.picture(), now);
            });
        }
    }

    #[test]
    fn an_interrupted_restore_is_finished_or_put_back(build in ops(8..14), damage in ops(4..8), pull: bool) {
        for fault in [Fault::Kill, Fault::Full] {
            let prepare = || {
                let case = Case::new(&build, true);
                let Bench { store, budget, .. } = &case.bench;
                store.set_ripcord(SESSION, "test", Lifetime::Day).unwrap();
                store.before_change(Some(SESSION), Vec::new(), budget).unwrap();
                case.insure().unwrap();
                fs::write(case.top().join("new"), "work").unwrap();
                let damaged = case.damage(&damage);
                let backup = case.finish().unwrap();
                (case, backup, damaged)
            };
            let attempt = |(Case { bench: Bench { store, .. }, .. }, backup, _): &(Case, Backup, _)| {
                match store.ripcord(SESSION)? {
                    Some(point) if pull => store.plan_pull(&point, &[])?.apply().map(drop),
                    _ => store.plan_rollback(backup, &Selection::default())?.apply().map(drop),
                }
            };
            at_every_write(fault, prepare, attempt, |state @ (case, _, damaged), succeeded| {
                case.bench.store.recover().unwrap();
                let now = case.bench.picture();
                let undone = differences(&now, damaged);
                let done = differences(&now, &case.before);
                assert!(done.is_empty() || (!succeeded && undone.is_empty()), "{done:#?} {undone:#?}");
                case.assert_sound();
                attempt(state).unwrap();
                assert_eq!(case.bench.picture(), case.before);
            });
        }
    }

    #[test]
    fn an_interrupted_prune_keeps_what_it_should(build in ops(8..14), damage in ops(4..8), checkpoint: bool) {
        let keep_one = Retention::new(1, 0, u64::MAX);
        let prepare = || {
            let mut case = Case::new(&build, checkpoint);
            case.insure().unwrap();
            fs::write(case.top().join("new"), "work").unwrap();
            case.before = case.damage(&damage);
            let newest = case.insure().unwrap();
            (case, newest)
        };
        let attempt = |(case, _): &(Case, Backup)| case.bench.store.prune(&keep_one).map(drop);
        for fault in [Fault::Kill, Fault::Full] {
            at_every_write(fault, prepare, attempt, |state @ (case, newest), _| {
                case.assert_sound();
                attempt(state).unwrap();
                assert_eq!(case.bench.store.ids().unwrap(), [newest.id]);
                case.wipe();
                case.put_back(newest);
                assert_eq!(case.bench.picture(), case.before);
            });
        }
    }
}
