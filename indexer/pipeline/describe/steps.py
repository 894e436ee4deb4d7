"""The steps that describe a picture. To add one, list it in STEPS, and its facets or vectors in mappings/fields.py."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from indexer.progress import Progress, no_progress
from indexer.reading.pictures import Picture, jpeg_of
from indexer.store.derived import Derived
from indexer.store.settings import Settings
from mappings.arrays import Arrays
from mappings.fields import DESCRIPTORS
from mappings.vectors import to_bytes, to_nibbles

if TYPE_CHECKING:
    from indexer.features.networks import Embedding, Network

READER_VERSION = 1  # of the decoder: raising it rebuilds every step
THUMBNAIL_SIDE = 400


@dataclass(frozen=True)
class Step:
    """`measure` looks at the picture, or at what the step's `network` saw in it.

    A step with a model `fit`s it to a sample's measures, and `encode`s with it.
    """

    version: int  # raise it whenever the result changes
    measure: Callable[[Any, Settings], Any]
    encode: Callable[[Any, Arrays], Derived] = lambda measured, _: measured
    fit: Callable[[list[Any]], Arrays] | None = None
    wanted: Callable[[Settings], bool] = lambda _: True
    variant: Callable[[Settings], str] = lambda _: ""  # the settings that the result depends on
    network: Callable[[Settings], Network] | None = None

    def seen(self, pictures: list[Picture], settings: Settings, device: str = "cpu") -> Sequence[Any]:
        """What `measure` is given for each."""
        if not self.network:
            return pictures
        from indexer.features.networks.devices import checked, on_device

        network = checked(on_device(self.network(settings), device), settings.model_path)
        return network.embed_images([picture.pixels for picture in pictures], settings.model_path)

    def stamp(self, settings: Settings) -> str:
        return f"{READER_VERSION}.{self.version}{self.variant(settings)}"


def _measure_picture(picture: Picture, _: Settings) -> Derived:
    from indexer.features.blank import is_blank

    facts = {"width": picture.width, "height": picture.height, "embedded": picture.embedded}
    facts["blank"] = is_blank(picture.pixels)
    return Derived(facts, {}, jpeg_of(picture.pixels, THUMBNAIL_SIDE))


def _measure_colour(picture: Picture, _: Settings) -> Derived:
    from indexer.features.aspects import aspect_directions
    from indexer.features.colour import describe_colour

    colour = describe_colour(picture.pixels)
    aspects = _as_bytes(aspect_directions(colour.histogram, colour.attributes)).arrays
    return Derived(colour.attributes, {"colour-histogram": colour.histogram.astype(np.float16), **aspects})


def _measure_swatches(picture: Picture, _: Settings) -> Derived:
    from indexer.features.swatches import sample_colours, zone_vector

    samples = sample_colours(picture.pixels)
    return Derived(arrays={"colour-samples": samples, "colours": to_bytes(zone_vector(samples))})


def _measure_words(picture: Picture, _: Settings) -> Any:
    from indexer.features.sift import describe_patches

    return describe_patches(picture.pixels)


def _fit_words(descriptors: list[Any]) -> Arrays:
    from indexer.features.vocabulary import fit_vocabulary

    vocabulary = fit_vocabulary(descriptors)
    return {"centres": vocabulary.centres, "weights": vocabulary.weights}


def _encode_words(descriptors: Any, model: Arrays) -> Derived:
    from indexer.features.vocabulary import Vocabulary

    return Derived(arrays={"words": to_bytes(np.sqrt(Vocabulary(**model).histogram(descriptors)))})


def _subject_network(settings: Settings) -> Network:
    from indexer.features.networks import SUBJECT_NETWORKS

    return SUBJECT_NETWORKS[settings.network]


def _measure_subject(embedding: Embedding, _: Settings) -> Derived:
    from indexer.features.pooling import subject_blocks

    return _as_bytes(subject_blocks(embedding) | {"regions": embedding.regions})


def _structure_network(_: Settings) -> Network:
    from indexer.features.networks import DINO

    return DINO


def _fit_structure(sample: list[Embedding]) -> Arrays:
    from indexer.features.patches import fit_projection

    return fit_projection([embedding.patches for embedding in sample])


def _encode_structure(embedding: Embedding, model: Arrays) -> Derived:
    from indexer.features.patches import grid_vector, motifs_of, project
    from indexer.features.pooling import structure_blocks

    patches = project(embedding.patches, model)
    matching = {"patches": to_nibbles(patches), "layout": grid_vector(patches), "motifs": motifs_of(patches, model)}
    return Derived(arrays=_as_bytes(structure_blocks(embedding)).arrays | matching)


def _measure_descriptors(picture: Picture, settings: Settings) -> Arrays:
    from indexer.features.mpeg7 import KINDS, describe_tiles, describe_whole

    grid = settings.tiles or (1, 1)
    whole, tiles = describe_whole(picture.pixels), describe_tiles(picture.pixels, *grid)
    found: Arrays = {"grid": np.array(grid)}
    for name, kind in KINDS.items():
        found[name] = to_bytes(kind.direction(whole[name]))
        found |= {f"whole-{name}": whole[name], f"tiles-{name}": tiles[name]}
    return found


def _fit_descriptors(sample: list[Arrays]) -> Arrays:
    from indexer.features.mpeg7 import fit_codebook

    return {name: fit_codebook(name, np.concatenate([one[f"tiles-{name}"] for one in sample])) for name in DESCRIPTORS}


def _encode_descriptors(measured: Arrays, codebooks: Arrays) -> Derived:
    from indexer.features.mpeg7 import quantise

    arrays = dict(measured)
    grid = arrays.pop("grid")
    codes = {name: quantise(name, arrays[f"tiles-{name}"], codebooks[name]) for name in DESCRIPTORS}
    return Derived({name: found.reshape(grid).tolist() for name, found in codes.items()}, arrays)


def _as_bytes(blocks: Arrays) -> Derived:
    return Derived(arrays={name: to_bytes(block) for name, block in blocks.items()})


STEPS = {
    "picture": Step(2, _measure_picture),
    "colour": Step(3, _measure_colour),
    "swatches": Step(1, _measure_swatches),
    "words": Step(1, _measure_words, _encode_words, _fit_words),
    "subject": Step(
        3,
        _measure_subject,
        wanted=lambda settings: settings.models,
        variant=lambda settings: f"/{settings.network}",
        network=_subject_network,
    ),
    "structure": Step(
        4,
        lambda embedding, _: embedding,
        _encode_structure,
        _fit_structure,
        wanted=lambda settings: settings.models,
        network=_structure_network,
    ),
    "descriptors": Step(
        2,
        _measure_descriptors,
        _encode_descriptors,
        _fit_descriptors,
        wanted=lambda settings: settings.tiles is not None,
        variant=lambda settings: f"/{settings.grid}",
    ),
}


def prepare_models(settings: Settings, progress: Progress = no_progress, device: str = "cpu") -> None:
    if settings.models:
        from indexer.features.networks import prepare
        from indexer.features.networks.devices import on_device
        from indexer.features.networks.sessions import require

        networks = [on_device(step.network(settings), device) for step in STEPS.values() if step.network]
        require(networks[0].device)
        prepare(networks, settings.model_path, progress)
