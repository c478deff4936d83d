//! Everything that one statement reaches, by the catalog's account of what depends on what.

use termaxa_parse::{SqlOp, Statement};

use super::{Catalog, Relation, RelationKind, Result};

/// What a statement does to a database.
#[derive(Default)]
pub(crate) struct Reach {
    /// What it names.
    pub(crate) named: Vec<Relation>,
    /// What it names that does not exist.
    pub(crate) missing: Vec<String>,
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

impl Reach {
    pub(crate) fn of(
        catalog: &Catalog,
        statement: &Statement,
        names: &[String],
        search_path: Option<&str>,
        cascades: bool,
    ) -> Result<Self> {
        let mut reach = Self::default();
        let columns = || statement.columns.iter().map(|column| folded(column)).collect();
        let harm = match statement.op {
            SqlOp::DropDatabase => return Self::of_everything(catalog, names),
            SqlOp::Upsert | SqlOp::Update => Harm::Update(columns()),
            SqlOp::Delete => Harm::Delete,
            SqlOp::Truncate => Harm::Truncate,
            SqlOp::Alter => Harm::Alter(columns()),
            _ => Harm::Drop,
        };
        for name in names {
            match catalog.find(name, search_path)? {
                Some(relation) => reach.named.push(relation),
                None => reach.missing.push(name.clone()),
            }
        }
        let mut pending: Vec<_> =
            reach.named.iter().map(|named| (named.clone(), harm.clone())).collect();
        let mut at = 0;
        while let Some((relation, harm)) = pending.get(at).cloned() {
            for next in reach.follow(catalog, &relation, &harm, cascades)? {
                add(&mut pending, next);
            }
            if !reach.named.contains(&relation) {
                add(&mut reach.reached, relation);
            }
            at += 1;
        }
        let named: Vec<_> = reach.named.iter().map(|relation| &relation.name).collect();
        reach.obstacles.retain(|name| !named.contains(&name));
        reach.referring.retain(|table| !named.contains(&&table.name));
        reach.plan_dump(catalog, matches!(harm, Harm::Alter(_) | Harm::Drop))?;
        Ok(reach)
    }

    /// `DROP SCHEMA` and `DROP DATABASE`, whose objects are named as `schema public`.
    fn of_everything(catalog: &Catalog, names: &[String]) -> Result<Self> {
        let mut reach = Self {
            gap: Some("a whole database or schema is not dumped".into()),
            ..Self::default()
        };
        for name in names.iter().filter(|name| !name.starts_with("owned ")) {
            reach.named.extend(catalog.tables(name.strip_prefix("schema "))?);
        }
        Ok(reach)
    }

    /// Notes what stands next to `relation`, and returns what the harm spreads to.
    fn follow(
        &mut self,
        catalog: &Catalog,
        relation: &Relation,
        harm: &Harm,
        cascades: bool,
    ) -> Result<Vec<(Relation, Harm)>> {
        let mut next = Vec::new();
        let mut obstacles = Vec::new();
        for child in catalog.children(relation)? {
            let is_separate = *harm == Harm::Drop && relation.kind != RelationKind::Partitioned;
            if is_separate { &mut obstacles } else { &mut next }.push((child, harm.clone()));
        }
        for key in catalog.references(relation)? {
            let touches =
                |columns: &[String]| columns.iter().any(|column| key.to_columns.contains(column));
            let updated = Harm::Update(key.from_columns);
            match (harm, key.on_delete.as_str(), key.on_update.as_str()) {
                (Harm::Delete, "c", _) => next.push((key.from.clone(), Harm::Delete)),
                (Harm::Delete, "n" | "d", _) => next.push((key.from.clone(), updated)),
                (Harm::Update(columns), _, "c" | "n" | "d")
                    if columns.is_empty() || touches(columns) =>
                {
                    next.push((key.from.clone(), updated));
                }
                (Harm::Truncate, ..) => obstacles.push((key.from.clone(), Harm::Truncate)),
                // Only the key goes, and not the table that it is on.
                (Harm::Drop, ..) if !cascades && key.from != *relation => {
                    add(&mut self.obstacles, key.from.name.clone())
                }
                _ => {}
            }
            add(&mut self.referring, key.from);
        }
        let views = catalog.views(relation, None)?;
        let (events, broken) = match harm {
            Harm::Drop => (0, views.clone()),
            Harm::Alter(columns) => {
                let using = columns.iter().map(|column| catalog.views(relation, Some(column)));
                (0, using.collect::<Result<Vec<_>>>()?.concat())
            }
            Harm::Delete => (8, Vec::new()),
            Harm::Update(_) => (16, Vec::new()),
            Harm::Truncate => (32, Vec::new()),
        };
        views.into_iter().for_each(|view| add(&mut self.views, view));
        obstacles.extend(broken.into_iter().map(|view| (view, Harm::Drop)));
        for trigger in catalog.triggers_on(relation, events)? {
            add(&mut self.triggers, trigger);
        }
        if cascades {
            next.extend(obstacles);
        } else {
            obstacles.into_iter().for_each(|(obstacle, _)| add(&mut self.obstacles, obstacle.name));
        }
        Ok(next)
    }

