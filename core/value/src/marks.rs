//! Marks follow a value through every operation that derives something from it.

use crate::{Path, Value};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Marks: u8 {
        const SENSITIVE = 1;
        /// Lives for one phase, and may reach neither a plan nor a state.
        const EPHEMERAL = 2;
        /// Hidden from display like a sensitive value, but with no effect on evaluation, plan or state.
        const CONCEALED = 4;
    }
}

impl Marks {
    /// Whether the content must stay off the screen and out of messages.
    pub fn hides_content(self) -> bool {
        !self.is_empty()
    }
}

impl Value {
    /// This value without its own marks, and those marks. Its elements keep theirs.
    pub fn unmark(self) -> (Value, Marks) {
        let marks = self.marks();
        (self.without_marks(Marks::all()), marks)
    }

    /// This value with no mark at any depth.
    pub fn unmark_deep(&self) -> Value {
        self.without_marks_deep(Marks::all())
    }

    pub fn without_marks_deep(&self, marks: Marks) -> Value {
        if !self.deep_marks().intersects(marks) {
            return self.clone();
        }
        self.map_children(|_, child| child.without_marks_deep(marks)).without_marks(marks)
    }

    /// Every path that carries one of `marks`, outermost first.
    pub fn marked_paths(&self, marks: Marks) -> Vec<Path> {
        let mut paths = Vec::new();
        self.visit(&mut |path, value| {
            if value.marks().intersects(marks) {
                paths.push(path.clone());
            }
            value.deep_marks().intersects(marks)
        });
        paths
    }

    /// Marks each of `paths` that exists. `CONCEALED` also goes on an unknown that a path leads into; OpenTofu's marks do not.
    pub fn mark_paths(&self, paths: &[Path], marks: Marks) -> Value {
        if paths.is_empty() {
            return self.clone();
        }
        let paths: Vec<_> = paths.iter().map(Path::steps).collect();
        self.mark_steps(paths, marks)
    }

    fn mark_steps(&self, paths: Vec<&[crate::PathStep]>, marks: Marks) -> Value {
        let own = match paths.iter().any(|steps| steps.is_empty()) {
            true => marks,
            false if !self.is_known() && !paths.is_empty() => marks & Marks::CONCEALED,
            false => Marks::empty(),
        };
        let mut below = std::collections::HashMap::<_, Vec<_>>::new();
        for (first, rest) in paths.into_iter().filter_map(<[_]>::split_first) {
            below.entry(first.as_key()).or_default().push(rest);
        }
        if below.is_empty() {
            return self.clone().with_marks(own);
        }
        let marked = self.map_children(|step, child| match below.remove(&step.as_key()) {
            Some(rest) => child.mark_steps(rest, marks),
            None => child.clone(),
        });
        marked.with_marks(own)
    }

    /// Copies the marks of `other` onto the same paths of this value.
    pub fn with_marks_of(&self, other: &Value) -> Value {
        other.deep_marks().iter().fold(self.clone(), |value, mark| value.mark_paths(&other.marked_paths(mark), mark))
    }
}
