//! The properties that a description can demand of a graph, as in `graph n m simple connected`. The
//! code that checks graphs and the code that draws them share this type.

#[derive(Clone, Copy, Debug, Default)]
pub struct Traits {
    pub tree: bool,
    pub simple: bool,
    pub connected: bool,
    pub acyclic: bool,
    pub directed: bool,
}

impl Traits {
    /// Whether there is no cycle, even with the directions ignored.
    pub fn is_forest(self) -> bool {
        self.tree || (self.acyclic && !self.directed)
    }

    /// An edge's ends in a canonical order, so that duplicate edges have equal keys.
    pub fn key<T: Ord>(self, mut ends: [T; 2]) -> [T; 2] {
        if !self.directed && ends[0] > ends[1] {
            ends.swap(0, 1);
        }
        ends
    }
}
