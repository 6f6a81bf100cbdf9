//! Finds the references and the calls in an expression.

use yuba_value::Str;

use super::{Call, Expr, ExprKind, Step, StepKind};
use crate::Span;

impl Expr {
    /// A bare name, or a name with steps.
    pub fn as_reference(&self) -> Option<(&Str, &[Step])> {
        match &self.kind {
            ExprKind::Name(name) => Some((name, &[])),
            ExprKind::Access { base, steps } => match &base.kind {
                ExprKind::Name(name) => Some((name, steps)),
                _ => None,
            },
            _ => None,
        }
    }

    /// Visits, in source order, each name that no `for` binds, with the span of the name and the steps after it.
    pub fn visit_references(&self, visit: &mut dyn FnMut(&str, &Span, &[Step])) {
        self.free_names(&mut Vec::new(), visit);
    }

    pub fn visit_calls(&self, visit: &mut dyn FnMut(&Call)) {
        if let ExprKind::Call(call) = &self.kind {
            visit(call);
        }
        self.each_child(&mut |child| child.visit_calls(visit));
    }

    fn free_names<'a>(&'a self, bound: &mut Vec<&'a Str>, visit: &mut dyn FnMut(&str, &Span, &[Step])) {
        if let Some((name, steps)) = self.as_reference() {
            if !bound.contains(&name) {
                let root = if let ExprKind::Access { base, .. } = &self.kind { base } else { self };
                visit(name, &root.span, steps);
            }
            each_index(steps, &mut |index| index.free_names(bound, visit));
        } else if let ExprKind::For(each) = &self.kind {
            each.collection.free_names(bound, visit);
            let outer = bound.len();
            bound.extend(each.key_name.iter().chain([&each.value_name]));
            for part in each.key.iter().chain([&each.value]).chain(&each.condition) {
                part.free_names(bound, visit);
            }
            bound.truncate(outer);
        } else {
            self.each_child(&mut |child| child.free_names(bound, visit));
        }
    }

    fn each_child<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        match &self.kind {
            ExprKind::Literal(_) | ExprKind::Name(_) | ExprKind::Invalid(_) => {}
            ExprKind::Access { base, steps } => {
                visit(base);
                each_index(steps, visit);
            }
            ExprKind::Call(call) => call.arguments.iter().for_each(visit),
            ExprKind::Tuple(items) | ExprKind::Template(items) => items.iter().for_each(visit),
            ExprKind::Object(entries) => {
                for (key, value) in entries {
                    visit(key);
                    visit(value);
                }
            }
            ExprKind::Parens(inner)
            | ExprKind::Unary(_, inner)
            | ExprKind::Interpolation(inner)
            | ExprKind::Join(inner)
            | ExprKind::JsonString { template: inner, .. } => visit(inner),
            ExprKind::Binary(_, left, right) => {
                visit(left);
                visit(right);
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                visit(condition);
                visit(then);
                visit(otherwise);
            }
            ExprKind::For(each) => {
                visit(&each.collection);
                each.key.iter().chain([&each.value]).chain(&each.condition).for_each(visit);
            }
        }
    }
}

fn each_index<'a>(steps: &'a [Step], visit: &mut dyn FnMut(&'a Expr)) {
    for step in steps {
        match &step.kind {
            StepKind::Attribute(_) => {}
            StepKind::Index(index) => visit(index),
            StepKind::Splat(inner) => each_index(inner, visit),
        }
    }
}