    /// A rollback refills tables, or drops and makes them anew along with the views on them.
    fn plan_dump(&mut self, catalog: &Catalog, redefines: bool) -> Result<()> {
        let mut saved = [self.named.clone(), self.reached.clone()].concat();
        let mut at = 0;
        while let Some(relation) = saved.get(at).cloned() {
            let views = if redefines { catalog.views(&relation, None)? } else { Vec::new() };
            for more in [catalog.children(&relation)?, catalog.whole(&relation)?, views].concat() {
                add(&mut saved, more);
            }
            if self.gap.is_none() {
                self.gap = gap(catalog, &relation, redefines)?;
            }
            at += 1;
        }
        let foreign = saved.iter().chain(&self.referring).find(|relation| !relation.is_owned);
        let foreign = foreign.map(|table| format!("a restore needs the owner of {}", table.name));
        self.gap = self.gap.take().or(foreign);
        self.to_save = saved;
        Ok(())
    }

    /// What has to be dumped for these relations to be made anew, and not only refilled.
    pub(crate) fn widen(catalog: &Catalog, relations: Vec<Relation>) -> Result<Self> {
        let mut reach = Self { named: relations, ..Self::default() };
        reach.plan_dump(catalog, true)?;
        Ok(reach)
    }
}

fn gap(catalog: &Catalog, relation: &Relation, redefines: bool) -> Result<Option<String>> {
    let name = &relation.name;
    Ok(match relation.kind {
        RelationKind::Other => Some(match catalog.index_definition(relation)? {
            Some(definition) => {
                format!("an index holds no rows; this makes it again: {definition}")
            }
            None => format!("the rows of {name} are not in this database"),
        }),
        RelationKind::View if !redefines => {
            Some(format!("{name} is a view, and its tables are not traced"))
        }
        _ if redefines => catalog
            .other_dependents(relation)?
            .first()
            .map(|dependent| format!("{dependent} depends on {name}, and is not dumped")),
        _ => None,
    })
}

fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

/// A name as the catalog holds it: quoted, it keeps its case.
pub(crate) fn folded(name: &str) -> String {
    match name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) {
        Some(quoted) => quoted.replace("\"\"", "\""),
        None => name.to_lowercase(),
    }
}

impl Catalog {
    /// Something else that dropping these relations would take with it, other than a foreign key.
    pub fn bystander(&self, relations: &[Relation]) -> Result<Option<String>> {
        for relation in relations {
            let near = [self.views(relation, None)?, self.children(relation)?].concat();
            let mut outside =
                near.into_iter().filter(|other| !relations.iter().any(|own| own.id == other.id));
            if let Some(name) =
                outside.next().map(|other| other.name).or(self.other_dependents(relation)?.pop())
            {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }
}
