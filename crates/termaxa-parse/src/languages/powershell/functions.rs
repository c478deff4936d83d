//! Functions, and blocks that are kept in a variable. Each is read where it is used, since it sees
//! the variables and the directory of that moment.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::parameters::Argument;
use super::tree::{Piece, Statement, Token, all_texts, all_tokens, detached, param_position};
use super::{PowerShell, Value, aliases, unknown_value};
use crate::languages::windows::Runs;
use crate::reader::cost;

/// With these in its attributes, a parameter is not bound by its name and its order alone.
const BINDING_ATTRIBUTES: [&str; 4] = ["position", "parameterset", "remaining", "pipeline"];

type Statements = Vec<Statement<'static>>;

#[derive(Default)]
pub(super) struct Functions {
    /// In the order of their definitions.
    all: Vec<Function>,
    /// The indices in `all` of what each name, in lower case, may stand for.
    by_name: BTreeMap<String, Vec<usize>>,
    /// By the names of the variables that hold them.
    blocks: BTreeMap<String, Statements>,
}

struct Function {
    code: Rc<Code>,
    /// Whether its definition is sure to have run.
    is_certain: bool,
    is_running: bool,
    is_called: bool,
    is_recursive: bool,
}

struct Code {
    parameters: Statements,
    body: Statements,
}

/// One of the parameters that a function or a script declares.
struct Parameter {
    name: String,
    is_switch: bool,
    default: Option<Value>,
}

impl Functions {
    /// Whether a call by this name runs nothing but a function of the text's.
    pub(super) fn takes_over(&self, name: &str) -> bool {
        let lowercase = name.to_lowercase();
        let Some(indices) = self.by_name.get(&lowercase) else { return false };
        let is_certain = indices.iter().any(|&index| self.all[index].is_certain);
        // A function named like one of the common cmdlets, which are known in lower case too, is
        // read as both.
        !aliases::is_cmdlet(if is_certain { &lowercase } else { name })
    }
}

