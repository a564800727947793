"""Compare a `graphml` export's classes in networkx alone: python compare_networkx.py FOLDER"""

import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean

import networkx as nx

measures = defaultdict(list)
for path in sorted(Path(sys.argv[1]).glob("graphs/*.graphml")):
    graph = nx.read_graphml(path)
    reach = nx.single_source_shortest_path_length(graph, "0")  # from the root
    measures[graph.graph.get("class", "unlabelled")].append((len(graph), max(reach.values())))

for name, rows in sorted(measures.items()):
    sizes, depths = zip(*rows, strict=True)
    print(f"{name}: {len(rows)} graphs, mean size {mean(sizes):.1f}, mean depth {mean(depths):.1f}")
