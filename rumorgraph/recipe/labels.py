"""The recipe's [labels] table."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator

from rumorgraph.recipe.section import Section


def _spelt(value: Any) -> Any:
    """TOML's bare true and false, and "Mostly True", mean what they say."""
    if isinstance(value, bool | str):
        return "_".join(str(value).lower().replace("-", " ").split())
    return value


Spelt = BeforeValidator(_spelt)
_Verdict = Literal["true", "mostly_true", "mixed", "mostly_false", "false", "unverified", "satire"]
Ratings = dict[str, Annotated[Literal[_Verdict, "none"], Spelt]]

NO_LABEL = "none"
_CLASSES: dict[_Verdict, str] = {
    "true": "true",
    "mostly_true": "true",
    "mostly_false": "false",
    "false": "false",
}


class LabelSettings(Section):
    """How verdicts become labels."""

    classes: dict[Annotated[_Verdict, Spelt], Annotated[str, Spelt, Field(min_length=1)]] = Field(
        default_factory=lambda: dict(_CLASSES)
    )
    """The class that each verdict gives, or "none". Verdicts that are not listed keep their
    default: `true` and `mostly_true` give "true", `false` and `mostly_false` give "false", and
    the rest give none."""
    overrides: Ratings = Field(default_factory=dict)
    """Your own reading of ratings, such as `"Needs a nap" = "false"`. "none" ignores a rating."""
    publishers: dict[str, Ratings] = Field(default_factory=dict)
    """Overrides that hold for one publisher, in a table named by its site or name."""
    disagreement: Literal["review", "majority", "latest"] = "review"
    """What happens when rulings on a claim differ: no label until a person decides, the class of
    most publishers, or that of the latest ruling."""
    policy: Literal["supporting", "monti"] = "supporting"
    """Which stories take a label: those that support a claim, or also those that deny it, which
    take the opposite label, as in Monti et al. 2019."""
    align: bool = True
    """Whether models compare cited and searched stories with claims. If not, only the stories
    that a fact-check names as appearances are labelled, and no model is loaded."""
    min_match: float = Field(default=0.8, gt=0, le=1)
    """How sure the model must be that a story is about a claim."""
    min_confidence: float = Field(default=0.91, ge=0.5, le=1)
    """How sure the model must be that a story supports or denies a claim."""
    stance: Literal["auto", "embedding", "cues"] = "auto"
    """Which model reads the stance of posts. "auto" is the embedding model if it can be had and
    `align` is on, and otherwise cue words alone."""
    balance: bool = True
    """Whether to collect for a choice of claims whose classes match in time and topic."""
    balance_ratio: int = Field(default=1, ge=1, le=100)
    """How many claims of each commoner class go with one of the rarest."""
    balance_days: int = Field(default=30, ge=1, le=36_500)
    """How far apart in time matched claims may be."""

    @field_validator("classes")
    @classmethod
    def _over_defaults(cls, classes: dict[str, str]) -> dict[str, str]:
        return {key: name for key, name in (_CLASSES | classes).items() if name != NO_LABEL}
