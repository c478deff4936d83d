//! What a statement does, from its syntax tree.

use std::ops::ControlFlow;

use sqlparser::ast::{
    AlterColumnOperation, AlterTable, AlterTableOperation, BinaryOperator, CascadeOption,
    CopySource, CopyTarget, Delete, DropBehavior, Expr, FromTable, Function, FunctionArg,
    FunctionArgExpr, FunctionArguments, Insert, MergeAction, ObjectName, Select, Statement,
    TableFactor, TableWithJoins, Visit, Visitor,
};
use sqlparser::dialect::{self, GenericDialect};
use sqlparser::parser::Parser;

use super::change::{Change, Finding};
use super::conditions::selects_every_row;
use super::{Dialect, functions, keywords};
use crate::model::word::{HOLE, is_hole};

use crate::{Manner, SqlOp};

/// Past these a tree could be too deep to walk, so a statement is read by its keywords or not at
/// all.
const MAX_STATEMENT_BYTES: usize = 16 << 10;
const MAX_DEPTH: usize = 100;

/// The name that stands for a hole while parsing.
const HOLE_NAME: &str = "termaxa_unknown";

/// `None` if the parser refuses the statement.
pub(super) fn findings(sql: &str, dialect: Dialect) -> Option<Vec<Finding>> {
    let mut walk = Walk::default();
    for statement in parse(sql, dialect)? {
        if only_explains(&statement) {
            continue;
        }
        let is_too_deep = statement.visit(&mut walk).is_break();
        if is_too_deep {
            return None;
        }
    }
    if walk.findings.iter().all(|finding| matches!(finding, Finding::Call(_))) {
        walk.add(Change::read());
    }
    Some(walk.findings)
}

fn parse(sql: &str, dialect: Dialect) -> Option<Vec<Statement>> {
    if sql.len() > MAX_STATEMENT_BYTES {
        return None;
    }
    let mut sql = sql.replace(is_hole, HOLE_NAME);
    // Python's drivers write a placeholder as `%s`.
    if dialect == Dialect::Embedded {
        sql = sql.replace("%s", "?");
    }
    let own: &dyn dialect::Dialect = match dialect {
        Dialect::Postgres => &dialect::PostgreSqlDialect {},
        Dialect::MySql => &dialect::MySqlDialect {},
        Dialect::Sqlite | Dialect::Embedded => &dialect::SQLiteDialect {},
        Dialect::DuckDb => &dialect::DuckDbDialect {},
        Dialect::MsSql => &dialect::MsSqlDialect {},
        Dialect::ClickHouse => &dialect::ClickHouseDialect {},
        Dialect::Generic => &GenericDialect {},
    };
    Parser::parse_sql(own, &sql).or_else(|_| Parser::parse_sql(&GenericDialect {}, &sql)).ok()
}

/// `EXPLAIN` runs its statement only with `ANALYZE`, in either spelling.
fn only_explains(statement: &Statement) -> bool {
    let Statement::Explain { analyze: false, options, .. } = statement else { return false };
    let mut names = options.iter().flatten().map(|option| option.name.value.to_ascii_lowercase());
    !names.any(|name| name.starts_with("analy"))
}

/// Finds the statements inside statements, as in `WITH gone AS (DELETE …) SELECT …`.
#[derive(Default)]
struct Walk {
    findings: Vec<Finding>,
    depth: usize,
}

impl Walk {
    fn add(&mut self, mut change: Change) {
        for object in &mut change.objects {
            if let Some((known, _)) = object.split_once(HOLE_NAME) {
                *object = format!("{known}{HOLE}");
            }
        }
        self.findings.push(Finding::Change(change));
    }

    fn add_call(&mut self, function: &ObjectName) {
        match functions::finding(&function.to_string()) {
            Some(Finding::Change(change)) => self.add(change),
            other => self.findings.extend(other),
        }
    }
}

impl Visitor for Walk {
    type Break = ();

