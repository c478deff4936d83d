//! just: the recipes that an invocation leads to.

use std::collections::{BTreeMap, BTreeSet};

use super::interpolate;
use crate::languages::code;
use crate::programs::args::Args;
use crate::programs::dev::launch;
use crate::programs::effects::run_task_code;
use crate::programs::names_shell;
use crate::programs::table::Command;
use crate::reader::Reader;
use crate::{Via, Word};

#[derive(Default)]
struct Justfile<'a> {
    variables: BTreeMap<&'a str, &'a str>,
    aliases: BTreeMap<&'a str, &'a str>,
    recipes: Vec<Recipe<'a>>,
}

struct Recipe<'a> {
    name: &'a str,
    /// As written: `target`, `mode="debug"`, `*rest`.
    parameters: Vec<&'a str>,
    dependencies: &'a str,
    body: Vec<&'a str>,
}

pub(super) fn read(reader: &mut Reader<'_>, command: Command<'_>, args: &Args) {
    run_task_code(reader, command.name, args.operand(0));
    let found = match args.value("-f --justfile") {
        Some(file) => {
            let directory = file.text().rsplit_once('/').map_or(".", |(directory, _)| directory);
            reader.text_of(file).map(|text| (Word::new(directory), text))
        }
        None => launch::nearest(reader, "justfile Justfile .justfile"),
    };
    let Some((directory, text)) = found else { return };
    if reader.is_recursing() {
        return;
    }
    reader.change_directory(args.value("-d --working-directory").unwrap_or(&directory));
    let text = text.replace("\\\n", " ");
    let mut justfile = Justfile::parse(&text);
    let words: Vec<_> = args.operands.iter().map(Word::text).collect();
    let overrides: Vec<_> = words.iter().map_while(|word| word.split_once('=')).collect();
    let mut words = &words[overrides.len()..];
    justfile.variables.extend(overrides);

    let mut seen = BTreeSet::new();
    if words.is_empty()
        && let Some(first) = justfile.recipes.first()
    {
        justfile.run(reader, first, &[], &mut seen);
    }
    // Each recipe takes as many words as it has parameters, and the next word names another recipe.
    while let [name, rest @ ..] = words
        && let Some(recipe) = justfile.recipe(name)
    {
        let takes_all = recipe.parameters.last().is_some_and(|last| last.starts_with(['*', '+']));
        let count = if takes_all { rest.len() } else { recipe.parameters.len().min(rest.len()) };
        justfile.run(reader, recipe, &rest[..count], &mut seen);
        words = &rest[count..];
    }
}

/// The inside of a string literal.
fn literal(text: &str) -> Option<&str> {
    ['"', '\''].into_iter().find_map(|quote| {
        text.strip_prefix(quote)?.strip_suffix(quote).filter(|inside| !inside.contains(quote))
    })
}

impl<'a> Justfile<'a> {
    fn parse(text: &'a str) -> Self {
        let mut justfile = Self::default();
        for line in text.lines() {
            let is_comment_or_attribute = line.starts_with(['#', '[']);
            if is_comment_or_attribute {
                continue;
            }
            if line.starts_with([' ', '\t']) {
                if let Some(recipe) = justfile.recipes.last_mut() {
                    recipe.body.push(line.trim());
                }
            } else if let Some((left, value)) = line.split_once(":=") {
                justfile.assign(left, value.trim());
            } else if let Some(recipe) = Recipe::from_head(line) {
                justfile.recipes.push(recipe);
            }
        }
        justfile
    }

    /// `left` is what stands before the `:=`, such as `export NAME`.
    fn assign(&mut self, left: &'a str, value: &'a str) {
        let name = left.split_whitespace().last().unwrap_or_default();
        if left.starts_with("alias ") {
            self.aliases.insert(name, value);
        } else if let Some(text) = literal(value) {
            self.variables.insert(name, text);
        }
    }

    fn recipe(&self, name: &str) -> Option<&Recipe<'a>> {
        let name = self.aliases.get(name).copied().unwrap_or(name);
        self.recipes.iter().find(|recipe| recipe.name == name)
    }

    fn run(
        &self,
        reader: &mut Reader<'_>,
        recipe: &Recipe<'a>,
        given: &[&str],
        seen: &mut BTreeSet<&'a str>,
    ) {
        let is_first_run = seen.insert(recipe.name);
        if !is_first_run && given.is_empty() {
            return;
        }
        for name in recipe.dependencies.split([' ', '(', ')']) {
            let is_affordable = reader.spend(self.recipes.len());
            if is_affordable && let Some(dependency) = self.recipe(name) {
                reader.deeper(|reader| self.run(reader, dependency, &[], seen));
            }
        }
        let here = reader.scope.directory.clone();
        let mut lines = Vec::new();
        for line in &recipe.body {
            let line = line.trim_start_matches(['@', '-']);
            lines.push(interpolate(line, |name| self.value(name, recipe, given, &here)));
        }
        run_body(reader, &here, &lines);
    }

    /// What `{{ name }}` stands for in a recipe, where that is known.
    fn value(
        &self,
        name: &str,
        recipe: &Recipe<'a>,
        given: &[&str],
        here: &Word,
    ) -> Option<String> {
        if name == "justfile_directory()" {
            return Some(here.text().to_owned());
        }
        match recipe.parameters.iter().position(|parameter| parameter_name(parameter) == name) {
            Some(at) => recipe.argument(at, given),
            None => self.variables.get(name).map(|value| (*value).to_owned()),
        }
    }
}

/// A body that starts with `#!` is one script. Otherwise each line gets a shell of its own.
fn run_body(reader: &mut Reader<'_>, directory: &Word, lines: &[String]) {
    match lines.first().and_then(|first| first.strip_prefix("#!")) {
        Some(shebang) if names_shell(shebang) => {
            launch::script(reader, directory, &lines.join("\n"), &[])
        }
        Some(shebang) => {
            let interpreter = shebang.rsplit(['/', ' ']).next().unwrap_or_default();
            reader.through(Via::Script, |reader| {
                code::read_inline(reader, interpreter, &Word::new(lines.join("\n")), &[]);
            });
        }
        None => {
            for line in lines {
                launch::script(reader, directory, line, &[]);
            }
        }
    }
}

/// A parameter without its marks and its default: `mode` for `$mode="debug"`.
fn parameter_name(parameter: &str) -> &str {
    parameter.split('=').next().unwrap_or_default().trim_start_matches(['*', '+', '$'])
}

impl<'a> Recipe<'a> {
    /// From a line such as `build target: clean`.
    fn from_head(line: &'a str) -> Option<Self> {
        let (head, dependencies) = line.split_once(": ").or(line.rsplit_once(':'))?;
        let mut words = head.trim_start_matches('@').split_whitespace();
        Some(Self {
            name: words.next().unwrap_or_default(),
            parameters: words.collect(),
            dependencies: dependencies.split('#').next().unwrap_or_default(),
            body: Vec::new(),
        })
    }

    /// The value of the parameter at this position, where that is known.
    fn argument(&self, at: usize, given: &[&str]) -> Option<String> {
        let parameter = self.parameters[at];
        let default = parameter.split_once('=').map_or("", |(_, default)| default);
        match given.get(at) {
            Some(_) if parameter.starts_with(['*', '+']) => Some(given[at..].join(" ")),
            Some(value) => Some((*value).to_owned()),
            None if parameter.starts_with('*') && default.is_empty() => Some(String::new()),
            None => literal(default).map(str::to_owned),
        }
    }
}
