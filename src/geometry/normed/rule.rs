//! One type for the two ways in which a norm's centres follow their clusters.

use super::{Normed, RunningMedians};
use crate::geometry::CenterRule;
use crate::geometry::refitted::Refitted;
use crate::kernel::Points;
use crate::{Exec, Result};

pub enum Rule<'g> {
    Walked(RunningMedians<'g>),
    Refitted(Refitted<'g, Normed<'g>>),
}

impl Rule<'_> {
    fn chosen(&self) -> &dyn CenterRule {
        match self {
            Self::Walked(rule) => rule,
            Self::Refitted(rule) => rule,
        }
    }
}

impl CenterRule for Rule<'_> {
    fn adopt(&mut self, labels: &[u32], centers: &Points, exec: &Exec) -> Result<usize> {
        match self {
            Self::Walked(rule) => rule.adopt(labels, centers, exec),
            Self::Refitted(rule) => rule.adopt(labels, centers, exec),
        }
    }

    fn weight(&self, cluster: usize) -> f64 {
        self.chosen().weight(cluster)
    }

    fn cost(&self, cluster: usize) -> f64 {
        self.chosen().cost(cluster)
    }

    fn objective(&self, centers: &Points, exec: &Exec) -> Result<f64> {
        self.chosen().objective(centers, exec)
    }

    fn update(&self, centers: &mut Points) {
        self.chosen().update(centers);
    }
}
