//! Parameters in zsh. A value is not split into words, an array's name stands for all of its items,
//! subscripts count from 1, and flags change the result.

use std::collections::BTreeSet;

use crate::languages::bash::Shell;
use crate::languages::bash::expand::fields::{Fields, Wildcards};
use crate::languages::bash::expand::operators::Extent;
use crate::languages::bash::expand::parameter::Selection;
use crate::languages::bash::expand::pattern::Pattern;
use crate::languages::bash::state::Value;
use crate::languages::bash::syntax::{Flag, Parameter, Part, Prefix, is_name};
use crate::languages::quotes::Quoting::{self, Quoted, Unquoted};
use crate::model::word::{HOLE, is_hole};
use crate::reader::cost;
use crate::{Cause, Word};

impl Selection {
    fn array(items: Vec<String>) -> Self {
        Self { items, extent: Extent::AllJoined }
    }

    fn unknown() -> Self {
        Self::one(Some(HOLE.to_string()))
    }

    fn is_array(&self) -> bool {
        self.extent != Extent::OneItem
    }

    fn is_known(&self) -> bool {
        !self.items.iter().any(|item| item.contains(is_hole))
    }
}

impl Shell<'_, '_> {
    /// What a parameter selects, before its operator.
    pub(in super::super) fn select_in_zsh(
        &mut self,
        parameter: &Parameter,
        quoting: Quoting,
    ) -> Selection {
        // A hole among the arguments may be several of them, which bash's rules already allow for.
        let is_positional = parameter.name.parse::<usize>().is_ok() && parameter.index.is_none();
        let is_as_in_bash = is_positional
            || parameter.name == "#"
            || parameter.prefix == Some(Prefix::Indirect)
            || (!self.has_zsh_arrays() && parameter.inner.is_none());
        if is_as_in_bash {
            return self.select(parameter);
        }

        let mut selection = match &parameter.inner {
            Some(inner) => self.select_inner(inner, quoting),
            None => self.select_variable(&parameter.name),
        };
        if parameter.flags.contains(&Flag::Indirect) {
            selection = match &selection.items[..] {
                [name] if is_name(name) => self.select_variable(name),
                _ => Selection::unknown(),
            };
        }
        if let Some(index) = &parameter.index {
            selection = self.apply_subscript(&parameter.name, selection, index);
        }
        if parameter.prefix == Some(Prefix::Length) {
            return length_of(&selection, parameter);
        }
        if selection.is_array() && parameter.flags.contains(&Flag::EachItem) {
            selection.extent = Extent::EachItem;
        }
        // In quotes, an array becomes one text before any operator sees it.
        if quoting == Quoted && selection.extent == Extent::AllJoined {
            let joiner = self.joiner(parameter);
            return Selection::one(Some(selection.items.join(&joiner)));
        }
        selection
    }

    fn select_variable(&mut self, name: &str) -> Selection {
        if name.is_empty() {
            return Selection::one(None);
        }
        let is_arguments = matches!(name, "@" | "*" | "argv");
        let value = self.value(if is_arguments { "@" } else { name });
        let items = value.items();
        self.reader.spend(items.iter().map(|item| cost::ITEM + item.len()).sum());
        let extent = match value {
            Value::Array(_) if name == "@" => Extent::EachItem,
            Value::Array(_) => Extent::AllJoined,
            _ => Extent::OneItem,
        };
        Selection { items, extent }
    }

    fn select_inner(&mut self, inner: &Part, quoting: Quoting) -> Selection {
        let mut fields = Fields::splitting();
        self.push_part(&mut fields, inner, quoting);
        fields.end_field();
        let items: Vec<_> = fields.done.into_iter().map(|field| field.text).collect();
        if items.len() == 1 && !self.gives_array(inner, quoting) {
            return Selection { items, extent: Extent::OneItem };
        }
        Selection::array(items)
    }

