from rumorgraph.graphs.convert.pyg import to_pyg

__all__ = ["to_pyg"]
