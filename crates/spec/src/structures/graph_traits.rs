//! The kinds of graphs. Checking a graph and drawing one both go by this.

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

    /// What two edges have in common if they count as the same.
    pub fn key<T: Ord>(self, mut ends: [T; 2]) -> [T; 2] {
        if !self.directed && ends[0] > ends[1] {
            ends.swap(0, 1);
        }
        ends
    }
}
