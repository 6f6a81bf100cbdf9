//! `aws_autoscaling_group`: its capacity stays between its bounds.

use yuba_engine::provider::Problem;

use crate::behaviour::{Behaviour, Call, Draft, at, integer, refusal};

pub(super) struct ScalingGroup;

impl Behaviour for ScalingGroup {
    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        let (Some(least), Some(most)) = (integer(&object.0, "min_size"), integer(&object.0, "max_size")) else {
            return Ok(());
        };
        if least > most {
            return Err(at("min_size", refusal("`min_size` is greater than `max_size`.")));
        }
        object.resolve("desired_capacity", least);
        let desired = integer(&object.0, "desired_capacity");
        // A capacity is only sent when it changes.
        if desired != integer(call.prior, "desired_capacity") && desired.is_some_and(|n| n < least || n > most) {
            return Err(at("desired_capacity", refusal("`desired_capacity` lies outside `min_size` to `max_size`.")));
        }
        Ok(())
    }
}
