//! What may happen in a random session.

use proptest::prelude::*;

pub(super) const NAMES: [&str; 4] = ["a", "b", "dir/c", "dir/d"];

/// One thing that an agent's command or the user does.
#[derive(Clone, Debug)]
pub(super) enum Deed {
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
pub(super) enum Event {
    Call {
        deeds: Vec<Deed>,
        is_read: bool,
    },
    /// A call that the gate takes for a read, and so does not insure.
    Misread(Deed),
    /// A call whose end is never reported.
    Interrupted(Deed),
    /// A second call starts and ends inside the first, before or after the first does its work.
    Parallel {
        outer: Deed,
        inner: Deed,
        is_outer_first: bool,
    },
    User(Deed),
    Prompt,
    Stop,
    /// The other of the two agents works next.
    SwitchAgent,
    /// Retention removes one call's backup.
    Evict(prop::sample::Index),
    Undo,
    UndoTurn,
    UndoSession,
    Redo,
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

fn call() -> impl Strategy<Value = Event> {
    prop_oneof![
        5 => (prop::collection::vec(deed(), 1..3), any::<bool>())
            .prop_map(|(deeds, is_read)| Event::Call { deeds, is_read }),
        1 => deed().prop_map(Event::Interrupted),
        1 => (deed(), deed(), any::<bool>())
            .prop_map(|(outer, inner, is_outer_first)| Event::Parallel { outer, inner, is_outer_first }),
    ]
}

/// Calls, the user's work, and undoing one command at a time.
pub(super) fn event() -> impl Strategy<Value = Event> {
    prop_oneof![7 => call(), 2 => deed().prop_map(Event::User), 4 => Just(Event::Undo), 2 => Just(Event::Redo)]
}

/// All of that, and turns.
pub(super) fn event_with_turns() -> impl Strategy<Value = Event> {
    prop_oneof![
        12 => call(),
        1 => deed().prop_map(Event::Misread),
        2 => deed().prop_map(Event::User),
        3 => Just(Event::Prompt),
        2 => Just(Event::Stop),
        2 => Just(Event::SwitchAgent),
        1 => any::<prop::sample::Index>().prop_map(Event::Evict),
        1 => Just(Event::Undo),
        4 => Just(Event::UndoTurn),
        1 => Just(Event::UndoSession),
        3 => Just(Event::Redo),
    ]
}
