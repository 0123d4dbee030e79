//! Minimising a smooth convex function by L-BFGS (Liu and Nocedal, 1989).

use std::collections::VecDeque;

use crate::Result;

const MEMORY: usize = 12;
const MAX_STEPS: usize = 400;
const MAX_HALVINGS: usize = 20;
/// The descent ends after this many steps in a row that gain less than the tolerance.
const PATIENCE: usize = 3;

/// Moves `point` downhill. `function` gives the value and the gradient. `stride` is about the
/// inverse of its curvature, and `tolerance` is a share of its value.
pub fn descend(
    point: &mut Vec<f64>,
    mut stride: f64,
    tolerance: f64,
    mut function: impl FnMut(&[f64]) -> Result<(f64, Vec<f64>)>,
) -> Result<()> {
    let (mut value, mut gradient) = function(point)?;
    // The last few moves, each with the change in the gradient.
    let mut history: VecDeque<(Vec<f64>, Vec<f64>)> = VecDeque::new();
    let mut idle = 0;
    for _ in 0..MAX_STEPS {
        let direction = direction(&gradient, &history, stride);
        let (slope, mut length, mut accepted) = (dot(&gradient, &direction), 1.0, None);
        // The full step expects to gain half the slope.
        if -slope < 0.02 * tolerance * value && !history.is_empty() {
            break;
        }
        for _ in 0..MAX_HALVINGS {
            let trial =
                Vec::from_iter(point.iter().zip(&direction).map(|(x, step)| x + length * step));
            let found = function(&trial)?;
            if found.0 <= value + 1e-4 * length * slope {
                accepted = Some((trial, found));
                break;
            }
            length /= 3.0;
        }
        let Some((trial, (lower, next_gradient))) = accepted else { break };
        let (moved, change) = (difference(&trial, point), difference(&next_gradient, &gradient));
        if dot(&moved, &change) > 1e-30 {
            stride = dot(&moved, &change) / dot(&change, &change);
            history.truncate(MEMORY - 1);
            history.push_front((moved, change));
        }
        idle = if value - lower <= tolerance * value { idle + 1 } else { 0 };
        (*point, value, gradient) = (trial, lower, next_gradient);
        if idle == PATIENCE {
            break;
        }
    }
    Ok(())
}

/// The two-loop recursion.
fn direction(gradient: &[f64], history: &VecDeque<(Vec<f64>, Vec<f64>)>, stride: f64) -> Vec<f64> {
    let mut direction = Vec::from_iter(gradient.iter().map(|slope| -slope));
    let mut shares = Vec::new();
    for (moved, change) in history {
        let share = dot(moved, &direction) / dot(moved, change);
        direction.iter_mut().zip(change).for_each(|(step, change)| *step -= share * change);
        shares.push(share);
    }
    direction.iter_mut().for_each(|step| *step *= stride);
    for ((moved, change), share) in history.iter().zip(shares).rev() {
        let share = share - dot(change, &direction) / dot(moved, change);
        direction.iter_mut().zip(moved).for_each(|(step, moved)| *step += share * moved);
    }
    direction
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}
