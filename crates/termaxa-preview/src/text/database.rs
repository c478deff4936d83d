//! Statements and plans in words.

use termaxa_parse::SqlOp;

use super::{Section, counted, number, some_of};
use crate::{ApplyImpact, InfraPlan, Recoverability, Rows, SqlImpact, Table};

pub(super) fn sql_section(sql: &SqlImpact) -> Section {
    let mut section = Section::new(format!("{} impact", sql.engine));
    section.row("statement", &sql.statement);
    if let Some(database) = &sql.database {
        section.row("database", database);
    }
    section.list("table", sql.tables.iter().map(table));
    if sql.filtered {
        section.row("rows", "those that match its condition, which is not evaluated");
    } else if matches!(sql.op, SqlOp::Update | SqlOp::Delete) {
        section.warn("rows", "ALL of them: no condition narrows it");
    }
    section.list("referenced by", sql.referring.iter().cloned());
    section.list("views", sql.views.iter().cloned());
    section.list("cascades to", sql.reached.iter().map(table));
    if let Some(failure) = &sql.failure {
        section.warn("fails", failure);
    }
    match (&sql.gap, sql.engine) {
        (Some(gap), _) if sql.recoverability == Recoverability::Unknown => {
            section.warn("insurance", format!("not certain: {gap}"));
        }
        (Some(gap), _) => section.warn("insurance", format!("not insured: {gap}")),
        (None, "sqlite") => section.row("insurance", "copy the whole database first"),
        (None, _) => section.row("insurance", "pg_dump all that it reaches first"),
    }
    section
}

pub(super) fn sql_summary(sql: &SqlImpact) -> String {
    let mut facts: Vec<_> = sql.tables.iter().map(table).collect();
    if !sql.reached.is_empty() {
        facts.push(format!(
            "cascades to {}",
            some_of(sql.reached.iter().map(table).collect(), ", ")
        ));
    }
    facts.extend(sql.failure.clone());
    if sql.recoverability > Recoverability::Unknown {
        facts.push("not insured".to_owned());
    }
    let scope = if sql.filtered { ", in part" } else { "" };
    if facts.is_empty() {
        sql.statement.clone()
    } else {
        format!("{}{scope}: {}", sql.statement, some_of(facts, ", "))
    }
}

fn table(table: &Table) -> String {
    let rows = match table.rows {
        Rows::Counted(rows) => counted(rows, "row"),
        Rows::Estimated(rows) => format!("~{} rows", number(rows)),
        Rows::NotAnalysed => "not analysed".to_owned(),
        Rows::NotCounted => "not counted".to_owned(),
        Rows::NoneOfItsOwn => return table.name.clone(),
    };
    format!("{} ({rows})", table.name)
}

pub(super) fn apply_section(apply: &ApplyImpact) -> Section {
    let mut section = Section::new(format!("{} impact", apply.program));
    section.row("directory", &apply.directory);
    if let Some(plan) = &apply.plan {
        section.row("plan", counts(plan));
        section.list("destroys", plan.destroyed.iter().cloned());
        section.list("replaces", plan.replaced.iter().cloned());
    }
    if let Some(reason) = &apply.unplanned {
        section.warn("plan", format!("not read: {reason}"));
    }
    match &apply.state {
        Some(state) => section
            .warn("insurance", format!("save {state}; that restores the state, NOT the resources")),
        None => section.warn("insurance", "nothing is copied: there is no local state file"),
    }
    section
}

pub(super) fn apply_summary(apply: &ApplyImpact) -> Option<String> {
    let plan = apply.plan.as_ref()?;
    let lost = some_of([plan.destroyed.clone(), plan.replaced.clone()].concat(), ", ");
    let lost = if lost.is_empty() { lost } else { format!(" ({lost})") };
    Some(format!("{} apply: {}{lost}", apply.program, counts(plan)))
}

/// As Terraform counts: a replacement is both added and destroyed.
fn counts(plan: &InfraPlan) -> String {
    let added = plan.created.len() + plan.replaced.len();
    let destroyed = plan.destroyed.len() + plan.replaced.len();
    format!("{added} to add, {} to change, {destroyed} to destroy", plan.updated.len())
}