    fn pre_visit_statement(&mut self, statement: &Statement) -> ControlFlow<()> {
        if let Statement::Copy { source, to: is_export, target, .. } = statement {
            if !is_export && let CopySource::Table { table_name, .. } = source {
                self.add(Change::new(SqlOp::Write, [table_name]));
            }
            match target {
                CopyTarget::File { filename } if *is_export => {
                    self.findings.push(Finding::WritesFile(filename.clone()))
                }
                CopyTarget::Program { command } => {
                    self.findings.push(Finding::Program(command.clone()))
                }
                _ => {}
            }
        } else if let Some(change) = change(statement) {
            self.add(change);
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
        if select.into.is_some() {
            self.add(Change::new(SqlOp::Write, ["a new table"]));
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, table: &TableFactor) -> ControlFlow<()> {
        if let TableFactor::Table { name, args: Some(_), .. } | TableFactor::Function { name, .. } =
            table
        {
            self.add_call(name);
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        if let Expr::Function(function) = expr {
            self.add_call(&function.name);
            self.findings.extend(file_written_by(function).map(Finding::WritesFile));
        }
        self.depth += 1;
        if self.depth > MAX_DEPTH { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn post_visit_expr(&mut self, _: &Expr) -> ControlFlow<()> {
        self.depth -= 1;
        ControlFlow::Continue(())
    }
}

/// The path that the SQLite shell's `writefile(path, content)` writes, with holes where it is computed.
fn file_written_by(function: &Function) -> Option<String> {
    if !function.name.to_string().eq_ignore_ascii_case("writefile") {
        return None;
    }
    let FunctionArguments::List(list) = &function.args else { return None };
    let FunctionArg::Unnamed(FunctionArgExpr::Expr(path)) = list.args.first()? else { return None };
    // Of `'out/' || name`, the start is known.
    let mut start = path;
    while let Expr::BinaryOp { left, op: BinaryOperator::StringConcat, .. } = start {
        start = left;
    }
    let known = match start {
        Expr::Value(value) => value.value.clone().into_string().unwrap_or_default(),
        _ => String::new(),
    };
    let mut file = known.replace(HOLE_NAME, &HOLE.to_string());
    if file.is_empty() || matches!(path, Expr::BinaryOp { .. }) {
        file.push(HOLE);
    }
    Some(file)
}

/// What a statement does itself, apart from those inside it.
fn change(statement: &Statement) -> Option<Change> {
    let change = match statement {
        Statement::Query(_)
        | Statement::Explain { .. }
        | Statement::ExplainTable { .. }
        | Statement::Prepare { .. }
        | Statement::Declare { .. } => return None,
        Statement::Insert(insert) => Change::new(insertion(insert), [&insert.table]),
        Statement::Update(update) => {
            let columns: Vec<_> =
                update.assignments.iter().map(|it| it.target.to_string()).collect();
            let owners =
                columns.iter().map(|it| it.rsplit_once('.').map_or("", |(owner, _)| owner));
            let tables =
                changed_tables(std::slice::from_ref(&update.table), &owners.collect::<Vec<_>>());
            let change = Change { columns, ..Change::new(SqlOp::Update, tables) };
            change.with_if(Manner::Unbounded, selects_every_row(update.selection.as_ref()))
        }
        Statement::Delete(delete) => deletion(delete),
        Statement::Merge(merge) => {
            let mut actions = merge.clauses.iter().map(|clause| &clause.action);
            let deletes = actions.any(|action| matches!(action, MergeAction::Delete { .. }));
            let op = if deletes { SqlOp::Delete } else { SqlOp::Update };
            Change::new(op, [table_name(&merge.table)])
        }
        Statement::Truncate(truncate) => {
            Change::new(SqlOp::Truncate, truncate.table_names.iter().map(|table| &table.name))
                .with(Manner::Unbounded)
                .with_if(Manner::Cascading, truncate.cascade == Some(CascadeOption::Cascade))
        }
        Statement::AlterTable(alter) => alteration(alter),
        Statement::CreateTable(create) if create.temporary => return None,
        Statement::CreateTable(create) => {
            let op = if create.or_replace { SqlOp::DropTable } else { SqlOp::Write };
            Change::new(op, [&create.name])
        }
        other => return keywords::by_verb(&other.to_string()),
    };
    Some(change)
}

/// What an `INSERT` may do to the rows that are there already.
fn insertion(insert: &Insert) -> SqlOp {
    if insert.overwrite {
        return SqlOp::Truncate;
    }
    let replaces =
        insert.replace_into || insert.or.is_some_and(|or| or.to_string().contains("REPLACE"));
    let updates = insert.on.as_ref().is_some_and(|on| on.to_string().contains("UPDATE"));
    if replaces || updates { SqlOp::Upsert } else { SqlOp::Write }
}

fn deletion(delete: &Delete) -> Change {
    let (FromTable::WithFromKeyword(tables) | FromTable::WithoutKeyword(tables)) = &delete.from;
    let targets: Vec<_> = delete.tables.iter().map(ToString::to_string).collect();
    let names = changed_tables(tables, &targets.iter().map(String::as_str).collect::<Vec<_>>());
    let is_unbounded = delete.limit.is_none() && selects_every_row(delete.selection.as_ref());
    Change::new(SqlOp::Delete, names).with_if(Manner::Unbounded, is_unbounded)
}

/// The tables of a join that `targets` mean, by their aliases or names. In any doubt, it is them all.
fn changed_tables(tables: &[TableWithJoins], targets: &[&str]) -> Vec<String> {
    let mut all = Vec::new();
    for table in tables {
        all.push(&table.relation);
        let joined = table.joins.iter().map(|join| &join.relation);
        all.extend(joined.filter(|it| matches!(it, TableFactor::Table { .. })));
    }
    let mut changed = Vec::new();
    for target in targets {
        let is_meant = |table: &&&TableFactor| match table {
            TableFactor::Table { alias: Some(alias), .. } => alias.name.to_string() == *target,
            other => table_name(other) == *target,
        };
        let Some(table) = all.iter().find(is_meant) else {
            changed.clear();
            break;
        };
        if !changed.contains(table) {
            changed.push(*table);
        }
    }
    let tables = if changed.is_empty() { all } else { changed };
    tables.into_iter().map(table_name).collect()
}

/// An `ALTER TABLE` only writes, unless one of its operations may lose something.
fn alteration(alter: &AlterTable) -> Change {
    use AlterTableOperation as Operation;
    let mut change =
        Change { if_exists: alter.if_exists, ..Change::new(SqlOp::Write, [&alter.name]) };
    for operation in &alter.operations {
        let (columns, behavior) = match operation {
            Operation::DropColumn { column_names, drop_behavior, .. } => {
                (&column_names[..], *drop_behavior)
            }
            Operation::AlterColumn {
                column_name: column,
                op: AlterColumnOperation::SetDataType { .. },
            }
            | Operation::ChangeColumn { old_name: column, .. }
            | Operation::ModifyColumn { col_name: column, .. } => {
                (std::slice::from_ref(column), None)
            }
            Operation::DropConstraint { drop_behavior, .. } => (&[][..], *drop_behavior),
            Operation::DropPartitions { .. }
            | Operation::DropPrimaryKey { .. }
            | Operation::DropForeignKey { .. }
            | Operation::DropIndex { .. } => (&[][..], None),
            _ => continue,
        };
        change.op = SqlOp::Alter;
        change.columns.extend(columns.iter().map(ToString::to_string));
        if behavior == Some(DropBehavior::Cascade) {
            change.manner |= Manner::Cascading;
        }
    }
    change
}

fn table_name(table: &TableFactor) -> String {
    match table {
        // The parser takes the `ONLY` of `DELETE FROM ONLY t` for a table, and `t` for its alias.
        TableFactor::Table { name, alias: Some(alias), .. }
            if name.to_string().eq_ignore_ascii_case("only") =>
        {
            alias.name.to_string()
        }
        TableFactor::Table { name, .. } => name.to_string(),
        _ => HOLE.to_string(),
    }
}