    /// Whether an inner expansion is an array even when it has one item.
    fn gives_array(&self, inner: &Part, quoting: Quoting) -> bool {
        match inner {
            Part::Substitution(_) => quoting == Unquoted,
            Part::Parameter(parameter) => {
                let is_array = matches!(self.state.get(&parameter.name).all(), [Value::Array(_)]);
                is_array && parameter.index.is_none() && quoting == Unquoted
            }
            _ => false,
        }
    }

    fn apply_subscript(&mut self, name: &str, whole: Selection, index: &[Part]) -> Selection {
        let subscript = self.joined(index).text;
        self.read_expression(&subscript);
        match subscript.as_str() {
            "@" if whole.is_array() => return Selection { extent: Extent::EachItem, ..whole },
            "@" | "*" => return whole,
            _ => {}
        }
        let Some(range) = Range::parse(&subscript) else {
            return self.select_by_key(name, &whole, &subscript);
        };
        if !whole.is_array() {
            if !whole.is_known() {
                return Selection::unknown();
            }
            let characters: Vec<char> = whole.items.concat().chars().collect();
            return Selection::one(Some(range.of(&characters).iter().collect()));
        }
        if self.has_unknown_positions(name, &whole) {
            return self.select_any_item(&whole);
        }
        let items = range.of(&whole.items).to_vec();
        if subscript.contains(',') {
            Selection { items, ..whole }
        } else {
            Selection::one(items.into_iter().next())
        }
    }

    /// Whether an array's items may not stand where their order says.
    fn has_unknown_positions(&self, name: &str, array: &Selection) -> bool {
        if let [Value::Array(entries)] = self.state.get(name).all() {
            return entries.iter().enumerate().any(|(at, (key, _))| key.parse() != Ok(at));
        }
        array.items.iter().any(|item| item.contains(HOLE))
    }

    /// A subscript that is no plain number is a key, or else arithmetic, which may give any item.
    fn select_by_key(&mut self, name: &str, whole: &Selection, key: &str) -> Selection {
        if let [Value::Array(entries)] = self.state.get(name).all()
            && !key.contains(is_hole)
            && let Some((_, item)) = entries.iter().find(|(own_key, _)| own_key == key)
        {
            return Selection::one(Some(item.clone()));
        }
        if whole.is_array() && !key.contains(',') {
            return self.select_any_item(whole);
        }
        Selection::unknown()
    }

    fn select_any_item(&mut self, array: &Selection) -> Selection {
        match self.choices.pick(array.items.len()) {
            Some(pick) => Selection::one(Some(array.items[pick].clone())),
            None => Selection::unknown(),
        }
    }

    /// Applies `:#`, which drops the items that match, or under the flag `M` keeps only those.
    pub(in super::super) fn filter_items(
        &mut self,
        parameter: &Parameter,
        mut items: Vec<String>,
        pattern: &str,
    ) -> Vec<String> {
        let keeps_matches = parameter.flags.contains(&Flag::Matching);
        if !pattern.contains(is_hole)
            && let Some(pattern) = Pattern::new(pattern)
        {
            items.retain(|item| {
                item.contains(is_hole) || pattern.matches(self.reader, item) != Some(!keeps_matches)
            });
        }
        items
    }

    /// Pushes what a parameter gives after its operator, as its flags say.
    pub(in super::super) fn push_zsh_items(
        &mut self,
        fields: &mut Fields,
        parameter: &Parameter,
        selection: Selection,
        quoting: Quoting,
    ) {
        let flags = &parameter.flags;
        let mut selection = self.apply_flags(parameter, selection);
        if flags.contains(&Flag::Distribute) && selection.is_array() && fields.splits {
            selection = self.select_any_item(&selection);
        }
        if !selection.is_array() || !fields.splits {
            selection.items = vec![selection.items.join(&self.joiner(parameter))];
        }

        let wildcards = if flags.contains(&Flag::Glob) {
            Wildcards::Active
        } else {
            self.wildcards_in_values()
        };
        let splits_by_setting = quoting == Unquoted && self.splits_values();
        let splits = fields.splits && (splits_by_setting || flags.contains(&Flag::SplitWords));
        for (at, item) in selection.items.iter().enumerate() {
            if at > 0 {
                fields.end_field();
            }
            let is_affordable = self.reader.spend(item.len());
            if !is_affordable {
                return;
            }
            let item =
                if wildcards == Wildcards::Active { self.with_home(item) } else { item.clone() };
            if splits {
                fields.push_split(&item, &self.separators(), wildcards);
            } else if quoting == Quoted {
                fields.push(&item, Quoted);
            } else {
                fields.push_value(&item, wildcards);
            }
        }
    }

