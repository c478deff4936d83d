//! make: the recipes that a goal leads to.
//!
//! Both sides of a conditional count, and nothing is up to date.

use std::collections::{BTreeMap, BTreeSet};

use super::make_variables::{Variables, split_outside};
use crate::programs::args::Args;
use crate::programs::effects::run_task_code;
use crate::programs::table::Command;
use crate::reader::Reader;
use crate::text::listed;
use crate::{Via, Word};

/// The most files that one run includes.
const MAX_INCLUDES: usize = 64;

#[derive(Default)]
struct Makefile {
    variables: Variables,
    rules: Vec<Rule>,
    /// The rules that name each target.
    targets: BTreeMap<String, Vec<usize>>,
    first_target: Option<String>,
    included: usize,
}

#[derive(Default)]
struct Rule {
    prerequisites: Vec<String>,
    recipe: Vec<String>,
}

/// What is still to do for a target.
enum Stage {
    Prerequisites,
    Recipe,
}

pub(super) fn read(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    run_task_code(reader, command.name, &Word::list(&args.operands));
    if reader.is_recursing() {
        return;
    }
    let mut makefile = Makefile { variables: Variables::new(&reader.scope), ..Makefile::default() };
    let mut goals = Vec::new();
    for operand in args.operands.iter().map(Word::text) {
        match operand.split_once('=') {
            Some((name, value)) => makefile.variables.set_from_command_line(name, value),
            // The count of `-j 8` is optional, so it arrives as an operand.
            None if operand.parse::<u32>().is_ok() => {}
            None => goals.push(operand.to_owned()),
        }
    }
    let mut files: Vec<_> = args.values("-f --file --makefile").cloned().collect();
    if files.is_empty() {
        let usual = ["GNUmakefile", "makefile", "Makefile"].map(Word::new);
        files.extend(usual.into_iter().find(|file| reader.entry(file).is_some()));
    }
    for file in &files {
        makefile.include(reader, file);
    }
    if goals.is_empty() {
        goals.extend(makefile.variables.value(".DEFAULT_GOAL").or(makefile.first_target.take()));
    }
    makefile.build(reader, goals);
}

impl Makefile {
    fn include(&mut self, reader: &mut Reader<'_>, file: &Word) {
        self.included += 1;
        if self.included > MAX_INCLUDES {
            return;
        }
        let text = reader.stream_of(file).text;
        let is_affordable = reader.spend(text.len());
        if !is_affordable {
            return;
        }
        let text = text.replace("\r\n", "\n").replace("\\\n", " ");
        let mut lines = text.lines();
        let mut in_rule = false;
        while let Some(line) = lines.next() {
            if in_rule && let Some(command) = line.strip_prefix('\t') {
                if let Some(rule) = self.rules.last_mut() {
                    rule.recipe.push(command.to_owned());
                }
                continue;
            }
            let line = line.split('#').next().unwrap_or_default().trim();
            let line = line.trim_start_matches("export ").trim_start_matches("override ");
            let (keyword, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
            if line.is_empty() || listed("ifeq ifneq ifdef ifndef else endif", keyword) {
                continue;
            }
            in_rule = false;
            if keyword == "define" {
                let body: Vec<_> =
                    lines.by_ref().take_while(|line| line.trim() != "endef").collect();
                self.variables.assign(rest.trim_end_matches(['=', ':', ' ']), &body.join("\n"));
            } else if listed("include -include sinclude", keyword) {
                for file in self.variables.expand(rest).split_whitespace() {
                    self.include(reader, &Word::new(file));
                }
            } else {
                in_rule = self.add_line(line);
            }
        }
    }

    /// Takes in an assignment or the head of a rule, and says whether it was a rule.
    fn add_line(&mut self, line: &str) -> bool {
        let Some((targets, rest)) = split_rule_head(line) else {
            if let Some((name, value)) = line.split_once('=') {
                self.variables.assign(name, value.trim());
            }
            return false;
        };
        let rest = rest.trim_start_matches(':');
        let (prerequisites, inline) = split_outside(rest, ';').unwrap_or((rest, ""));
        // This sets a variable for one target: `debug: CFLAGS = -g`.
        if split_outside(prerequisites, '=').is_some() {
            return false;
        }
        for target in self.variables.expand(targets).split_whitespace() {
            if !target.starts_with('.') && !target.contains('%') {
                self.first_target.get_or_insert_with(|| target.to_owned());
            }
            self.targets.entry(target.to_owned()).or_default().push(self.rules.len());
        }
        let prerequisites = self.variables.expand(prerequisites).replace('|', " ");
        self.rules.push(Rule {
            prerequisites: prerequisites.split_whitespace().map(str::to_owned).collect(),
            recipe: vec![inline.to_owned()],
        });
        true
    }

    /// The rules for a target, and the stem if they come from a pattern such as `deploy-%`.
    /// Patterns are tried only for the goals, or every source file would lead to a recipe.
    fn rules_for<'a>(&self, target: &'a str, goals: &BTreeSet<&str>) -> (Vec<&Rule>, &'a str) {
        if let Some(indices) = self.targets.get(target) {
            return (self.rules_at(indices), "");
        }
        if goals.contains(target) {
            for (pattern, indices) in &self.targets {
                if let Some(stem) = stem_of(pattern, target) {
                    return (self.rules_at(indices), stem);
                }
            }
        }
        (Vec::new(), "")
    }

