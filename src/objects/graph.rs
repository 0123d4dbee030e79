//! Shortest paths in an undirected graph, by Dijkstra's algorithm.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Dissimilarity;
use crate::exec::table_bytes;
use crate::{Error, Exec, Result};

/// A connected graph. Its nodes are the objects, and a distance is a shortest path's length.
#[derive(Debug, Clone)]
pub struct Graph {
    /// For each node, its neighbours and the lengths of the edges to them.
    edges: Vec<Vec<(u32, f64)>>,
    edge_count: usize,
}

impl Graph {
    /// Builds a graph from undirected edges, each given as (node, node, length).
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
        let lengths = if nodes > 0 { graph.shortest_paths(0) } else { Vec::new() };
        match lengths.iter().position(|length| length.is_infinite()) {
            Some(node) => Err(Error::Disconnected {
                node,
                count: lengths.iter().filter(|x| x.is_infinite()).count(),
            }),
            None => Ok(graph),
        }
    }

    /// The length of the shortest path from `source` to each node; infinite if there is none.
    fn shortest_paths(&self, source: usize) -> Vec<f64> {
        let mut lengths = vec![f64::INFINITY; self.edges.len()];
        lengths[source] = 0.0;
        // Non-negative floats sort in the same order as their bits, which serve as the heap's keys.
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

    /// One search gives the distances to all nodes, so the count does not matter.
    fn work(&self, _count: usize) -> usize {
        3000 * self.edges.len() + 200 * self.edge_count
    }

    fn distances_to(&self, from: &[u32], to: usize, out: &mut [f64]) -> Result<()> {
        let lengths = self.shortest_paths(to);
        out.iter_mut().zip(from).for_each(|(out, &node)| *out = lengths[node as usize]);
        Ok(())
    }
}
