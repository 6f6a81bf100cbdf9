//! Reads addresses from text and from expressions.

use std::str::FromStr;

use yuba_lang::syntax::{Expr, ExprKind, StepKind, parse_expression};
use yuba_lang::{Diagnostic, Diagnostics, Source};
use yuba_value::Str;

use super::{BlockAddr, InstanceAddr, Key, Mode, ModuleAddr, ModuleStep, ResourceName, Target};

fn invalid(detail: impl Into<Str>) -> Diagnostic {
    Diagnostic::error("Invalid address")
        .detail(detail)
        .help("An address looks like `aws_vpc.main`, `data.aws_ami.base`, `aws_subnet.a[0]` or `module.net[\"a\"]`.")
}

impl Target {
    /// Keys must be written out as literals.
    pub(crate) fn from_expr(expr: &Expr) -> Result<Target, Diagnostics> {
        Target::from_expr_with(expr, &mut |key| {
            let literal = if let ExprKind::Literal(value) = &key.kind { Key::from_value(value) } else { None };
            literal.ok_or_else(|| invalid("A key here is a whole number or a quoted string.").at(&key.span).into())
        })
    }

    pub(crate) fn from_expr_with(
        expr: &Expr,
        key_of: &mut dyn FnMut(&Expr) -> Result<Key, Diagnostics>,
    ) -> Result<Target, Diagnostics> {
        let native = expr.as_native()?;
        let fail = |detail: &str| Diagnostics::from(invalid(detail).at(&expr.span));
        let (root, steps) = native.as_reference().ok_or_else(|| fail("An address is needed here, without quotes."))?;
        let mut parts = vec![(root.clone(), Key::Single)];
        for step in steps {
            match (&step.kind, parts.last_mut()) {
                (StepKind::Attribute(name), _) => parts.push((name.clone(), Key::Single)),
                (StepKind::Index(key), Some((_, slot @ Key::Single))) => *slot = key_of(key)?,
                _ => return Err(fail("A name takes one key at most, and no `[*]`.")),
            }
        }
        let mut rest = parts.as_slice();
        let mut module = Vec::new();
        while let [(word, Key::Single), (name, key), below @ ..] = rest
            && word == "module"
        {
            module.push(ModuleStep { name: name.clone(), key: key.clone() });
            rest = below;
        }
        let module = module.into_iter().collect();
        let (mode, rest) = match rest {
            [] => return Ok(Target { module, resource: None, key: Key::Single }),
            [(word, Key::Single), below @ ..] if word == "data" => (Mode::Data, below),
            [(word, Key::Single), below @ ..] if word == "ephemeral" => (Mode::Ephemeral, below),
            _ => (Mode::Managed, rest),
        };
        let [(ty, Key::Single), (name, key)] = rest else {
            return Err(fail("A resource is named by its type, its name and at most one key."));
        };
        let resource = Some(ResourceName { mode, ty: ty.clone(), name: name.clone() });
        Ok(Target { module, resource, key: key.clone() })
    }
}

impl FromStr for Target {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Target, Diagnostic> {
        let parsed = parse_expression(&Source::new("address", text)).and_then(|expr| Target::from_expr(&expr));
        parsed.map_err(|why| {
            let cause = why.first().map(|first| first.detail.clone()).unwrap_or_default();
            let error = invalid(format!("`{text}` is not an address. {cause}"));
            let lost_quotes = text.contains('[') && !text.contains('"');
            if lost_quotes {
                error.help("A shell drops double quotes. Put the whole address in single quotes.")
            } else {
                error
            }
        })
    }
}

impl FromStr for InstanceAddr {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<InstanceAddr, Diagnostic> {
        let instance = text.parse::<Target>()?.as_instance();
        instance.ok_or_else(|| invalid(format!("`{text}` names a module, but a resource instance is needed.")))
    }
}

impl FromStr for BlockAddr {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<BlockAddr, Diagnostic> {
        Ok(text.parse::<InstanceAddr>()?.block())
    }
}

impl FromStr for ModuleAddr {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<ModuleAddr, Diagnostic> {
        if text.is_empty() {
            return Ok(ModuleAddr::default());
        }
        match text.parse()? {
            Target { module, resource: None, .. } => Ok(module),
            _ => Err(invalid(format!("`{text}` names a resource, but a module is needed."))),
        }
    }
}
