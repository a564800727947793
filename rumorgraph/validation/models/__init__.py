"""The reference models. Each loads only when it is used."""

from typing import TYPE_CHECKING

from rumorgraph.registry import Registry

if TYPE_CHECKING:
    from rumorgraph.graphs import Spec
    from rumorgraph.validation.models.base import Model

_HERE = "rumorgraph.validation.models"

MODELS: "Registry[type[Model]]" = Registry(
    "model",
    "rumorgraph.models",
    {
        "majority": f"{_HERE}.majority:Majority",
        "text": f"{_HERE}.text:Text",
        "features": f"{_HERE}.features:Features",
        "gcnfn": f"{_HERE}.gcnfn:Gcnfn",
        "gcn": f"{_HERE}.upfd:Gcn",
        "gat": f"{_HERE}.upfd:Gat",
        "sage": f"{_HERE}.upfd:Sage",
        "bigcn": f"{_HERE}.bigcn:BiGcn",
        "relational": f"{_HERE}.relational:Relational",
        "recurrent": f"{_HERE}.recurrent:Recurrent",
        "multidepth": f"{_HERE}.multidepth:MultiDepth",
        "agnn": f"{_HERE}.agnn:Agnn",
        "balanced": f"{_HERE}.balanced:Balanced",
        "gbad": f"{_HERE}.gbad:Gbad",
        "dominant": f"{_HERE}.outliers:Dominant",
        "cola": f"{_HERE}.outliers:Cola",
    },
)

# What each kind of graph is tried with, where its shape alone does not say.
BY_KIND: dict[str, tuple[str, ...]] = {
    "friendship": ("relational",),
    "stance": ("relational",),
    "conceptual": ("gcn", "gbad"),
    "similarity": ("multidepth", "agnn"),
    "review": ("balanced",),
}


def default_models(kind: str, spec: "Spec") -> list[str]:
    """The GNN that suits the graphs, then the baselines that read no edges."""
    if spec.form == "snapshots":
        return ["recurrent", "features", "text"]
    if not spec.homogeneous:
        shape = "relational"
    elif spec.tree:
        shape = "bigcn"
    else:
        shape = "gcnfn" if spec.rooted and not spec.target else "sage"
    return [*BY_KIND.get(kind, (shape,)), "features", "text"]
