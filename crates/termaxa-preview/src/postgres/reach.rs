//! Everything that one statement reaches, by the catalog's account of what depends on what.

use termaxa_parse::{Effect, Manner, SqlObject, SqlOp, Statement};

use super::catalog::{KeyAction, Reference, TriggerEvent};
use super::{Catalog, Relation, RelationKind, Result};

/// What a statement does to a database.
#[derive(Default)]
pub(crate) struct Reach {
    /// What it names.
    pub(crate) named: Vec<Relation>,
    /// What it names that does not exist.
    pub(crate) missing: Vec<String>,
    /// What it names without a schema, and several schemas have. A start-up file or a function may
    /// move the search path unseen.
    pub(crate) ambiguous: Vec<String>,
    /// Whether it changes rows that another server holds.
    pub(crate) is_elsewhere: bool,
    /// The other tables and views that it empties, changes or drops.
    pub(crate) reached: Vec<Relation>,
    /// The tables whose foreign keys refer to those.
    pub(crate) referring: Vec<Relation>,
    /// The views on what it names.
    pub(crate) views: Vec<Relation>,
    /// What it cannot go past without `CASCADE`.
    pub(crate) obstacles: Vec<String>,
    /// What has to be dumped for it to be undone.
    pub(crate) to_save: Vec<Relation>,
    /// Why a dump of those would not undo it.
    pub(crate) gap: Option<String>,
    /// The triggers that it fires, which may reach anything.
    pub(crate) triggers: Vec<String>,
}

/// What happens to one relation. Columns are those that change, and none means any.
#[derive(Clone, PartialEq)]
enum Harm {
    Update(Vec<String>),
    Delete,
    Truncate,
    Alter(Vec<String>),
    Drop,
}

impl Harm {
    fn trigger_event(&self) -> Option<TriggerEvent> {
        match self {
            Self::Update(_) => Some(TriggerEvent::Update),
            Self::Delete => Some(TriggerEvent::Delete),
            Self::Truncate => Some(TriggerEvent::Truncate),
            Self::Alter(_) | Self::Drop => None,
        }
    }

    fn rollback(&self) -> Rollback {
        match self {
            Self::Update(_) | Self::Delete | Self::Truncate => Rollback::Refill,
            Self::Alter(_) | Self::Drop => Rollback::Recreate,
        }
    }
}

/// How a rollback brings relations back.
#[derive(Clone, Copy, PartialEq)]
enum Rollback {
    /// It empties them and loads their rows.
    Refill,
    /// It drops them and makes them anew, along with the views on them.
    Recreate,
}

/// Where the harm to one relation goes next.
#[derive(Default)]
struct Spread {
    always: Vec<(Relation, Harm)>,
    /// Without `CASCADE`, these make the statement fail instead.
    with_cascade: Vec<(Relation, Harm)>,
    /// The tables whose foreign keys a drop removes. They stay, but the drop needs `CASCADE`.
    losing_keys: Vec<String>,
}

impl Reach {
    /// Follows a statement from the relations that it names to all that it changes.
    pub(crate) fn of(
        catalog: &Catalog,
        statement: &Statement,
        names: &[String],
        search_path: Option<&str>,
        effect: &Effect,
    ) -> Result<Self> {
        let columns = statement.columns.iter().map(|column| catalog_name(column)).collect();
        let harm = match statement.op {
            SqlOp::DropDatabase => return Self::of_everything(catalog, names),
            SqlOp::Upsert | SqlOp::Update => Harm::Update(columns),
            SqlOp::Delete => Harm::Delete,
            SqlOp::Truncate => Harm::Truncate,
            SqlOp::Alter => Harm::Alter(columns),
            _ => Harm::Drop,
        };
        let mut reach = Self::default();
        for name in names {
            match catalog.find(name, search_path)? {
                Some(relation) => {
                    if !name.contains('.') && catalog.has_namesake(&relation)? {
                        reach.ambiguous.push(name.clone());
                    }
                    reach.is_elsewhere |=
                        relation.kind == RelationKind::Other && harm.rollback() == Rollback::Refill;
                    reach.named.push(relation);
                }
                None => reach.missing.push(name.clone()),
            }
        }

        // The list grows as it is walked. Nothing enters it twice, so a cycle of keys ends.
        let mut harmed: Vec<_> =
            reach.named.iter().map(|named| (named.clone(), harm.clone())).collect();
        let mut position = 0;
        while let Some((relation, harm)) = harmed.get(position).cloned() {
            position += 1;
            let spread = reach.follow(catalog, &relation, &harm)?;
            add_all(&mut harmed, spread.always);
            if effect.manner.contains(Manner::Cascading) {
                add_all(&mut harmed, spread.with_cascade);
            } else {
                add_all(&mut reach.obstacles, spread.losing_keys);
                let in_the_way = spread.with_cascade.into_iter().map(|(other, _)| other.name);
                add_all(&mut reach.obstacles, in_the_way);
            }
            if !reach.named.contains(&relation) {
                add(&mut reach.reached, relation);
            }
        }

        let named: Vec<_> = reach.named.iter().map(|relation| &relation.name).collect();
        reach.obstacles.retain(|name| !named.contains(&name));
        reach.referring.retain(|table| !named.contains(&&table.name));
        reach.plan_dump(catalog, harm.rollback())?;
        Ok(reach)
    }

