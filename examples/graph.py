"""Places depots on a road network so that the customers' trips are shortest."""

import networkx as nx
import numpy as np

import centroidal as ct

rng = np.random.default_rng(0)
roads = nx.grid_2d_graph(30, 30)
nx.set_edge_attributes(roads, {edge: rng.uniform(1, 5) for edge in roads.edges}, "weight")
customers = rng.poisson(3, len(roads))

model = ct.KMedoids(5, metric="graph", random_state=0).fit(roads, sample_weight=customers)
print(f"depots at {sorted(model.cluster_centers_)}")
print(f"mean trip: {model.inertia_ / customers.sum():.1f}")
