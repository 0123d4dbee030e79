"""Cluster a file or a data frame, and describe the clusters."""

from centroidal._common.extras import require

require("cli", "Clustering a table", "clevercsv", "polars", "python_calamine")

from centroidal.table._clustering import cluster_table
from centroidal.table._messages import TableError
from centroidal.table._model import TableModel
from centroidal.table._result import TableClustering
from centroidal.table._write.output import LabelledTable

__all__ = ["LabelledTable", "TableClustering", "TableError", "TableModel", "cluster_table"]