    fn rules_at(&self, indices: &[usize]) -> Vec<&Rule> {
        indices.iter().map(|&index| &self.rules[index]).collect()
    }

    /// Reads each target's recipe once, after those of its prerequisites.
    fn build(&self, reader: &mut Reader<'_>, goals: Vec<String>) {
        reader.spend(goals.len() * self.targets.len());
        let goal_names: BTreeSet<_> = goals.iter().map(String::as_str).collect();
        let mut seen = BTreeSet::new();
        // A stack in place of recursion, because a chain of prerequisites may be of any length.
        let mut pending: Vec<_> =
            goals.iter().rev().map(|goal| (goal.as_str(), Stage::Prerequisites)).collect();
        while let Some((target, stage)) = pending.pop() {
            if reader.is_exhausted() {
                return;
            }
            let (rules, stem) = self.rules_for(target, &goal_names);
            let prerequisites =
                rules.iter().flat_map(|rule| &rule.prerequisites).map(String::as_str);
            match stage {
                Stage::Prerequisites if seen.contains(target) => {}
                Stage::Prerequisites => {
                    seen.insert(target);
                    pending.push((target, Stage::Recipe));
                    pending.extend(prerequisites.rev().map(|name| (name, Stage::Prerequisites)));
                    let size =
                        rules.iter().map(|rule| rule.prerequisites.len() + rule.recipe.len());
                    reader.spend(size.sum());
                }
                Stage::Recipe => {
                    let all: Vec<_> = prerequisites.collect();
                    let first = all.first().copied().unwrap_or_default();
                    let all = all.join(" ");
                    let automatic = [("@", target), ("<", first), ("^", &all), ("*", stem)];
                    self.run(reader, &rules, &automatic);
                }
            }
        }
    }

    fn run(&self, reader: &mut Reader<'_>, rules: &[&Rule], automatic: &[(&str, &str)]) {
        let recipe = rules.iter().flat_map(|rule| &rule.recipe);
        let expanded: Vec<_> = recipe.map(|line| self.variables.command(line, automatic)).collect();
        let lines = expanded.iter().flat_map(|text| text.lines());
        let lines = lines.map(|line| line.trim_start_matches(['@', '-', '+', ' ', '\t']));
        let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
        let lines_per_shell =
            if self.targets.contains_key(".ONESHELL") { lines.len().max(1) } else { 1 };
        for shell in lines.chunks(lines_per_shell) {
            reader.run_shell(&shell.join("\n"), Via::Script);
        }
    }
}

/// Splits at a rule's colon. The colons in `A := b` and in `A = b:c` are no rule's.
fn split_rule_head(line: &str) -> Option<(&str, &str)> {
    let (targets, rest) = split_outside(line, ':')?;
    let is_assignment = targets.contains('=') || rest.trim_start_matches(':').starts_with('=');
    if is_assignment { None } else { Some((targets, rest)) }
}

/// What the `%` of a pattern stands for in `target`, if that fits.
fn stem_of<'a>(pattern: &str, target: &'a str) -> Option<&'a str> {
    let (head, tail) = pattern.split_once('%')?;
    target.strip_prefix(head)?.strip_suffix(tail)
}
