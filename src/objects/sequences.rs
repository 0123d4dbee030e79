//! Sequences of unequal length, concatenated in one slice.

use crate::{Error, Result};

/// Sequence i is `values[starts[i]..starts[i + 1]]`.
#[derive(Debug, Clone, Copy)]
pub struct Sequences<'a, T> {
    starts: &'a [usize],
    pub(super) values: &'a [T],
}

impl<'a, T> Sequences<'a, T> {
    /// `starts` must ascend from 0 to the number of values.
    pub fn new(starts: &'a [usize], values: &'a [T]) -> Result<Self> {
        if starts.first() != Some(&0) || starts.last() != Some(&values.len()) || !starts.is_sorted()
        {
            let (name, value) = ("starts", format!("[.. {} entries]", starts.len()));
            return Err(Error::Parameter {
                name,
                value,
                rule: "starts that ascend from 0 to the end",
            });
        }
        Ok(Self { starts, values })
    }

    pub(super) fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// Rounded to the next integer above, so that estimates of work are never 0.
    pub(super) fn mean_length(&self) -> usize {
        self.values.len() / self.count().max(1) + 1
    }

    pub(super) fn longest(&self) -> usize {
        self.starts.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or(0)
    }

    #[inline(always)]
    pub(super) fn get(&self, index: usize) -> &'a [T] {
        &self.values[self.starts[index]..self.starts[index + 1]]
    }
}
