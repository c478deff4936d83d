//! Lowers Python.

use std::rc::Rc;

use tree_sitter::Node;

use super::tree::{self, Expr, Function, Lowering, Operator, children};

/// `None` if parsing takes too long.
pub(super) fn lower(text: &str) -> Option<Expr> {
    let tree = tree::parse(text, &tree_sitter_python::LANGUAGE.into())?;
    Some(Lowering::new(text, rule).lower(tree.root_node()))
}

fn rule(cx: &Lowering<'_>, node: Node<'_>) -> Expr {
    let field = |name| cx.field(node, name);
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
        | "as_pattern_target" => Expr::Block(cx.all(node)),
        "identifier" => Expr::Name(cx.text(node).to_owned()),
        "true" | "false" => Expr::Bool(node.kind() == "true"),
        "none" => Expr::Missing,
        "integer" | "unary_operator" if let Ok(number) = cx.text(node).parse() => {
            Expr::Number(number)
        }
        "string" => string(cx, node),
        "concatenated_string" => Expr::Template(cx.all(node)),
        "list" | "tuple" | "set" | "expression_list" | "pattern_list" | "tuple_pattern"
        | "list_pattern" => Expr::List(cx.all(node)),
        "list_splat" | "list_splat_pattern" => Expr::Spread(cx.first(node).into()),
        "dictionary" => Expr::Object(children(node).into_iter().map(|p| pair(cx, p)).collect()),
        "attribute" => field("object").member(cx.field_text(node, "attribute")),
        "subscript" => subscript(cx, node),
        "call" => field("function").call(match node.child_by_field_name("arguments") {
            Some(list) if list.kind() == "argument_list" => cx.all(list),
            _ => vec![field("arguments")],
        }),
        "keyword_argument" => {
            Expr::Named(cx.field_text(node, "name").to_owned(), field("value").into())
        }
        "binary_operator" | "boolean_operator" => cx.chain(node),
        "comparison_operator" => comparison(cx, node),
        "not_operator" => Expr::Not(field("argument").into()),
        "conditional_expression" => match <[Expr; 3]>::try_from(cx.all(node)) {
            Ok([then, test, otherwise]) => Expr::If([test, then, otherwise].into()),
            Err(parts) => Expr::maybe(parts),
        },
        "assignment" => Expr::declare(field("left"), field("right")),
        "augmented_assignment" => cx.update(node),
        "named_expression" | "default_parameter" | "typed_default_parameter" => {
            Expr::declare(field("name"), field("value"))
        }
        "typed_parameter" => cx.first(node),
        "as_pattern" => {
            Expr::declare(Expr::Name(cx.field_text(node, "alias").to_owned()), cx.first(node))
        }
        "if_statement" => branches(cx, node),
        "for_statement" => Expr::Block(vec![
            Expr::Each([field("left"), field("right"), field("body")].into()),
            field("alternative"),
        ]),
        "list_comprehension"
        | "set_comprehension"
        | "generator_expression"
        | "dictionary_comprehension" => comprehension(cx, node),
        "function_definition" => Expr::declare(field("name"), function(cx, node, field("body"))),
        "lambda" => function(cx, node, Expr::Return(field("body").into())),
        "class_definition" => Expr::declare(field("name"), Expr::Class(vec![field("body")])),
        "decorated_definition" => field("definition"),
        "return_statement" => Expr::Return(cx.first(node).into()),
        "continue_statement" | "break_statement" => Expr::Skip,
        "import_statement" | "import_from_statement" => import(cx, node),
        _ => Expr::maybe(cx.all(node)),
    }
}