impl PowerShell<'_, '_> {
    /// Reads what follows the keyword `function`.
    pub(super) fn define(&mut self, tokens: &[Token<'_>]) {
        let mut name = String::new();
        let mut code = Code { parameters: Vec::new(), body: Vec::new() };
        for piece in tokens.iter().flat_map(Token::pieces) {
            match piece {
                Piece::Bare(text) => name = text.rsplit(':').next().unwrap_or(text).to_lowercase(),
                Piece::Group(list) => code.parameters = self.kept(list),
                Piece::Block(body) => code.body = self.kept(body),
                _ => {}
            }
        }
        if let Some(list) = take_param_list(&mut code.body) {
            code.parameters = list;
        }
        let is_certain = self.runs == Runs::Always;
        let indices = self.functions.by_name.entry(name).or_default();
        if is_certain {
            indices.clear();
        }
        indices.push(self.functions.all.len());
        self.functions.all.push(Function {
            code: Rc::new(code),
            is_certain,
            is_running: false,
            is_called: false,
            is_recursive: false,
        });
    }

    /// Reads the function of this name, if there is one. `arguments` is `None` if they are not known.
    pub(super) fn call_function(&mut self, name: &str, arguments: Option<&[Argument]>) {
        let indices = self.functions.by_name.get(&name.to_lowercase()).cloned().unwrap_or_default();
        self.reader.spend(cost::STATEMENT * indices.len());
        for index in indices {
            self.read_function(index, arguments);
        }
    }

    /// Reads with unknown arguments each function that calls itself, or that only others can call.
    pub(super) fn read_remaining_functions(&mut self) {
        // A function may define more of them.
        let mut index = 0;
        while let Some(function) = self.functions.all.get(index)
            && !self.reader.is_exhausted()
        {
            if !function.is_called || function.is_recursive {
                self.read_function(index, None);
            }
            index += 1;
        }
    }

    fn read_function(&mut self, index: usize, arguments: Option<&[Argument]>) {
        let function = &mut self.functions.all[index];
        if function.is_running {
            function.is_recursive = true;
            return;
        }
        let code = Rc::clone(&function.code);
        function.is_running = true;
        function.is_called = true;

        self.reader.spend(cost::ITEM * self.variables.len());
        let outer_names: Vec<String> = self.variables.keys().cloned().collect();
        let outer_pipe = self.piped.take();
        let mut hidden = self.bind(&code.parameters, arguments);
        hidden.extend(self.variables.remove_entry("_"));
        self.block(&code.body);

        let texts = all_texts(&code.body).join("\n").to_lowercase();
        self.reader.spend(texts.len());
        if !texts.contains("$script:") && !texts.contains("$global:") {
            // Its own variables end with it. An outer one may have been changed, so that stays.
            self.variables.retain(|name, _| {
                name.starts_with("env:") || outer_names.binary_search(name).is_ok()
            });
        }
        self.variables.extend(hidden);
        self.piped = outer_pipe;
        self.functions.all[index].is_running = false;
    }

    /// Sets the variables of a list of parameters, and gives the outer ones that those hide.
    pub(super) fn bind(
        &mut self,
        list: &[Statement<'_>],
        arguments: Option<&[Argument]>,
    ) -> Vec<(String, Value)> {
        let mut hidden = Vec::new();
        let mut parameters = Vec::new();
        let tokens: Vec<_> = all_tokens(list).collect();
        for declaration in tokens.split(|token| token.is_mark(",")) {
            if let Some(parameter) = self.declared(declaration) {
                hidden.extend(self.variables.remove_entry(&parameter.name));
                parameters.push(parameter);
            }
        }
        let text = all_texts(list).join("\n").to_lowercase();
        self.reader.spend(text.len() + parameters.len() * arguments.map_or(0, <[Argument]>::len));
        if let Some(arguments) = arguments
            && !BINDING_ATTRIBUTES.iter().any(|attribute| text.contains(attribute))
            && let Some(values) = bound_values(&parameters, arguments)
        {
            self.variables.extend(values);
        }
        hidden
    }

    /// Reads `[string]$Path = 'dist'` and its like.
    fn declared(&mut self, tokens: &[&Token<'_>]) -> Option<Parameter> {
        let equals = tokens.iter().position(|token| token.is_mark("="));
        let default = equals.map(|at| self.expression(&tokens[at + 1..]));
        let mut name = None;
        let mut is_switch = false;
        for piece in tokens[..equals.unwrap_or(tokens.len())].iter().flat_map(|it| it.pieces()) {
            match piece {
                Piece::Variable(variable) => name = Some(variable.clone()),
                Piece::Bare(text) => is_switch |= text.to_lowercase().contains("[switch"),
                _ => {}
            }
        }
        Some(Parameter { name: name?, is_switch, default })
    }

    /// Notes the block of `$name = { … }`, if the assignment is one.
    pub(super) fn keep_block(&mut self, target: &[Token<'_>], source: &[Token<'_>]) {
        if let (Some(target), [source]) = (target.last(), source)
            && let ([.., Piece::Variable(name)], [Piece::Block(body)]) =
                (target.pieces(), source.pieces())
        {
            let body = self.kept(body);
            self.functions.blocks.insert(name.clone(), body);
        }
    }

    /// Reads the block that a variable holds, if it holds one, since whatever gets it may run it.
    pub(super) fn read_block_in(&mut self, variable: &str) {
        // It is taken out meanwhile, so that a block which names itself is read once.
        if let Some(body) = self.functions.blocks.remove(variable) {
            self.script_block(&body);
            self.functions.blocks.insert(variable.to_owned(), body);
        }
    }

    fn kept(&mut self, statements: &[Statement<'_>]) -> Statements {
        self.reader.spend(all_texts(statements).iter().map(|text| text.len()).sum());
        detached(statements)
    }
}

/// Takes `param(…)` out of a function's body, where only attributes can stand before it.
fn take_param_list(body: &mut Statements) -> Option<Statements> {
    for statement in body {
        let element = statement.pipeline.first_mut()?;
        let Some(at) = param_position(&element.tokens) else {
            if element.text.starts_with('[') {
                continue;
            }
            return None;
        };
        let [Piece::Group(list)] = element.tokens.get(at + 1)?.pieces() else { return None };
        let list = detached(list);
        element.tokens.drain(..=at + 1);
        return Some(list);
    }
    None
}

/// What a call gives each parameter, or `None` if it has an argument that cannot be placed.
fn bound_values(
    parameters: &[Parameter],
    arguments: &[Argument],
) -> Option<BTreeMap<String, Value>> {
    let mut values = BTreeMap::new();
    let mut positional = Vec::new();
    let mut rest = arguments.iter();
    while let Some(argument) = rest.next() {
        let Some(written) = argument.parameter_text() else {
            positional.push(argument.value.clone());
            continue;
        };
        let written = written.to_lowercase();
        let exact = parameters.iter().find(|it| it.name == written);
        let parameter = exact.or(parameters.iter().find(|it| it.name.starts_with(&written)))?;
        let value = if parameter.is_switch { unknown_value() } else { rest.next()?.value.clone() };
        values.insert(parameter.name.clone(), value);
    }

    let mut positional = positional.into_iter();
    for parameter in parameters.iter().filter(|it| !it.is_switch) {
        if !values.contains_key(&parameter.name)
            && let Some(value) = positional.next().or(parameter.default.clone())
        {
            values.insert(parameter.name.clone(), value);
        }
    }
    Some(values)
}
