//! One statefile, saved again and again as during an apply.

use futures::executor::block_on;
use yuba_engine::{Backend, State, Statefile};

use crate::support::after;

const APPLIED: &str = r#"-- main.tf --
resource "terraform_data" "a" { count = 6 }
resource "terraform_data" "b" { input = terraform_data.a[0].id }
module "m" {
  source   = "./m"
  for_each = toset(["x", "y"])
}
-- m/main.tf --
resource "terraform_data" "c" { count = 2 }
-- $ apply --
"#;

#[test]
fn each_save_holds_its_own_state_and_nothing_of_the_last() {
    let context = after(APPLIED).context();
    let store = block_on(context.stores.open(&context.base.folder, &Backend::default())).unwrap();
    let statefile = block_on(Statefile::open(store.clone(), "default")).unwrap();
    let (whole, mut random) = (statefile.state(), fastrand::Rng::with_seed(11));
    assert_eq!(whole.instances.len(), 11);
    for round in 0..100 {
        let mut state = State::clone(&whole);
        state.instances.retain(|_, instance| {
            match random.u8(..8) {
                0 => instance.current.as_mut().unwrap().attributes = format!(r#"{{"id":"{round}"}}"#).into(),
                1 => instance.current.as_mut().unwrap().tainted = true,
                2 => instance.deposed.extend(instance.current.clone().map(|object| ("0a1b2c3d".into(), object))),
                3 => return false,
                _ => {}
            }
            true
        });
        block_on(statefile.save(state.clone(), &*context.base.machine)).unwrap();
        let bytes = block_on(store.read("default")).unwrap().unwrap();
        assert_eq!(State::from_json(&bytes, "it").unwrap().instances, state.instances, "round {round}");
        assert_eq!(bytes, statefile.state().to_json().unwrap(), "round {round}");
    }
}
