//! just: the recipes that an invocation leads to.

use std::collections::{BTreeMap, BTreeSet};

use super::interpolate;
use crate::languages::code;
use crate::programs::args::Args;
use crate::programs::dev::launch;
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
    reader.run_code(format!("{} {}", command.name, args.operand(0)).trim_end());
    let found = match args.value("-f --justfile") {
        Some(file) => {
            let directory = file.text().rsplit_once('/').map_or(".", |(directory, _)| directory);
            reader.text_of(file).map(|text| (Word::new(directory), text))
        }
        None => launch::nearest(reader, "justfile Justfile .justfile"),
    };
    let Some((directory, text)) = found.filter(|_| !reader.is_recursing()) else { return };
    reader.change_directory(args.value("-d --working-directory").unwrap_or(&directory));
    let text = text.replace("\\\n", " ");
    let mut justfile = Justfile::parse(&text);
    let words: Vec<_> = args.operands.iter().map(Word::text).collect();
    let overrides: Vec<_> = words.iter().map_while(|word| word.split_once('=')).collect();
    let mut words = &words[overrides.len()..];
    justfile.variables.extend(overrides);

    let mut seen = BTreeSet::new();
    if let Some(first) = justfile.recipes.first().filter(|_| words.is_empty()) {
        justfile.run(reader, first, &[], &mut seen);
    }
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
        for line in text.lines().filter(|line| !line.starts_with(['#', '['])) {
            if line.starts_with([' ', '\t']) {
                justfile
                    .recipes
                    .last_mut()
                    .into_iter()
                    .for_each(|last| last.body.push(line.trim()));
            } else if let Some((left, value)) = line.split_once(":=") {
                let (name, value) =
                    (left.split_whitespace().last().unwrap_or_default(), value.trim());
                if left.starts_with("alias ") {
                    justfile.aliases.insert(name, value);
                } else {
                    justfile.variables.extend(literal(value).map(|value| (name, value)));
                }
            } else if let Some((head, dependencies)) =
                line.split_once(": ").or(line.rsplit_once(':'))
            {
                let mut head = head.trim_start_matches('@').split_whitespace();
                justfile.recipes.push(Recipe {
                    name: head.next().unwrap_or_default(),
                    parameters: head.collect(),
                    dependencies: dependencies.split('#').next().unwrap_or_default(),
                    body: Vec::new(),
                });
            }
        }
        justfile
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
        if !seen.insert(recipe.name) && given.is_empty() {
            return;
        }
        for name in recipe.dependencies.split([' ', '(', ')']) {
            if reader.spend(self.recipes.len())
                && let Some(dependency) = self.recipe(name)
            {
                reader.deeper(|reader| self.run(reader, dependency, &[], seen));
            }
        }
        let here = reader.scope.directory.clone();
        let value = |name: &str| match name {
            "justfile_directory()" => Some(here.text().to_owned()),
            _ => recipe
                .argument(name, given)
                .unwrap_or_else(|| self.variables.get(name).map(|v| (*v).to_owned())),
        };
        let lines =
            recipe.body.iter().map(|line| interpolate(line.trim_start_matches(['@', '-']), value));
        let lines: Vec<_> = lines.collect();
        match lines.first().and_then(|first| first.strip_prefix("#!")) {
            Some(shebang) if names_shell(shebang) => {
                launch::script(reader, &here, &lines.join("\n"), &[])
            }
            Some(shebang) => {
                let interpreter = shebang.rsplit(['/', ' ']).next().unwrap_or_default();
                reader.through(Via::Script, |reader| {
                    code::read_inline(reader, interpreter, &Word::new(lines.join("\n")), &[]);
                });
            }
            None => lines.iter().for_each(|line| launch::script(reader, &here, line, &[])),
        }
    }
}

impl Recipe<'_> {
    /// If `name` is a parameter: its value, where that is known.
    fn argument(&self, name: &str, given: &[&str]) -> Option<Option<String>> {
        self.parameters.iter().enumerate().find_map(|(at, parameter)| {
            let (declared, default) = parameter.split_once('=').unwrap_or((parameter, ""));
            let value = match given.get(at) {
                Some(_) if declared.starts_with(['*', '+']) => Some(given[at..].join(" ")),
                Some(value) => Some((*value).to_owned()),
                None if declared.starts_with('*') && default.is_empty() => Some(String::new()),
                None => literal(default).map(str::to_owned),
            };
            (declared.trim_start_matches(['*', '+', '$']) == name).then_some(value)
        })
    }
}
