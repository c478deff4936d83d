//! Lowers JavaScript and TypeScript.

use std::rc::Rc;

use tree_sitter::{Language, Node};

use super::library;
use super::tree::{self, Expr, Function, Lowering, children};

/// `None` if parsing takes too long.
pub(super) fn lower(text: &str, grammar: Language) -> Option<Expr> {
    let tree = tree::parse(text, &grammar)?;
    Some(Lowering::new(text, rule).lower(tree.root_node()))
}

fn rule(cx: &Lowering<'_>, node: Node<'_>) -> Expr {
    let field = |name| cx.field(node, name);
    match node.kind() {
        "program" | "statement_block" => block(cx, node),
        "expression_statement"
        | "parenthesized_expression"
        | "sequence_expression"
        | "await_expression"
        | "lexical_declaration"
        | "variable_declaration"
        | "else_clause"
        | "try_statement"
        | "finally_clause"
        | "export_statement" => Expr::Block(cx.all(node)),
        "as_expression" | "satisfies_expression" | "non_null_expression" => cx.first(node),
        "identifier"
        | "this"
        | "import"
        | "meta_property"
        | "type_identifier"
        | "property_identifier"
        | "shorthand_property_identifier"
        | "shorthand_property_identifier_pattern" => Expr::Name(cx.text(node).to_owned()),
        "true" | "false" => Expr::Bool(node.kind() == "true"),
        "null" | "undefined" => Expr::Missing,
        "number" => cx.text(node).parse().map_or(Expr::Unknown, Expr::Number),
        "string" | "template_string" => Expr::Template(cx.all(node)),
        "string_fragment" => Expr::text(cx.text(node)),
        "escape_sequence" => Expr::text(&tree::unescape(cx.text(node))),
        "template_substitution" => cx.first(node),
        "array" | "array_pattern" => array(cx, node),
        "spread_element" | "rest_pattern" => Expr::Spread(cx.first(node).into()),
        "object" | "object_pattern" => {
            Expr::Object(children(node).into_iter().map(|part| property(cx, part)).collect())
        }
        "member_expression" => field("object").member(cx.field_text(node, "property")),
        "subscript_expression" => Expr::Index(field("object").into(), field("index").into()),
        "call_expression" => field("function").call(arguments(cx, node)),
        "new_expression" => field("constructor").call(arguments(cx, node)),
        "binary_expression" => cx.chain(node),
        "unary_expression" if cx.field_text(node, "operator") == "!" => {
            Expr::Not(field("argument").into())
        }
        "ternary_expression" | "if_statement" => {
            Expr::If([field("condition"), field("consequence"), field("alternative")].into())
        }
        "variable_declarator" | "public_field_definition" => {
            Expr::declare(field("name"), field("value"))
        }
        "field_definition" => Expr::declare(field("property"), field("value")),
        "assignment_pattern" | "object_assignment_pattern" => {
            Expr::declare(field("left"), field("right"))
        }
        "required_parameter" | "optional_parameter" => {
            Expr::declare(field("pattern"), field("value"))
        }
        "assignment_expression" => Expr::Assign(field("left").into(), field("right").into()),
        "augmented_assignment_expression" => cx.update(node),
        "update_expression" => Expr::Assign(field("argument").into(), Expr::Unknown.into()),
        "for_in_statement" => Expr::Each([field("left"), field("right"), field("body")].into()),
        "function_declaration" | "generator_function_declaration" | "method_definition" => {
            Expr::declare(field("name"), function(cx, node))
        }
        "function_expression" | "generator_function" | "arrow_function" => function(cx, node),
        "class_declaration" => Expr::declare(field("name"), field("body")),
        "class_body" => Expr::Class(cx.all(node)),
        "return_statement" => Expr::Return(cx.first(node).into()),
        "continue_statement" => Expr::Skip,
        "import_statement" => import(cx, node),
        _ => Expr::maybe(cx.all(node)),
    }
}

/// A block with its function declarations first, since they can be called from above.
fn block(cx: &Lowering<'_>, node: Node<'_>) -> Expr {
    let mut statements = children(node);
    statements.sort_by_key(|statement| {
        let declared = statement.child_by_field_name("declaration").unwrap_or(*statement);
        declared.kind() != "function_declaration"
    });
    Expr::Block(statements.into_iter().map(|statement| cx.lower(statement)).collect())
}

/// An array, with the gaps of `[, , file]` kept.
fn array(cx: &Lowering<'_>, node: Node<'_>) -> Expr {
    let (mut items, mut is_gap) = (Vec::new(), true);
    for child in node.children(&mut node.walk()).filter(|child| child.kind() != "comment") {
        if child.is_named() {
            items.push(cx.lower(child));
        } else if child.kind() == "," && is_gap {
            items.push(Expr::Missing);
        }
        is_gap = !child.is_named();
    }
    Expr::List(items)
}

fn property(cx: &Lowering<'_>, node: Node<'_>) -> (String, Expr) {
    let (key, value) = match node.kind() {
        "pair" | "pair_pattern" => (cx.field_text(node, "key"), cx.field(node, "value")),
        "object_assignment_pattern" => (cx.field_text(node, "left"), cx.lower(node)),
        "method_definition" => (cx.field_text(node, "name"), function(cx, node)),
        _ => (cx.text(node), cx.lower(node)),
    };
    (key.trim_matches(['"', '\'']).to_owned(), value)
}

/// The arguments of a call, or the template of a tagged one.
fn arguments(cx: &Lowering<'_>, node: Node<'_>) -> Vec<Expr> {
    match node.child_by_field_name("arguments") {
        Some(list) if list.kind() == "arguments" => cx.all(list),
        Some(template) => vec![cx.lower(template)],
        None => Vec::new(),
    }
}

fn function(cx: &Lowering<'_>, node: Node<'_>) -> Expr {
    let is_method = node.kind() == "method_definition";
    let mut parameters = match node.child_by_field_name("parameters") {
        Some(list) => cx.all(list),
        None => vec![cx.field(node, "parameter")],
    };
    if is_method {
        parameters.insert(0, Expr::Name("this".to_owned()));
    }
    let body = match node.child_by_field_name("body") {
        Some(block) if block.kind() == "statement_block" => cx.lower(block),
        _ => Expr::Return(cx.field(node, "body").into()),
    };
    Expr::Function(Rc::new(Function { parameters, body, is_method }))
}

fn import(cx: &Lowering<'_>, node: Node<'_>) -> Expr {
    let source = cx.field_text(node, "source").trim_matches(['"', '\'']);
    let module = || Expr::Library(library::module_name(source).to_owned());
    let clause = children(node).into_iter().filter(|child| child.kind() == "import_clause");
    let mut bindings = Vec::new();
    for part in clause.flat_map(children) {
        match part.kind() {
            "identifier" => bindings.push(Expr::declare(cx.lower(part), module())),
            "namespace_import" => bindings.push(Expr::declare(cx.first(part), module())),
            _ => bindings.extend(children(part).into_iter().map(|item| {
                let local =
                    if item.child_by_field_name("alias").is_some() { "alias" } else { "name" };
                Expr::declare(cx.field(item, local), module().member(cx.field_text(item, "name")))
            })),
        }
    }
    Expr::Block(bindings)
}
