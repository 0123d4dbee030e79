//! Shortest paths in an undirected graph, by Dijkstra's algorithm.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Dissimilarity;
use crate::exec::table_bytes;
use crate::{Error, Exec, Result};

/// The nodes of a connected graph.
#[derive(Debug, Clone)]
pub struct Graph {
    /// For each node, its neighbours and the lengths of the edges to them.
    edges: Vec<Vec<(u32, f64)>>,
    edge_count: usize,
}

impl Graph {
    /// Every edge has two ends and a length, and can be walked both ways.
    pub fn new(
        nodes: usize,
        edges: impl ExactSizeIterator<Item = (u32, u32, f64)>,
        exec: &Exec,
    ) -> Result<Self> {
        exec.require(table_bytes(nodes + edges.len(), 1, 128))?;
        let mut graph = Self { edges: vec![Vec::new(); nodes], edge_count: 0 };
        for (one, other, length) in edges {
            let (one, other) = (one as usize, other as usize);
            if one.max(other) >= nodes {
                return Err(Error::NoSuchObject { index: one.max(other), objects: nodes });
            }
            if !(0.0..=1e290).contains(&length) {
                return Err(Error::BadEdge { one, other, length });
            }
            graph.edges[one].push((other as u32, length));
            graph.edges[other].push((one as u32, length));
            graph.edge_count += 1;
        }
        let reached = if nodes > 0 { graph.paths(0) } else { Vec::new() };
        match reached.iter().position(|length| length.is_infinite()) {
            Some(node) => Err(Error::Disconnected {
                node,
                count: reached.iter().filter(|x| x.is_infinite()).count(),
            }),
            None => Ok(graph),
        }
    }

    fn paths(&self, source: usize) -> Vec<f64> {
        let mut lengths = vec![f64::INFINITY; self.edges.len()];
        lengths[source] = 0.0;
        // Lengths order as their bits do.
        let mut queue = BinaryHeap::from([Reverse((0, source as u32))]);
        while let Some(Reverse((bits, node))) = queue.pop() {
            let length = f64::from_bits(bits);
            if length > lengths[node as usize] {
                continue;
            }
            for &(next, step) in &self.edges[node as usize] {
                if length + step < lengths[next as usize] {
                    lengths[next as usize] = length + step;
                    queue.push(Reverse(((length + step).to_bits(), next)));
                }
            }
        }
        lengths
    }
}

impl Dissimilarity for Graph {
    fn objects(&self) -> usize {
        self.edges.len()
    }

    /// One search finds them all.
    fn work(&self, _count: usize) -> usize {
        3000 * self.edges.len() + 200 * self.edge_count
    }

    fn distances_to(&self, from: &[u32], to: usize, out: &mut [f64]) -> Result<()> {
        let lengths = self.paths(to);
        out.iter_mut().zip(from).for_each(|(out, &node)| *out = lengths[node as usize]);
        Ok(())
    }
}
