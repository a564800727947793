from rumorgraph.graphs.convert.dgl import to_dgl

__all__ = ["to_dgl"]
