//! A few float64 points, such as centres, stored row by row.

use std::ops::{Index, IndexMut};
use std::slice::{ChunksExact, ChunksExactMut, ChunksMut};

use ndarray::{Array2, ArrayView2};

use super::memory;

#[derive(Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Points {
    values: Vec<f64>,
    columns: usize,
}

impl Points {
    pub fn empty(columns: usize) -> Self {
        Self { values: Vec::new(), columns }
    }

    pub fn zeros(count: usize, columns: usize) -> Self {
        Self::from_values(memory::zeros(count * columns), columns)
    }

    /// From points that lie end to end.
    pub fn from_values(values: Vec<f64>, columns: usize) -> Self {
        Self { values, columns }
    }

    pub fn len(&self) -> usize {
        self.values.len() / self.columns
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    pub fn push(&mut self, point: &[f64]) {
        assert_eq!(point.len(), self.columns);
        self.values.extend_from_slice(point);
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.values.clear();
        memory::reserve(&mut self.values, other.values.len());
        self.values.extend_from_slice(&other.values);
    }

    /// Carries each point on in the direction of its move from `before`, by `share` of that move.
    pub fn extrapolate(&mut self, before: &Self, share: f64) {
        let values = self.values.iter_mut().zip(&before.values);
        values.for_each(|(now, before)| *now += share * (*now - before));
    }

    /// Removes a point, and puts the last in its place.
    pub fn swap_remove(&mut self, index: usize) {
        let last = self.values.len() - self.columns;
        self.values.copy_within(last.., index * self.columns);
        self.values.truncate(last);
    }

    pub fn iter(&self) -> ChunksExact<'_, f64> {
        self.values.chunks_exact(self.columns)
    }

    pub fn iter_mut(&mut self) -> ChunksExactMut<'_, f64> {
        self.values.chunks_exact_mut(self.columns)
    }

    /// The values of `size` points at a time.
    pub fn runs_mut(&mut self, size: usize) -> ChunksMut<'_, f64> {
        self.values.chunks_mut(size * self.columns)
    }

    pub fn as_slice(&self) -> &[f64] {
        &self.values
    }

    pub fn view(&self) -> ArrayView2<'_, f64> {
        ArrayView2::from_shape((self.len(), self.columns), &self.values).expect("whole rows")
    }
}

impl Clone for Points {
    fn clone(&self) -> Self {
        let mut copy = Self::empty(self.columns);
        copy.copy_from(self);
        copy
    }
}

impl From<&Array2<f64>> for Points {
    fn from(array: &Array2<f64>) -> Self {
        Self::from(array.view())
    }
}

impl From<ArrayView2<'_, f64>> for Points {
    fn from(array: ArrayView2<'_, f64>) -> Self {
        Self {
            values: array.as_standard_layout().as_slice().expect("standard layout").to_vec(),
            columns: array.ncols(),
        }
    }
}

impl Index<usize> for Points {
    type Output = [f64];

    #[inline(always)]
    fn index(&self, index: usize) -> &[f64] {
        &self.values[index * self.columns..][..self.columns]
    }
}

impl IndexMut<usize> for Points {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut [f64] {
        &mut self.values[index * self.columns..][..self.columns]
    }
}
