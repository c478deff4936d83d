//! Binary operators, and text with expressions in it.

use super::Machine;
use crate::languages::code::format::{self, Placeholders};
use crate::languages::code::paths;
use crate::languages::code::tree::{Expr, Operator};
use crate::languages::code::value::{Arguments, Value};

impl Machine<'_, '_> {
    pub(super) fn template(&mut self, parts: &[Expr]) -> Value {
        let mut text = Value::text("");
        for part in parts {
            let part = self.eval(part);
            text = self.combine(Operator::Add, &text, &part);
        }
        text
    }

    pub(super) fn chain(&mut self, first: &Expr, rest: &[(Operator, Expr)]) -> Value {
        let mut value = self.eval(first);
        for (operator, right) in rest {
            if matches!(operator, Operator::Or | Operator::And) {
                value = self.short_circuit(*operator, value, right);
            } else {
                let right = self.eval(right);
                value = self.combine(*operator, &value, &right);
            }
        }
        value
    }

    /// `left or right` and `left and right`, whose right side may not run.
    fn short_circuit(&mut self, operator: Operator, left: Value, right: &Expr) -> Value {
        match (operator, left.truth()) {
            (Operator::Or, Some(true)) | (Operator::And, Some(false)) => left,
            (_, Some(_)) => self.eval(right),
            (_, None) => {
                let right = self.maybe_run(|machine| machine.eval(right));
                let is_false_anyway = operator == Operator::And && !right.may_be_true();
                if is_false_anyway { right } else { Value::one_of([left, right]) }
            }
        }
    }

    /// Applies an operator to each pair of values that its operands may have.
    pub(super) fn combine(&mut self, operator: Operator, left: &Value, right: &Value) -> Value {
        self.spent += weight(left) * weight(right);
        let is_affordable = self.spend();
        if !is_affordable {
            return Value::Unknown;
        }
        let results = left.choices().iter().flat_map(|left| {
            right.choices().iter().map(move |right| operate(operator, left, right))
        });
        Value::one_of(results)
    }
}

/// The fuel that a value costs as an operand.
fn weight(value: &Value) -> usize {
    value.choices().iter().map(|choice| 1 + choice.to_text().len() / 1024).sum()
}

/// Applies an operator to two single values.
fn operate(operator: Operator, left: &Value, right: &Value) -> Value {
    use Value::{List, Many, Opaque, Path, Text};
    match (operator, left, right) {
        (Operator::Equal, ..) => left.equals(right).into(),
        (Operator::Unequal, ..) => left.equals(right).map(|equal| !equal).into(),
        (Operator::In, ..) => right.contains(left).into(),
        (Operator::Add, List(_), _) | (Operator::Add, _, List(_)) if !matches!(left, Text(_)) => {
            Value::list([left.items(), right.items()].concat())
        }
        (Operator::Add, Many(_), _) => {
            Value::many(Value::one_of([left.items(), right.items()].concat()))
        }
        // A template that holds nothing but hidden data is that data.
        (Operator::Add, Text(text), Opaque(_)) if text.is_empty() => right.clone(),
        (Operator::Add, Text(_), _) | (Operator::Add, _, Text(_)) => {
            Value::text(&format!("{}{}", left.to_text(), right.to_text()))
        }
        (Operator::Divide, Path(_), _) | (Operator::Divide, _, Text(_) | Path(_)) => {
            Value::path(&paths::join(&left.to_text(), &right.to_text()))
        }
        (Operator::Format, Text(template), _) => {
            let values = if let List(items) = right { items.to_vec() } else { vec![right.clone()] };
            format::fill(template, Placeholders::Percent, &Arguments::of(values))
        }
        _ => Value::Unknown,
    }
}
