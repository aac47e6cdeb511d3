"""What a user can say about the files being read."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sentpos.errors import InputError

SAMPLE = Path(__file__).parents[1] / "sample"
CHOICES = {
    "text_list": ("sentences", "paragraphs", "documents", "tokens"),
    "summary_list": ("sentences", "summaries", "tokens"),
    "id_kind": ("cluster", "document"),
    "on": ("sources", "summaries"),
}


@dataclass(frozen=True, kw_only=True)
class Options:
    """What every command that reads takes."""

    encoding: str | None = None
    insist: bool = False  # even if the text speaks against the plan
    dry_run: bool = False

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is not None and value not in CHOICES.get(name, [value]):
                flag = name.replace("_", "-")
                raise InputError(f"--{flag} is one of {', '.join(CHOICES[name])}.")
            if name in {"summary_field", "system_field"}:  # one name, several, or none
                vars(self)[name] = [value] if isinstance(value, str) else list(value or ())

    @property
    def decisive(self) -> dict[str, object]:
        """The options that were given and that decide what is stored."""
        return {k: v for k, v in vars(self).items() if v and k not in {"insist", "dry_run"}}

    @property
    def fields(self) -> list[str]:
        """The fields that the options name."""
        given = [value for name, value in self.decisive.items() if name.endswith("_field")]
        return [
            str(one) for value in given for one in (value if isinstance(value, list) else [value])
        ]


@dataclass(frozen=True, kw_only=True)
class LoadOptions(Options):
    """The options of `sentpos load`. Whatever is left out is worked out from the files."""

    language: str | None = None
    text_field: str | None = None
    summary_field: Sequence[str] = ()
    system_field: Sequence[str] = ()
    id_field: str | None = None
    cluster_field: str | None = None
    text_list: str | None = None
    summary_list: str | None = None
    stop_words: str | Path | None = None
    keep_front_matter: bool = False
    summaries: bool = True  # False loads sources alone
    errata: bool = True
    layers: bool = True


@dataclass(frozen=True, kw_only=True)
class AddOptions(Options):
    """What every addition takes."""

    zero_based: bool = False
    replace: bool = False


@dataclass(frozen=True, kw_only=True)
class SummaryOptions(AddOptions):
    """The options of `sentpos add summaries`."""

    name: str | None = None
    summary_field: Sequence[str] = ()
    system_field: Sequence[str] = ()
    id_field: str | None = None
    id_kind: str | None = None
    summary_list: str | None = None


@dataclass(frozen=True, kw_only=True)
class LayerOptions(AddOptions):
    """The options of `sentpos add layer`."""

    on: str | None = None
    summaries: str | None = None


@dataclass(frozen=True, kw_only=True)
class LinkOptions(AddOptions):
    """The options of `sentpos add links`."""

    method: str | None = None
    summaries: str | None = None
    complete: bool = False
