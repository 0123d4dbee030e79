"""Compare centroidal with its peers. Tables go to standard output, as Markdown."""

import argparse
import os
from importlib import import_module
from pathlib import Path

COMPARISONS = {
    "iterations": ("speed", "20 iterations from a common start, against every peer"),
    "seeding": ("speed", "k-means++ against scikit-learn's"),
    "growth": ("speed", "time and memory at ten times the rows"),
    "threads": ("speed", "20 iterations and the default call, from one thread to all"),
    "grid": ("grid", "20 iterations on many shapes, against scikit-learn"),
    "screens": ("screens", "what each screen gains, on a real input that suits it"),
    "ablation": ("screens", "what every screen gains on each workload and cell of the grid"),
    "gaps": ("gaps", "every public call beside its peer, the worst gap first"),
    "breaks": ("one_column", "the exact optimum for one column, against four packages"),
    "defaults": ("quality", "the default call on the workloads: time and SSE"),
    "smoothness": ("smoothness", "the default call's time and SSE against k and the rows"),
    "clusters": ("quality", "true clusters found, on the sipu sets"),
    "optima": ("quality", "published optima reached, on the mssc sets"),
    "many": ("many_clusters", "thousands of clusters: time and SSE, against every peer"),
    "recall": ("many_clusters", "those centres as the lists of an index over vocabulary"),
    "mapped": ("many_clusters", "a 4 GB file under a cap of 1 GB, and 100,000 clusters"),
    "labelling": ("service", "predict, score, transform and nearest with many centres"),
    "silhouette": ("choosing", "the silhouettes of 20,000 rows, against scikit-learn"),
    "sweep": ("choosing", "choose_k on table, against scikit-learn's nine fits alone"),
    "picks": ("choosing", "choose_k on the sipu sets, and has_structure on generated ones"),
    "family": ("family", "the other methods' speed, each against its peer"),
    "ellipses": ("family", "true clusters found by MahalanobisKMeans and its peers"),
    "sizes": ("balanced", "BalancedKMeans against k-means-constrained: time and SSE"),
    "balanced": ("balanced", "equal sizes on the sipu sets, against that package's ten starts"),
    "limits": ("balanced", "what limits cost on large inputs, and with loads"),
    "pmedian": ("objects", "published p-median optima reached by KMedoids"),
    "medoids": ("objects", "KMedoids against the kmedoids package, and its sampled method"),
    "mixed": ("objects", "MixedKMeans against kmodes and one-hot k-means"),
    "command": ("command", "centroidal fit on a large CSV, against pandas with scikit-learn"),
    "per": ("command", "centroidal fit --per on a million transactions, against the same"),
    "labelled": ("labelled", "classes that cluster_table finds in real tables, and two scripts"),
    "groups": ("segments", "planted groups that cluster_table finds, and its verdicts on noise"),
    "segments": ("segments", "the default centroidal fit, and a table model on one row"),
    "latency": ("service", "predict on one row, against scikit-learn"),
    "endurance": ("service", "memory over a million predictions and a thousand fits"),
    "dask": ("spread", "20 iterations on a Dask cluster, against dask-ml"),
    "overflow": ("spread", "a Dask fit to four times the workers' memory"),
    "interrupt": ("interrupt", "how soon Ctrl-C ends a fit"),
}


def main() -> None:
    # These pin OpenBLAS to an older kernel; each library is to choose its best.
    for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(variable, None)
    listing = "\n".join(f"  {name:12}{about}" for name, (_, about) in COMPARISONS.items())
    parser = argparse.ArgumentParser(
        prog="python benches/compare",
        description=__doc__,
        epilog=f"comparisons:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("comparison", nargs="?", default="iterations", choices=COMPARISONS)
    workloads = import_module("workloads").WORKLOADS | import_module("workloads").LARGE_K
    parser.add_argument("--workloads", nargs="+", choices=workloads, help="only these")
    parser.add_argument("--libraries", nargs="+", help="for many and recall, names that start so")
    parser.add_argument("--calls", nargs="+", help="for gaps, names that start so")
    parser.add_argument("--repeats", type=int, default=5, help="turns or seeds for each library")
    parser.add_argument("--picture", type=Path, help="where to draw the result, as a PNG")
    options = parser.parse_args()
    import_module("centroidal").show_config()
    print()
    getattr(import_module(COMPARISONS[options.comparison][0]), options.comparison)(options)


if __name__ == "__main__":
    main()
