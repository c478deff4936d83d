//! Binary operators on single values.

use crate::languages::code::tree::Operator;
use crate::languages::code::value::{self, Arguments, Value};

pub(super) fn operate(operator: Operator, left: &Value, right: &Value) -> Value {
    use Value::{List, Many, Opaque, Path, Text};
    match (operator, left, right) {
        (Operator::Equal, ..) => left.equals(right).into(),
        (Operator::Unequal, ..) => left.equals(right).map(|equal| !equal).into(),
        (Operator::In, ..) => right.holds(left).into(),
        (Operator::Add, List(_), _) | (Operator::Add, _, List(_)) if !matches!(left, Text(_)) => {
            Value::list([left.items(), right.items()].concat())
        }
        (Operator::Add, Many(_), _) => {
            Value::many(Value::one_of([left.items(), right.items()].concat()))
        }
        (Operator::Add, Text(text), Opaque(_)) if text.is_empty() => right.clone(),
        (Operator::Add, Text(_), _) | (Operator::Add, _, Text(_)) => {
            Value::text(&format!("{}{}", left.to_text(), right.to_text()))
        }
        (Operator::Divide, Path(_), _) | (Operator::Divide, _, Text(_) | Path(_)) => {
            Value::path(&value::join(&left.to_text(), &right.to_text()))
        }
        (Operator::Format, Text(template), _) => {
            let values = if let List(items) = right { items.to_vec() } else { vec![right.clone()] };
            value::format(template, '%', &Arguments::of(values))
        }
        _ => Value::Unknown,
    }
}
