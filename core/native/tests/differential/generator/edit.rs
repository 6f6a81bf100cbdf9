//! What people do to a configuration between two runs.

use fastrand::Rng;

use super::model::{Argument, Block, Configuration, Kind, Repeat};
use super::pick;

impl Configuration {
    /// `is_applied` says that the last step was a whole apply, after which its `moved` blocks are of no more use.
    pub fn edit(&mut self, is_applied: bool, rng: &mut Rng) {
        for module in &mut self.modules {
            module.refactorings.retain(|_| !is_applied && rng.u8(..4) > 0);
            for block in &mut module.blocks {
                block.arguments.remove(&Argument::Failure);
            }
        }
        for _ in 0..rng.usize(1..=5) {
            let module = pick(rng, &[0, 0, 0, 0, 1, 2]);
            let size = self.modules[module].blocks.len();
            if size == 0 || rng.u8(..10) == 0 {
                let block = self.new_block(Kind::random(module, rng), rng);
                self.modules[module].blocks.insert(rng.usize(..=size), block);
                continue;
            }
            let at = rng.usize(..size);
            match rng.u8(..20) {
                0 | 1 => self.remove(module, at, rng),
                2 => self.rename(module, at, rng),
                3..=5 => self.repeat(module, at, rng),
                6 => self.move_into_module(module, at, rng),
                // Turns dependencies around.
                7 => self.modules[module].blocks.swap(at, rng.usize(..size)),
                _ => change_argument(&mut self.modules[module].blocks[at], rng),
            }
        }
    }

    fn remove(&mut self, module: usize, at: usize, rng: &mut Rng) {
        let module = &mut self.modules[module];
        let block = module.blocks.remove(at);
        if matches!(block.kind, Kind::Resource | Kind::Call(_)) && rng.u8(..3) == 0 {
            let (from, destroy) = (block.address(), rng.u8(..3) == 0);
            module
                .refactorings
                .push(format!("removed {{\n  from = {from}\n  lifecycle {{ destroy = {destroy} }}\n}}\n"));
        }
    }

    fn rename(&mut self, module: usize, at: usize, rng: &mut Rng) {
        let name = self.new_name();
        let module = &mut self.modules[module];
        let block = &mut module.blocks[at];
        let from = block.address();
        block.name = name;
        if matches!(block.kind, Kind::Resource | Kind::Call(_)) && rng.u8(..4) > 0 {
            module.refactorings.push(moved(&from, &block.address()));
        }
    }

    fn repeat(&mut self, module: usize, at: usize, rng: &mut Rng) {
        let module = &mut self.modules[module];
        let block = &mut module.blocks[at];
        let old = std::mem::replace(&mut block.repeat, Repeat::random(block.kind, rng));
        let kept = block.repeat.keys();
        let lost = old.keys().into_iter().find(|key| !kept.contains(key));
        if let Some((from, to)) = lost.zip(rng.choice(kept)).filter(|_| block.kind != Kind::Data && rng.bool()) {
            module.refactorings.push(moved(&(block.address() + &from), &(block.address() + &to)));
        }
    }

    fn move_into_module(&mut self, module: usize, at: usize, rng: &mut Rng) {
        let blocks = &mut self.modules[module].blocks;
        let call = blocks.iter().find_map(|block| match block.kind {
            Kind::Call(child) => Some((child, block.address() + &block.repeat.any_key(rng))),
            _ => None,
        });
        if let Some((child, call)) = call.filter(|_| blocks[at].kind == Kind::Resource) {
            let block = blocks.remove(at);
            self.modules[module].refactorings.push(moved(&block.address(), &format!("{call}.{}", block.address())));
            self.modules[child].blocks.push(block);
        }
    }
}

fn change_argument(block: &mut Block, rng: &mut Rng) {
    let argument = match rng.u8(..10) {
        0..=2 => Argument::Value,
        3 | 4 if block.kind == Kind::Resource => Argument::Triggers,
        5 if block.kind == Kind::Resource => {
            // A replacement that fails halfway.
            block.arguments.insert(Argument::Triggers, rng.u64(..));
            Argument::Failure
        }
        _ => pick(rng, block.kind.arguments()).0,
    };
    let was_given = block.arguments.insert(argument, rng.u64(..)).is_some();
    if was_given && argument != Argument::Value && rng.bool() {
        block.arguments.remove(&argument);
    }
}

fn moved(from: &str, to: &str) -> String {
    format!("moved {{\n  from = {from}\n  to = {to}\n}}\n")
}