    /// Where the wildcards in a value count, so does a tilde.
    fn with_home(&self, item: &str) -> String {
        self.reader.expand_home(&Word::new(item)).text().to_owned()
    }

    fn apply_flags(&mut self, parameter: &Parameter, mut selection: Selection) -> Selection {
        let flags = &parameter.flags;
        let text = selection.items.concat();
        let may_hold_command = text.contains(is_hole) || text.contains(['$', '`']);
        if flags.contains(&Flag::Evaluate) && may_hold_command {
            let cause = Cause::Dynamic("a variable whose text is expanded again".into());
            self.reader.unknown(cause);
            return Selection::unknown();
        }
        let changes_match = flags.contains(&Flag::Matching) && parameter.operator != ":#";
        if flags.contains(&Flag::Other) || changes_match {
            return Selection::unknown();
        }

        if flags.iter().any(|flag| matches!(flag, Flag::JoinWith(_) | Flag::SplitAt(_))) {
            selection = Selection::one(Some(selection.items.join(&self.joiner(parameter))));
        }
        for flag in flags {
            if let Flag::SplitAt(separator) = flag {
                let text = selection.items.concat();
                let keeps_empty = flags.contains(&Flag::EachItem) && !separator.is_empty();
                let pieces = text.split(separator).filter(|piece| keeps_empty || !piece.is_empty());
                selection = Selection::array(pieces.map(str::to_owned).collect());
            }
        }
        for flag in flags {
            rearrange(&mut selection.items, flag);
        }
        selection
    }

    /// What stands between the items of an array that becomes one text.
    fn joiner(&mut self, parameter: &Parameter) -> String {
        for flag in &parameter.flags {
            if let Flag::JoinWith(text) = flag {
                return text.clone();
            }
        }
        self.separators().chars().take(1).collect()
    }
}

/// The number of items in an array, or of characters in a text.
fn length_of(selection: &Selection, parameter: &Parameter) -> Selection {
    let count = match selection.extent {
        Extent::OneItem => selection.items.concat().chars().count(),
        _ => selection.items.len(),
    };
    if parameter.operator.is_empty() {
        Selection::count(count, selection.is_known())
    } else {
        Selection::unknown()
    }
}

/// Applies a flag that changes the case or the order of items.
fn rearrange(items: &mut Vec<String>, flag: &Flag) {
    match flag {
        Flag::Uppercase => *items = items.iter().map(|item| item.to_uppercase()).collect(),
        Flag::Lowercase => *items = items.iter().map(|item| item.to_lowercase()).collect(),
        Flag::Ascending => items.sort(),
        Flag::Descending => items.sort_by(|left, right| right.cmp(left)),
        Flag::Unique => {
            let mut seen = BTreeSet::new();
            items.retain(|item| item.contains(is_hole) || seen.insert(item.clone()));
        }
        _ => {}
    }
}

/// A subscript of `first` or `first,last`. Each counts from 1, or back from -1.
struct Range {
    first: isize,
    last: isize,
}

impl Range {
    fn parse(subscript: &str) -> Option<Self> {
        let (first, last) = subscript.split_once(',').unwrap_or((subscript, subscript));
        Some(Self { first: first.trim().parse().ok()?, last: last.trim().parse().ok()? })
    }

    fn of<'a, T>(&self, items: &'a [T]) -> &'a [T] {
        let position = |bound: isize| match usize::try_from(bound) {
            Ok(from_start) => from_start,
            Err(_) => (items.len() + 1).saturating_add_signed(bound),
        };
        let start = position(self.first).saturating_sub(1);
        items.get(start..position(self.last).min(items.len())).unwrap_or_default()
    }
}
