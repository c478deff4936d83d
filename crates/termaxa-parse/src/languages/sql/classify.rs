//! What a statement does, from its syntax tree.

use std::ops::ControlFlow;

use sqlparser::ast::{
    AlterColumnOperation, AlterTable, AlterTableOperation, BinaryOperator, CascadeOption,
    CopySource, CopyTarget, DropBehavior, Expr, FromTable, MergeAction, ObjectName, Select,
    Statement, TableFactor, UnaryOperator, Visit, Visitor,
};
use sqlparser::dialect::{self, GenericDialect};
use sqlparser::parser::Parser;

use super::{Change, Dialect, Finding, keywords};
use crate::model::word::{HOLE, is_hole};
use crate::text::listed;
use crate::{Manner, SqlOp};

/// Past these a tree could be too deep to walk, so a statement is read by its keywords or not at all.
const STATEMENT_BYTES: usize = 16 << 10;
const DEPTH: usize = 100;

/// The name that stands for a hole while parsing.
const UNKNOWN: &str = "termaxa_unknown";

const CHANGING_FUNCTIONS: &str = "setval nextval pg_terminate_backend pg_cancel_backend pg_reload_conf pg_promote \
    pg_switch_wal pg_file_write lo_unlink lo_export lo_import dblink dblink_exec query_to_xml writefile edit \
    load_extension sys_exec xp_cmdshell";
/// A function with one of these words in its name is taken at that word.
const CHANGING_VERBS: &str = "drop delete truncate purge reset wipe clean cleanup clear remove destroy create \
    insert update exec execute unschedule";

/// `None` if it cannot be read.
pub(super) fn findings(sql: &str, dialect: Dialect) -> Option<Vec<Finding>> {
    keywords::before_parsing(sql, dialect)
        .or_else(|| parsed(sql, dialect))
        .or_else(|| keywords::unparsed(sql))
}

fn parsed(sql: &str, dialect: Dialect) -> Option<Vec<Finding>> {
    if sql.len() > STATEMENT_BYTES {
        return None;
    }
    let sql = sql.replace(is_hole, UNKNOWN);
    let sql = if dialect == Dialect::Embedded { sql.replace("%s", "?") } else { sql };
    let own: &dyn dialect::Dialect = match dialect {
        Dialect::Postgres => &dialect::PostgreSqlDialect {},
        Dialect::MySql => &dialect::MySqlDialect {},
        Dialect::Sqlite | Dialect::Embedded => &dialect::SQLiteDialect {},
        Dialect::DuckDb => &dialect::DuckDbDialect {},
        Dialect::MsSql => &dialect::MsSqlDialect {},
        Dialect::ClickHouse => &dialect::ClickHouseDialect {},
        Dialect::Generic => &GenericDialect {},
    };
    let statements =
        Parser::parse_sql(own, &sql).or_else(|_| Parser::parse_sql(&GenericDialect {}, &sql));
    let mut walk = Walk::default();
    for statement in statements.ok()? {
        if let Statement::Explain { analyze: false, options, .. } = &statement
            && !options
                .iter()
                .flatten()
                .any(|option| option.name.value.to_ascii_lowercase().starts_with("analy"))
        {
            continue;
        }
        statement.visit(&mut walk).continue_value()?;
    }
    if walk.findings.is_empty() {
        walk.add(Change::read());
    }
    Some(walk.findings)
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
            if let Some((known, _)) = object.split_once(UNKNOWN) {
                *object = format!("{known}{HOLE}");
            }
        }
        self.findings.push(Finding::Change(change));
    }

    fn call(&mut self, function: &ObjectName) {
        let name = function.to_string().to_ascii_lowercase();
        let name = name.rsplit('.').next().unwrap_or_default();
        let is_pure =
            ["array_", "json", "pg_get_", "trim_"].iter().any(|start| name.starts_with(start));
        let has_verb =
            name.contains('_') && name.split('_').any(|word| listed(CHANGING_VERBS, word));
        if listed(CHANGING_FUNCTIONS, name) || has_verb && !is_pure {
            self.add(Change::new(SqlOp::Write, [format!("{name}()")]));
        }
    }
}

impl Visitor for Walk {
    type Break = ();

