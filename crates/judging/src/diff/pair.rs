//! A diff compares two texts: the expected answer, and the output of a solution. [`Pair`] holds
//! something for each, such as its lines or an offset, so that code for both is written once.

/// One value for each of the two texts.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Pair<T> {
    pub answer: T,
    pub output: T,
}

impl<T> Pair<T> {
    pub fn as_ref(&self) -> Pair<&T> {
        Pair {
            answer: &self.answer,
            output: &self.output,
        }
    }

    pub fn zip<U>(self, other: Pair<U>) -> Pair<(T, U)> {
        Pair {
            answer: (self.answer, other.answer),
            output: (self.output, other.output),
        }
    }

    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> Pair<U> {
        Pair {
            answer: change(self.answer),
            output: change(self.output),
        }
    }

    pub fn try_map<U, E>(self, mut change: impl FnMut(T) -> Result<U, E>) -> Result<Pair<U>, E> {
        Ok(Pair {
            answer: change(self.answer)?,
            output: change(self.output)?,
        })
    }
}
