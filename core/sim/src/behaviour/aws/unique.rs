//! Names that AWS gives out only once, where the id does not already see to that.

use yuba_engine::provider::Problem;
use yuba_lang::Diagnostic;
use yuba_value::json;

use crate::behaviour::{Behaviour, Call, Draft, at, text};

struct Unique {
    ty: &'static str,
    name: &'static str,
    /// The attributes that two objects must also share in order to clash.
    within: &'static [&'static str],
}

const RULES: &[Unique] = &[
    Unique { ty: "aws_alb", name: "name", within: &["region"] },
    Unique { ty: "aws_alb_target_group", name: "name", within: &["region"] },
    Unique { ty: "aws_db_instance", name: "identifier", within: &["region"] },
    Unique { ty: "aws_launch_template", name: "name", within: &["region"] },
    Unique { ty: "aws_lb", name: "name", within: &["region"] },
    Unique { ty: "aws_lb_target_group", name: "name", within: &["region"] },
    Unique { ty: "aws_s3_bucket", name: "bucket", within: &[] },
    Unique { ty: "aws_secretsmanager_secret", name: "name", within: &["region"] },
    Unique { ty: "aws_security_group", name: "name", within: &["region", "vpc_id"] },
];

pub(super) fn of(ty: &str) -> Option<&'static dyn Behaviour> {
    Some(RULES.iter().find(|rule| rule.ty == ty)?)
}

impl Behaviour for Unique {
    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        let is_new = |name: &_| text(call.prior, self.name) != Some(name);
        let Some(name) = object.text(self.name).filter(is_new) else { return Ok(()) };
        // Searching the text first spares reading nearly every other object.
        let quoted = serde_json::Value::from(name.as_str()).to_string();
        let mut others =
            call.cloud.objects_of(self.ty).map(|(_, other)| other).filter(|other| other.attributes.contains(&quoted));
        let clash = others.find(|other| {
            let Ok(other) = json::decode_implied(&other.attributes) else { return false };
            let is_shared = |name: &&str| text(&object.0, name).is_none_or(|own| text(&other, name) == Some(own));
            self.within.iter().chain([&self.name]).all(is_shared)
        });
        clash.map_or(Ok(()), |other| {
            let taken = Diagnostic::error("The object already exists")
                .detail(format!("The simulated cloud has an object of this name, made for {}.", other.address))
                .help("Choose another name, or import the one that exists.");
            Err(at(self.name, taken))
        })
    }
}
