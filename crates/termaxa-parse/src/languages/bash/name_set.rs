//! A set of names that depends on which branches the shell took.

use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Clone, Debug, Default)]
pub(super) struct NameSet(Rc<BTreeMap<Rc<str>, Membership>>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Membership {
    OnEveryBranch,
    OnSomeBranches,
}

impl NameSet {
    pub(super) fn insert(&mut self, name: &str) {
        Rc::make_mut(&mut self.0).insert(name.into(), Membership::OnEveryBranch);
    }

    pub(super) fn remove(&mut self, name: &str) {
        Rc::make_mut(&mut self.0).remove(name);
    }

    pub(super) fn may_contain(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub(super) fn surely_contains(&self, name: &str) -> bool {
        self.0.get(name) == Some(&Membership::OnEveryBranch)
    }

    /// Takes in the set of another branch.
    pub(super) fn merge(&mut self, other: &Self) {
        if Rc::ptr_eq(&self.0, &other.0) {
            return;
        }
        let mut merged = BTreeMap::new();
        for name in self.0.keys().chain(other.0.keys()) {
            let is_sure = self.surely_contains(name) && other.surely_contains(name);
            let membership =
                if is_sure { Membership::OnEveryBranch } else { Membership::OnSomeBranches };
            merged.insert(name.clone(), membership);
        }
        self.0 = Rc::new(merged);
    }

    /// Whether every name that `other` may contain may be in this set too.
    pub(super) fn includes(&self, other: &Self) -> bool {
        other.0.keys().all(|name| self.may_contain(name))
    }
}
