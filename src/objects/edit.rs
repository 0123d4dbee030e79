//! The Levenshtein distance.

use rapidfuzz::distance::levenshtein::BatchComparator;

use super::{Dissimilarity, Sequences};
use crate::{Poll, Result};

/// Ctrl-C is checked before each distance that involves a sequence longer than this.
const POLLED_LENGTH: usize = 1000;

/// The fewest insertions, deletions and substitutions that turn one sequence into another.
#[derive(Debug, Clone, Copy)]
pub struct EditDistance<'a>(pub Sequences<'a, u32>);

impl Dissimilarity for EditDistance<'_> {
    fn objects(&self) -> usize {
        self.0.count()
    }

    fn work(&self, count: usize) -> usize {
        let length = self.0.mean_length();
        (count + 10) * (500 + 150 * length * length.div_ceil(64))
    }

    /// The comparator keeps a bit mask of the positions of each symbol.
    fn scratch_bytes(&self) -> usize {
        96 * self.0.longest()
    }

    fn distances_to(&self, from: &[u32], to: usize, out: &mut [f64]) -> Result<()> {
        self.polled_to(from, to, out, &|| Ok(()))
    }

    fn polled_from(&self, from: usize, to: &[u32], out: &mut [f64], poll: Poll) -> Result<()> {
        self.polled_to(to, from, out, poll)
    }

    fn polled_to(&self, from: &[u32], to: usize, out: &mut [f64], poll: Poll) -> Result<()> {
        let comparator = BatchComparator::new(self.0.get(to).iter().copied());
        for (out, &other) in out.iter_mut().zip(from) {
            if self.0.get(other as usize).len().max(self.0.get(to).len()) > POLLED_LENGTH {
                poll()?;
            }
            *out = comparator.distance(self.0.get(other as usize).iter().copied()) as f64;
        }
        Ok(())
    }
}
