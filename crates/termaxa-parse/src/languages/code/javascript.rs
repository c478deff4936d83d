//! Lowers JavaScript and TypeScript. Syntax with no rule of its own becomes code that may or may
//! not run.

use std::rc::Rc;

use tree_sitter::{Language, Node};

use super::library;
use super::lowering::{Lowering, children, lower_text, unescape};
use super::tree::{Expr, Function};

/// `None` if parsing takes too long.
pub(super) fn lower(text: &str, grammar: &Language) -> Option<Expr> {
    lower_text(text, grammar, rule)
}

fn rule(lowering: &Lowering<'_>, node: Node<'_>) -> Expr {
    let field = |name| lowering.field(node, name);
    match node.kind() {
        "program" | "statement_block" => block(lowering, node),
        "expression_statement"
        | "parenthesized_expression"
        | "sequence_expression"
        | "await_expression"
        | "lexical_declaration"
        | "variable_declaration"
        | "else_clause"
        | "try_statement"
        | "finally_clause"
        | "export_statement" => Expr::Block(lowering.all_children(node)),
        "as_expression" | "satisfies_expression" | "non_null_expression" => {
            lowering.first_child(node)
        }
        "identifier"
        | "this"
        | "import"
        | "meta_property"
        | "type_identifier"
        | "property_identifier"
        | "shorthand_property_identifier"
        | "shorthand_property_identifier_pattern" => Expr::Name(lowering.text(node).to_owned()),
        "true" | "false" => Expr::Bool(node.kind() == "true"),
        "null" | "undefined" => Expr::Missing,
        "number" => lowering.text(node).parse().map_or(Expr::Unknown, Expr::Number),
        "string" | "template_string" => Expr::Template(lowering.all_children(node)),
        "string_fragment" => Expr::text(lowering.text(node)),
        "escape_sequence" => Expr::text(&unescape(lowering.text(node))),
        "template_substitution" => lowering.first_child(node),
        "array" | "array_pattern" => array(lowering, node),
        "spread_element" | "rest_pattern" => Expr::Spread(lowering.first_child(node).into()),
        "object" | "object_pattern" => {
            Expr::Object(children(node).into_iter().map(|part| property(lowering, part)).collect())
        }
        "member_expression" => field("object").member(lowering.field_text(node, "property")),
        "subscript_expression" => Expr::Index(field("object").into(), field("index").into()),
        "call_expression" => field("function").call(arguments(lowering, node)),
        "new_expression" => field("constructor").call(arguments(lowering, node)),
        "binary_expression" => lowering.chain(node),
        "unary_expression" if lowering.field_text(node, "operator") == "!" => {
            Expr::Not(field("argument").into())
        }
        "ternary_expression" | "if_statement" => {
            Expr::branch(field("condition"), field("consequence"), field("alternative"))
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
        "assignment_expression" => Expr::assign(field("left"), field("right")),
        "augmented_assignment_expression" => lowering.update(node),
        "update_expression" => Expr::assign(field("argument"), Expr::Unknown),
        "for_in_statement" => Expr::each(field("left"), field("right"), field("body")),
        "function_declaration" | "generator_function_declaration" | "method_definition" => {
            Expr::declare(field("name"), function(lowering, node))
        }
        "function_expression" | "generator_function" | "arrow_function" => function(lowering, node),
        "class_declaration" => Expr::declare(field("name"), field("body")),
        "class_body" => Expr::Class(lowering.all_children(node)),
        "return_statement" => Expr::Return(lowering.first_child(node).into()),
        "continue_statement" => Expr::Skip,
        "import_statement" => {
            let module = lowering.field_text(node, "source").trim_matches(['"', '\'']);
            Expr::Block(vec![Expr::Load(module.to_owned()), import(lowering, node)])
        }
        _ => Expr::maybe(lowering.all_children(node)),
    }
}

/// A block with its function declarations first, since they can be called from above.
fn block(lowering: &Lowering<'_>, node: Node<'_>) -> Expr {
    let mut statements = children(node);
    statements.sort_by_key(|statement| {
        let declared = statement.child_by_field_name("declaration").unwrap_or(*statement);
        declared.kind() != "function_declaration"
    });
    Expr::Block(statements.into_iter().map(|statement| lowering.lower(statement)).collect())
}

/// An array, with the gaps of `[, , file]` kept.
fn array(lowering: &Lowering<'_>, node: Node<'_>) -> Expr {
    let mut items = Vec::new();
    let mut is_gap = true;
    for child in node.children(&mut node.walk()).filter(|child| child.kind() != "comment") {
        if child.is_named() {
            items.push(lowering.lower(child));
        } else if child.kind() == "," && is_gap {
            items.push(Expr::Missing);
        }
        is_gap = !child.is_named();
    }
    Expr::List(items)
}

fn property(lowering: &Lowering<'_>, node: Node<'_>) -> (String, Expr) {
    let (key, value) = match node.kind() {
        "pair" | "pair_pattern" => {
            (lowering.field_text(node, "key"), lowering.field(node, "value"))
        }
        "object_assignment_pattern" => (lowering.field_text(node, "left"), lowering.lower(node)),
        "method_definition" => (lowering.field_text(node, "name"), function(lowering, node)),
        _ => (lowering.text(node), lowering.lower(node)),
    };
    (key.trim_matches(['"', '\'']).to_owned(), value)
}

/// The arguments of a call, or the template of a tagged one.
fn arguments(lowering: &Lowering<'_>, node: Node<'_>) -> Vec<Expr> {
    match node.child_by_field_name("arguments") {
        Some(list) if list.kind() == "arguments" => lowering.all_children(list),
        Some(template) => vec![lowering.lower(template)],
        None => Vec::new(),
    }
}

fn function(lowering: &Lowering<'_>, node: Node<'_>) -> Expr {
    let is_method = node.kind() == "method_definition";
    let mut parameters = match node.child_by_field_name("parameters") {
        Some(list) => lowering.all_children(list),
        // An arrow function needs no brackets around one parameter.
        None => vec![lowering.field(node, "parameter")],
    };
    if is_method {
        parameters.insert(0, Expr::Name("this".to_owned()));
    }
    let body = match node.child_by_field_name("body") {
        Some(block) if block.kind() == "statement_block" => lowering.lower(block),
        _ => Expr::Return(lowering.field(node, "body").into()),
    };
    Expr::Function(Rc::new(Function { parameters, body, is_method }))
}

fn import(lowering: &Lowering<'_>, node: Node<'_>) -> Expr {
    let source = lowering.field_text(node, "source").trim_matches(['"', '\'']);
    let module = || Expr::Library(library::module_name(source).to_owned());
    let clauses = children(node).into_iter().filter(|child| child.kind() == "import_clause");
    let mut bindings = Vec::new();
    for part in clauses.flat_map(children) {
        match part.kind() {
            "identifier" => bindings.push(Expr::declare(lowering.lower(part), module())),
            "namespace_import" => {
                bindings.push(Expr::declare(lowering.first_child(part), module()))
            }
            _ => {
                for item in children(part) {
                    let has_alias = item.child_by_field_name("alias").is_some();
                    let local = lowering.field(item, if has_alias { "alias" } else { "name" });
                    let imported = module().member(lowering.field_text(item, "name"));
                    bindings.push(Expr::declare(local, imported));
                }
            }
        }
    }
    Expr::Block(bindings)
}
