//! Lowers Python. Syntax with no rule of its own becomes code that may or may not run.

use std::rc::Rc;

use tree_sitter::{Language, Node};

use super::lowering::{Lowering, children, lower_text, unescape};
use super::tree::{Expr, Function, MAX_DEPTH, Operator};

/// `None` if parsing takes too long.
pub(super) fn lower(text: &str, grammar: &Language) -> Option<Expr> {
    lower_text(text, grammar, rule)
}

fn rule(lowering: &Lowering<'_>, node: Node<'_>) -> Expr {
    let field = |name| lowering.field(node, name);
    match node.kind() {
        "module"
        | "block"
        | "expression_statement"
        | "parenthesized_expression"
        | "await"
        | "with_statement"
        | "with_clause"
        | "with_item"
        | "else_clause"
        | "finally_clause"
        | "try_statement"
        | "as_pattern_target" => Expr::Block(lowering.all_children(node)),
        "identifier" => Expr::Name(lowering.text(node).to_owned()),
        "true" | "false" => Expr::Bool(node.kind() == "true"),
        "none" => Expr::Missing,
        "integer" | "unary_operator" if let Ok(number) = lowering.text(node).parse() => {
            Expr::Number(number)
        }
        "string" => string(lowering, node),
        "concatenated_string" => Expr::Template(lowering.all_children(node)),
        "list" | "tuple" | "set" | "expression_list" | "pattern_list" | "tuple_pattern"
        | "list_pattern" => Expr::List(lowering.all_children(node)),
        "list_splat" | "list_splat_pattern" => Expr::Spread(lowering.first_child(node).into()),
        "dictionary" => {
            Expr::Object(children(node).into_iter().map(|entry| pair(lowering, entry)).collect())
        }
        "attribute" => field("object").member(lowering.field_text(node, "attribute")),
        "subscript" => subscript(lowering, node),
        "call" => field("function").call(arguments(lowering, node)),
        "keyword_argument" => {
            Expr::Named(lowering.field_text(node, "name").to_owned(), field("value").into())
        }
        "binary_operator" | "boolean_operator" => lowering.chain(node),
        "comparison_operator" => comparison(lowering, node),
        "not_operator" => Expr::Not(field("argument").into()),
        "conditional_expression" => match <[Expr; 3]>::try_from(lowering.all_children(node)) {
            Ok([then, test, otherwise]) => Expr::branch(test, then, otherwise),
            Err(parts) => Expr::maybe(parts),
        },
        "assignment" => Expr::declare(field("left"), field("right")),
        "augmented_assignment" => lowering.update(node),
        "named_expression" | "default_parameter" | "typed_default_parameter" => {
            Expr::declare(field("name"), field("value"))
        }
        "typed_parameter" => lowering.first_child(node),
        "as_pattern" => Expr::declare(
            Expr::Name(lowering.field_text(node, "alias").to_owned()),
            lowering.first_child(node),
        ),
        "if_statement" => branches(lowering, node),
        "for_statement" => Expr::Block(vec![
            Expr::each(field("left"), field("right"), field("body")),
            field("alternative"),
        ]),
        "list_comprehension"
        | "set_comprehension"
        | "generator_expression"
        | "dictionary_comprehension" => comprehension(lowering, node),
        "function_definition" => {
            Expr::declare(field("name"), function(lowering, node, field("body")))
        }
        "lambda" => function(lowering, node, Expr::Return(field("body").into())),
        "class_definition" => Expr::declare(field("name"), Expr::Class(vec![field("body")])),
        "decorated_definition" => field("definition"),
        "return_statement" => Expr::Return(lowering.first_child(node).into()),
        "continue_statement" | "break_statement" => Expr::Skip,
        "import_statement" | "import_from_statement" => import(lowering, node),
        _ => Expr::maybe(lowering.all_children(node)),
    }
}

fn string(lowering: &Lowering<'_>, node: Node<'_>) -> Expr {
    let prefix = node.child(0).map_or("", |start| lowering.text(start));
    let is_raw = prefix.contains(['r', 'R']);
    let is_formatted = prefix.contains(['f', 'F']);
    let mut parts = Vec::new();
    for part in children(node) {
        match part.kind() {
            "interpolation" => parts.push(lowering.field(part, "expression")),
            "string_content" => {
                let written = lowering.text(part);
                let mut text = if is_raw { written.to_owned() } else { unescape(written) };
                if is_formatted {
                    text = text.replace("{{", "{").replace("}}", "}");
                }
                parts.push(Expr::text(&text));
            }
            _ => {}
        }
    }
    Expr::Template(parts)
}

