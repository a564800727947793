from rumorgraph.graphs.convert.networkx import to_networkx

__all__ = ["to_networkx"]