    fn pre_visit_statement(&mut self, statement: &Statement) -> ControlFlow<()> {
        match statement {
            Statement::Copy { source, to, target, .. } => {
                if let (CopySource::Table { table_name, .. }, false) = (source, to) {
                    self.add(Change::new(SqlOp::Write, [table_name]));
                }
                self.findings.extend(match target {
                    CopyTarget::File { filename } if *to => {
                        Some(Finding::WritesFile(filename.clone()))
                    }
                    CopyTarget::Program { command } => Some(Finding::Program(command.clone())),
                    _ => None,
                });
            }
            other => change(other).into_iter().for_each(|change| self.add(change)),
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
            self.call(name);
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        if let Expr::Function(function) = expr {
            self.call(&function.name);
        }
        self.depth += 1;
        if self.depth > DEPTH { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn post_visit_expr(&mut self, _: &Expr) -> ControlFlow<()> {
        self.depth -= 1;
        ControlFlow::Continue(())
    }
}

/// What a statement does itself, apart from those inside it.
fn change(statement: &Statement) -> Option<Change> {
    let unbounded =
        |filter: &Option<Expr>| filter.as_ref().is_none_or(|test| is_tautology(test, DEPTH));
    Some(match statement {
        Statement::Query(_)
        | Statement::Explain { .. }
        | Statement::ExplainTable { .. }
        | Statement::Prepare { .. }
        | Statement::Declare { .. } => return None,
        Statement::Insert(insert) if insert.overwrite => {
            Change::new(SqlOp::Truncate, [&insert.table])
        }
        Statement::Insert(insert) => {
            let text = insert.on.as_ref().map(ToString::to_string).unwrap_or_default();
            let replaces = insert.replace_into
                || insert.or.is_some_and(|or| or.to_string().contains("REPLACE"));
            Change::new(
                if replaces || text.contains("UPDATE") { SqlOp::Upsert } else { SqlOp::Write },
                [&insert.table],
            )
        }
        Statement::Update(update) => Change {
            columns: update.assignments.iter().map(|set| set.target.to_string()).collect(),
            ..Change::new(SqlOp::Update, [table_name(&update.table.relation)])
                .when(unbounded(&update.selection), Manner::Unbounded)
        },
        Statement::Delete(delete) => {
            let (FromTable::WithFromKeyword(tables) | FromTable::WithoutKeyword(tables)) =
                &delete.from;
            Change::new(SqlOp::Delete, tables.iter().map(|table| table_name(&table.relation)))
                .when(unbounded(&delete.selection) && delete.limit.is_none(), Manner::Unbounded)
        }
        Statement::Merge(merge) => {
            let deletes = merge
                .clauses
                .iter()
                .any(|clause| matches!(clause.action, MergeAction::Delete { .. }));
            Change::new(
                if deletes { SqlOp::Delete } else { SqlOp::Update },
                [table_name(&merge.table)],
            )
        }
        Statement::Truncate(truncate) => {
            Change::new(SqlOp::Truncate, truncate.table_names.iter().map(|table| &table.name))
                .when(true, Manner::Unbounded)
                .when(truncate.cascade == Some(CascadeOption::Cascade), Manner::Cascading)
        }
        Statement::AlterTable(alter) => alteration(alter),
        Statement::CreateTable(create) if create.temporary => return None,
        Statement::CreateTable(create) => Change::new(
            if create.or_replace { SqlOp::DropTable } else { SqlOp::Write },
            [&create.name],
        ),
        other => return keywords::by_verb(&other.to_string()),
    })
}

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
        change = change.when(behavior == Some(DropBehavior::Cascade), Manner::Cascading);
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

/// Whether a condition holds for every row.
fn is_tautology(test: &Expr, depth: usize) -> bool {
    let Some(depth) = depth.checked_sub(1) else { return false };
    let atom = |expr: &Expr| {
        matches!(expr, Expr::Value(_) | Expr::Identifier(_) | Expr::CompoundIdentifier(_))
            .then(|| expr.to_string())
    };
    let number = |expr: &Expr| atom(expr)?.parse::<f64>().ok();
    match test {
        Expr::Nested(inner) => is_tautology(inner, depth),
        Expr::Value(_) => {
            atom(test).as_deref() == Some("true") || number(test).is_some_and(|n| n != 0.0)
        }
        Expr::UnaryOp { op: UnaryOperator::Not, expr } => atom(expr).as_deref() == Some("false"),
        Expr::Like { negated: false, pattern, .. }
        | Expr::ILike { negated: false, pattern, .. } => atom(pattern).as_deref() == Some("'%'"),
        Expr::BinaryOp { left, op, right } => {
            let order = number(left).zip(number(right)).and_then(|(a, b)| a.partial_cmp(&b));
            let is_same = atom(left).is_some_and(|text| text != "?" && Some(text) == atom(right));
            match op {
                BinaryOperator::Or => is_tautology(left, depth) || is_tautology(right, depth),
                BinaryOperator::And => is_tautology(left, depth) && is_tautology(right, depth),
                BinaryOperator::Eq => is_same,
                BinaryOperator::NotEq => order.is_some_and(|order| order.is_ne()),
                BinaryOperator::Gt | BinaryOperator::GtEq => {
                    order.is_some_and(|order| order.is_gt())
                }
                BinaryOperator::Lt | BinaryOperator::LtEq => {
                    order.is_some_and(|order| order.is_lt())
                }
                _ => false,
            }
        }
        _ => false,
    }
}