fn arguments(lowering: &Lowering<'_>, call: Node<'_>) -> Vec<Expr> {
    match call.child_by_field_name("arguments") {
        Some(list) if list.kind() == "argument_list" => lowering.all_children(list),
        // A generator needs no brackets of its own, as in `sum(x for x in xs)`.
        _ => vec![lowering.field(call, "arguments")],
    }
}

fn pair(lowering: &Lowering<'_>, node: Node<'_>) -> (String, Expr) {
    (
        lowering.field_text(node, "key").trim_matches(['"', '\'']).to_owned(),
        lowering.field(node, "value"),
    )
}

fn subscript(lowering: &Lowering<'_>, node: Node<'_>) -> Expr {
    let value = lowering.field(node, "value");
    // Of slices, only `[start:]` is understood.
    match lowering.field_text(node, "subscript").strip_suffix(':').map(str::parse) {
        Some(Ok(start)) => value.member("slice").call(vec![Expr::Number(start)]),
        _ => Expr::Index(value.into(), lowering.field(node, "subscript").into()),
    }
}

fn comparison(lowering: &Lowering<'_>, node: Node<'_>) -> Expr {
    let symbol = lowering.field_text(node, "operators");
    match <[Expr; 2]>::try_from(lowering.all_children(node)) {
        Ok([left, right]) if symbol == "not in" => {
            Expr::Not(Expr::binary(left, Operator::In, right).into())
        }
        Ok([left, right]) => Expr::binary(left, Operator::of(symbol), right),
        Err(parts) => Expr::maybe(parts),
    }
}

/// An `if` with its `elif` and `else` clauses, nested from the last one outwards.
fn branches(lowering: &Lowering<'_>, node: Node<'_>) -> Expr {
    let mut clauses = vec![node];
    clauses.extend(node.children_by_field_name("alternative", &mut node.walk()));
    if clauses.len() > MAX_DEPTH {
        return Expr::maybe(lowering.all_children(node));
    }
    let mut nested = Expr::Missing;
    for clause in clauses.into_iter().rev() {
        if clause.kind() == "else_clause" {
            nested = lowering.lower(clause);
        } else {
            let test = lowering.field(clause, "condition");
            nested = Expr::branch(test, lowering.field(clause, "consequence"), nested);
        }
    }
    nested
}

/// A comprehension as the loops and tests that it stands for.
fn comprehension(lowering: &Lowering<'_>, node: Node<'_>) -> Expr {
    let clauses = children(node);
    if clauses.len() > MAX_DEPTH {
        return Expr::TooDeep;
    }
    let mut body = lowering.field(node, "body");
    for clause in clauses.into_iter().skip(1).rev() {
        body = if clause.kind() == "for_in_clause" {
            Expr::each(lowering.field(clause, "left"), lowering.field(clause, "right"), body)
        } else {
            Expr::branch(lowering.first_child(clause), body, Expr::Skip)
        };
    }
    body
}

fn function(lowering: &Lowering<'_>, node: Node<'_>, body: Expr) -> Expr {
    let parameters = node.child_by_field_name("parameters").map(|list| lowering.all_children(list));
    let parameters = parameters.unwrap_or_default();
    let is_method =
        matches!(parameters.first(), Some(Expr::Name(name)) if name == "self" || name == "cls");
    Expr::Function(Rc::new(Function { parameters, body, is_method }))
}

fn import(lowering: &Lowering<'_>, node: Node<'_>) -> Expr {
    let module = lowering.field_text(node, "module_name");
    if children(node).iter().any(|child| child.kind() == "wildcard_import") {
        return Expr::Block(vec![
            Expr::Load(module.to_owned()),
            Expr::ImportAll(module.to_owned()),
        ]);
    }
    let mut bindings = vec![Expr::Load(module.to_owned())];
    for item in node.children_by_field_name("name", &mut node.walk()) {
        let whole_name = lowering.text(item.child_by_field_name("name").unwrap_or(item));
        bindings.push(Expr::Load(format!("{module}.{whole_name}")));
        let (name, alias) = if item.kind() == "aliased_import" {
            (lowering.field_text(item, "name"), lowering.field_text(item, "alias"))
        } else {
            // `import os.path` binds only `os`.
            let top = lowering.text(item).split('.').next().unwrap_or_default();
            (top, top)
        };
        let path = if module.is_empty() { name.to_owned() } else { format!("{module}.{name}") };
        bindings.push(Expr::declare(Expr::Name(alias.to_owned()), Expr::Library(path)));
    }
    Expr::Block(bindings)
}