    /// What has to be dumped for these relations to be made anew, and not only refilled.
    pub(crate) fn of_recreating(catalog: &Catalog, relations: Vec<Relation>) -> Result<Self> {
        let mut reach = Self { named: relations, ..Self::default() };
        reach.plan_dump(catalog, Rollback::Recreate)?;
        Ok(reach)
    }

    /// `DROP SCHEMA` and `DROP DATABASE`, whose objects are named as `schema public`.
    fn of_everything(catalog: &Catalog, names: &[String]) -> Result<Self> {
        let mut reach = Self::default();
        for name in names.iter().filter(|name| !name.starts_with("owned ")) {
            let schema = match SqlObject::of(name) {
                SqlObject::Schema(schema) => Some(schema),
                _ => None,
            };
            reach.named.extend(catalog.tables(schema)?);
        }
        Ok(reach)
    }

    /// Notes the keys, views and triggers around `relation`, and returns where the harm spreads.
    fn follow(&mut self, catalog: &Catalog, relation: &Relation, harm: &Harm) -> Result<Spread> {
        let mut spread = Spread::default();
        for child in catalog.children(relation)? {
            // Partitions are dropped with their table, but tables that inherit from it are not.
            if *harm == Harm::Drop && relation.kind != RelationKind::Partitioned {
                spread.with_cascade.push((child, Harm::Drop));
            } else {
                spread.always.push((child, harm.clone()));
            }
        }
        for key in catalog.references(relation)? {
            spread.follow_key(&key, relation, harm);
            add(&mut self.referring, key.from);
        }

        let views = catalog.views(relation, None)?;
        let mut broken_views = Vec::new();
        if *harm == Harm::Drop {
            broken_views = views.clone();
        } else if let Harm::Alter(columns) = harm {
            for column in columns {
                broken_views.extend(catalog.views(relation, Some(column))?);
            }
        }
        spread.with_cascade.extend(broken_views.into_iter().map(|view| (view, Harm::Drop)));
        add_all(&mut self.views, views);

        if let Some(event) = harm.trigger_event() {
            add_all(&mut self.triggers, catalog.triggers_on(relation, event)?);
        }
        Ok(spread)
    }

    /// Works out what to dump, and whether that would be enough.
    fn plan_dump(&mut self, catalog: &Catalog, rollback: Rollback) -> Result<()> {
        let mut saved: Vec<_> = self.named.iter().chain(&self.reached).cloned().collect();
        let mut position = 0;
        while let Some(relation) = saved.get(position).cloned() {
            position += 1;
            add_all(&mut saved, catalog.children(&relation)?);
            add_all(&mut saved, catalog.partitioned_parents(&relation)?);
            if rollback == Rollback::Recreate {
                add_all(&mut saved, catalog.views(&relation, None)?);
            }
            if self.gap.is_none() {
                self.gap = gap(catalog, &relation, rollback)?;
            }
        }
        let not_owned = saved.iter().chain(&self.referring).find(|relation| !relation.is_owned);
        if self.gap.is_none()
            && let Some(relation) = not_owned
        {
            self.gap = Some(format!("a restore needs the owner of {}", relation.name));
        }
        self.to_save = saved;
        Ok(())
    }
}

impl Spread {
    /// Adds what `harm` to `relation` does to a table that refers to it by `key`.
    fn follow_key(&mut self, key: &Reference, relation: &Relation, harm: &Harm) {
        let table = key.from.clone();
        let key_changes = Harm::Update(key.from_columns.clone());
        match harm {
            Harm::Delete => match key.on_delete {
                KeyAction::Cascade => self.always.push((table, Harm::Delete)),
                KeyAction::SetValue => self.always.push((table, key_changes)),
                KeyAction::Refuse => {}
            },
            Harm::Update(columns) => {
                let touches_key = columns.is_empty()
                    || columns.iter().any(|column| key.to_columns.contains(column));
                if touches_key && key.on_update != KeyAction::Refuse {
                    self.always.push((table, key_changes));
                }
            }
            Harm::Truncate => self.with_cascade.push((table, Harm::Truncate)),
            Harm::Drop if table != *relation => self.losing_keys.push(table.name),
            Harm::Drop | Harm::Alter(_) => {}
        }
    }
}

/// Why a dump of `relation` would not bring it back.
fn gap(catalog: &Catalog, relation: &Relation, rollback: Rollback) -> Result<Option<String>> {
    let name = &relation.name;
    if relation.kind == RelationKind::Other {
        return Ok(Some(match catalog.index_definition(relation)? {
            Some(definition) => {
                format!("an index holds no rows; this makes it again: {definition}")
            }
            None => format!("the rows of {name} are not in this database"),
        }));
    }
    if rollback == Rollback::Refill && relation.kind == RelationKind::View {
        return Ok(Some(format!("{name} is a view, and its tables are not traced")));
    }
    if rollback == Rollback::Recreate
        && let Some(dependent) = catalog.other_dependents(relation)?.first()
    {
        return Ok(Some(format!("{dependent} depends on {name}, and is not dumped")));
    }
    Ok(None)
}

/// Appends `item`, unless the list has it already.
fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

fn add_all<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        add(list, item);
    }
}

/// A name as the catalog holds it: in lower case, unless it is quoted.
pub(crate) fn catalog_name(name: &str) -> String {
    match name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) {
        Some(quoted) => quoted.replace("\"\"", "\""),
        None => name.to_lowercase(),
    }
}
