//! SQL statements and databases in words.

use termaxa_parse::SqlOp;

use super::{Section, counted, number, size, some_of};

use crate::{Contents, DatabaseImpact, Recoverability, Rows, SqlImpact, Table};

pub(super) fn section(sql: &SqlImpact) -> Section {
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
    match &sql.gap {
        Some(gap) if sql.recoverability == Recoverability::Unknown => {
            section.warn("insurance", format!("not certain: {gap}"));
        }
        Some(gap) => section.warn("insurance", format!("not insured: {gap}")),
        None if sql.engine == "sqlite" => section.row("insurance", "copy the whole database first"),
        None if sql.is_dumped_whole => section.row("insurance", "dump the whole database first"),
        None => section.row("insurance", "pg_dump all that it reaches first"),
    }
    section
}

pub(super) fn summary(sql: &SqlImpact) -> String {
    let mut facts: Vec<_> = sql.tables.iter().map(table).collect();
    if !sql.reached.is_empty() {
        let reached = some_of(sql.reached.iter().map(table).collect(), ", ");
        facts.push(format!("cascades to {reached}"));
    }
    facts.extend(sql.failure.clone());
    let scope = if sql.filtered { ", in part" } else { "" };
    let mut summary = sql.statement.clone();
    if !facts.is_empty() {
        summary += &format!("{scope}: {}", some_of(facts, ", "));
    }
    if let Some(gap) = &sql.gap
        && !sql.is_unasked
    {
        summary += &format!(" (not insured: {gap})");
    }
    summary
}

pub(super) fn whole_section(impact: &DatabaseImpact) -> Section {
    let mut section = Section::new(format!("{} impact", impact.engine));
    section.row("database", &impact.database);
    if let Some(contents) = impact.contents {
        section.row("holds", holdings(contents));
    }
    match (&impact.gap, impact.contents) {
        (Some(gap), _) => section.warn("insurance", format!("not insured: {gap}")),
        (None, Some(_)) => section.row("insurance", "dump the whole database first"),
        (None, None) => section.row("insurance", "nothing to save: it does not exist yet"),
    }
    section
}

pub(super) fn whole_summary(impact: &DatabaseImpact) -> String {
    let database = &impact.database;
    match (&impact.gap, impact.contents) {
        (Some(_), _) if impact.is_unasked => database.clone(),
        (Some(gap), _) => format!("{database} is not insured: {gap}"),
        (None, Some(contents)) => format!("{database} ({}) is dumped first", holdings(contents)),
        (None, None) => format!("{database} does not exist yet"),
    }
}

fn holdings(contents: Contents) -> String {
    format!("{}, {}", counted(contents.tables, "table"), size(contents.bytes))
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