fn string(cx: &Lowering<'_>, node: Node<'_>) -> Expr {
    let prefix = node.child(0).map_or("", |start| cx.text(start)).to_ascii_lowercase();
    let parts = children(node).into_iter().filter_map(|part| match part.kind() {
        "interpolation" => Some(cx.field(part, "expression")),
        "string_content" => {
            let raw = cx.text(part);
            let text = if prefix.contains('r') { raw.to_owned() } else { tree::unescape(raw) };
            let is_format = prefix.contains('f');
            let text = if is_format { text.replace("{{", "{").replace("}}", "}") } else { text };
            Some(Expr::text(&text))
        }
        _ => None,
    });
    Expr::Template(parts.collect())
}

fn pair(cx: &Lowering<'_>, node: Node<'_>) -> (String, Expr) {
    (cx.field_text(node, "key").trim_matches(['"', '\'']).to_owned(), cx.field(node, "value"))
}

fn subscript(cx: &Lowering<'_>, node: Node<'_>) -> Expr {
    let value = cx.field(node, "value");
    match cx.field_text(node, "subscript").strip_suffix(':').map(str::parse) {
        Some(Ok(start)) => value.member("slice").call(vec![Expr::Number(start)]),
        _ => Expr::Index(value.into(), cx.field(node, "subscript").into()),
    }
}

fn comparison(cx: &Lowering<'_>, node: Node<'_>) -> Expr {
    let symbol = cx.field_text(node, "operators");
    match <[Expr; 2]>::try_from(cx.all(node)) {
        Ok([left, right]) if symbol == "not in" => {
            Expr::Not(Expr::Chain(left.into(), vec![(Operator::In, right)]).into())
        }
        Ok([left, right]) => Expr::Chain(left.into(), vec![(Operator::of(symbol), right)]),
        Err(parts) => Expr::maybe(parts),
    }
}

fn branches(cx: &Lowering<'_>, node: Node<'_>) -> Expr {
    let mut clauses = vec![node];
    clauses.extend(node.children_by_field_name("alternative", &mut node.walk()));
    if clauses.len() > tree::DEPTH {
        return Expr::maybe(cx.all(node));
    }
    clauses.into_iter().rfold(Expr::Missing, |otherwise, clause| match clause.kind() {
        "else_clause" => cx.lower(clause),
        _ => Expr::If(
            [cx.field(clause, "condition"), cx.field(clause, "consequence"), otherwise].into(),
        ),
    })
}

fn comprehension(cx: &Lowering<'_>, node: Node<'_>) -> Expr {
    let clauses = children(node);
    if clauses.len() > tree::DEPTH {
        return Expr::TooDeep;
    }
    clauses.into_iter().skip(1).rfold(cx.field(node, "body"), |body, clause| match clause.kind() {
        "for_in_clause" => {
            Expr::Each([cx.field(clause, "left"), cx.field(clause, "right"), body].into())
        }
        _ => Expr::If([cx.first(clause), body, Expr::Skip].into()),
    })
}

fn function(cx: &Lowering<'_>, node: Node<'_>, body: Expr) -> Expr {
    let parameters = node.child_by_field_name("parameters").map(|list| cx.all(list));
    let parameters = parameters.unwrap_or_default();
    let is_method =
        matches!(parameters.first(), Some(Expr::Name(name)) if name == "self" || name == "cls");
    Expr::Function(Rc::new(Function { parameters, body, is_method }))
}

fn import(cx: &Lowering<'_>, node: Node<'_>) -> Expr {
    let module = cx.field_text(node, "module_name");
    if children(node).iter().any(|child| child.kind() == "wildcard_import") {
        return Expr::ImportAll(module.to_owned());
    }
    let mut cursor = node.walk();
    let bindings = node.children_by_field_name("name", &mut cursor).map(|item| {
        let (name, alias) = if item.kind() == "aliased_import" {
            (cx.field_text(item, "name"), cx.field_text(item, "alias"))
        } else {
            let top = cx.text(item).split('.').next().unwrap_or_default();
            (top, top)
        };
        let path = if module.is_empty() { name.to_owned() } else { format!("{module}.{name}") };
        Expr::declare(Expr::Name(alias.to_owned()), Expr::Library(path))
    });
    Expr::Block(bindings.collect())
}
